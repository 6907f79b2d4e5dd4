"""Tiny footage and a song, and a person who chats with the assistant."""

import uuid
from functools import cache
from types import SimpleNamespace

from langchain_core.messages import HumanMessage
from langgraph.checkpoint.memory import InMemorySaver
from PIL import Image

from cutgraph.graph import build_assistant
from cutgraph.graph.conversation.attachments import Attachments
from cutgraph.graph.conversation.context import AssistantSettings
from cutgraph.graph.conversation.turn import refs_in
from examples.song import synthesise_song
from tests.generation.servers import clip_bytes


@cache
def material_in(folder):
    """Always the same bytes, so the session's store analyses them once."""
    footage = folder / "my trip"
    footage.mkdir(parents=True)
    for number in range(6):
        (footage / f"take {number}.mp4").write_bytes(clip_bytes(100 + number, 3, 16 / 9))
    synthesise_song(folder / "song.wav", seconds=16)
    Image.new("RGB", (640, 360), (200, 30, 30)).save(folder / "red.png")
    Image.new("RGB", (640, 360), (30, 30, 200)).save(folder / "blue.png")
    files = {"song": folder / "song.wav", "red": folder / "red.png", "blue": folder / "blue.png"}
    return SimpleNamespace(folder=folder, footage=footage, take=footage / "take 0.mp4", **files)


class Person:
    def __init__(self, **settings):
        self.id, self.settings = uuid.uuid4().hex, AssistantSettings(**settings)
        self.graph = build_assistant(InMemorySaver())
        self.config = {"configurable": {"thread_id": self.id}}
        self.attachments = Attachments(self.settings.home, self.id)

    def says(self, text, *blocks, **fields):
        """The reply, with the nodes that ran and all that was streamed."""
        message = HumanMessage([{"type": "text", "text": text}, *blocks] if blocks else text)
        streams = {"updates": [], "custom": [], "messages": [], "values": []}
        turn = {"messages": [message], **fields}
        for _, mode, item in self.graph.stream(
            turn, self.config, context=self.settings, stream_mode=list(streams), subgraphs=True
        ):
            streams[mode].append(item)
        *_, asked, reply = streams["values"][-1]["messages"]
        refs = {ref["type"]: ref for ref in refs_in(reply)}
        return SimpleNamespace(
            text=reply.text,
            error=reply.response_metadata.get("error"),
            video=refs.get("video_ref"),
            image=refs.get("image_ref"),
            asked=asked,
            nodes=[node for update in streams["updates"] for node in update],
            events=streams["custom"],
            streamed=[message for message, _ in streams["messages"]],
        )
