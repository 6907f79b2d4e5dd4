import json
from pathlib import Path

from langchain_openai import ChatOpenAI

from cutgraph.graph import build_tools
from cutgraph.settings import Settings
from examples.embed_subgraph import converse
from examples.embed_tools import ask
from tests.loopback import Http, LoopbackServer


class AgentModel(LoopbackServer):
    """Makes the given tool calls one at a time, and then says that it is done."""

    def __init__(self, *calls):
        super().__init__()
        self.calls = list(calls)

    def respond(self, received):
        message = {"role": "assistant", "content": "" if self.calls else "All done."}
        if self.calls:
            name, arguments = self.calls.pop(0)
            function = {"name": name, "arguments": json.dumps(arguments)}
            message["tool_calls"] = [{"id": f"call{len(self.calls)}", "type": "function", "function": function}]
        return Http(200, {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]})


def test_the_assistant_as_a_subgraph(material, capsys):
    converse(material.folder, ['use "my trip"', "/about", "3 seconds to song.wav"])
    asked, about, *_, video = capsys.readouterr().out.splitlines()
    assert asked.startswith("Which song") and "hands video work" in about
    assert Path(video.removeprefix("video_ref: ")).is_file()


def test_an_agent_that_binds_the_tools(material, capsys):
    with AgentModel(
        ("search_footage", {"videos": ["../elsewhere"], "query": "squares"}),
        ("search_footage", {"videos": ["my trip"], "query": "squares", "limit": 2}),
        ("make_montage", {"videos": ["my trip"], "audio": "song.wav", "duration": 3}),
    ) as server:
        ask(ChatOpenAI(model="agent", base_url=server.origin, api_key="none"), material.folder, "cut something")
    refused, found, made = [m["content"] for m in server.requests[-1].body["messages"] if m["role"] == "tool"]
    assert "outside the allowed folders" in refused and len(json.loads(found)["results"]) == 2
    assert Path(json.loads(made)["output"]).is_file() and "render..." in capsys.readouterr().out

    edit_id = json.loads(made)["edit_id"]
    revise, strangers = (build_tools(Settings(allowed_folders=folders))[2] for folders in ([material.folder], []))
    assert "outside" in strangers.invoke({"edit_id": edit_id, "aspect": "1:1"})
    assert revise.invoke({"edit_id": edit_id, "replace": [{"shot": 1}]})["edit_id"] != edit_id


def test_the_paid_tool_is_offered_only_with_a_video_model():
    assert "generate_clip" not in [tool.name for tool in build_tools()]
    assert build_tools(Settings(generation={"model": "wan2.7-t2v"}))[-1].name == "generate_clip"
