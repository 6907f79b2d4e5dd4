"""The local Editor: a policy that reads the last observation and makes the next tool call, as a chat model would."""

import json
from itertools import groupby
from typing import Any

from langchain_core.messages import AIMessage, AnyMessage, ToolCall, ToolMessage

from cutgraph.tools.commit import LOCAL_EDITOR
from cutgraph.tools.desk import Desk, Json

SEARCH, OPEN, REVIEW, COMMIT = "semantic_neighborhood_retrieval", "fine_grained_shot_trimming", "review_clip", "commit"
OPENINGS_A_RUNG = 3
MOST_SEARCHES_A_RUNG = 24

LADDER: list[tuple[str, Json]] = [
    ("Searching the planned scenes.", {}),
    ("Nothing on the subject is long enough; trying two pieces a slot.", {"pieces": 2}),
    ("Looking further afield.", {"anywhere": True}),
    ("Trying two pieces from anywhere.", {"anywhere": True, "pieces": 2}),
    ("Trying three pieces from anywhere.", {"anywhere": True, "pieces": 3}),
    ("Accepting some blur or shake.", {"anywhere": True, "allow_flaws": True}),
    ("Accepting blur or shake, in two pieces.", {"anywhere": True, "pieces": 2, "allow_flaws": True}),
]
"""Each rung asks for less than the one before, and is tried only for the slots that are still empty."""


def next_move(desk: Desk, history: list[AnyMessage]) -> AIMessage:
    """Search, open what the search suggests, search again with what was seen, review, commit."""
    calls = [call for m in history if isinstance(m, AIMessage) and m.name == LOCAL_EDITOR for call in m.tool_calls]
    if not calls:
        return _search(history, rung=0)
    searches = [_rung_of(call) for call in calls if call["name"] == SEARCH]
    rung, last = searches[-1], calls[-1]
    answer = next(m for m in reversed(history) if isinstance(m, ToolMessage))
    observation = json.loads(answer.text) if answer.status == "success" else {}
    flaws = {"allow_flaws": True} if "allow_flaws" in LADDER[rung][1] else {}

    if last["name"] == OPEN:
        return _call(history, "", SEARCH, **LADDER[rung][1], opened_only=searches.count(rung) >= OPENINGS_A_RUNG)
    if suggested := observation.get("suggested_sequence"):
        if unopened := [{"slot": pick["slot"], "shot": pick["shot"]} for pick in suggested if not pick["opened"]]:
            return _call(history, "Opening the suggested shots frame by frame.", OPEN, ranges=unopened)
        return _call(history, "This sequence scores best.", REVIEW, fills=_fills(suggested), **flaws)
    if passed := {verdict["slot"] for verdict in observation.get("verdicts", []) if verdict["ok"]}:
        return _call(history, "", COMMIT, fills=[f for f in last["args"]["fills"] if f["slot"] in passed], **flaws)
    if last["args"].get("opened_only") and last["args"].get("anywhere") and searches.count(rung) < MOST_SEARCHES_A_RUNG:
        return _call(history, "Nothing opened so far fits; looking at more.", SEARCH, **LADDER[rung][1])
    if rung + 1 < len(LADDER):
        return _search(history, rung + 1)
    return AIMessage(f"No free footage fits {len(desk.slots)} of my slots.", name=LOCAL_EDITOR)


def _search(history: list[AnyMessage], rung: int) -> AIMessage:
    thought, reach = LADDER[rung]
    return _call(history, thought, SEARCH, **reach)


def _rung_of(search: ToolCall) -> int:
    reach = {name: value for name, value in search["args"].items() if name != "opened_only"}
    return [rung_reach for _, rung_reach in LADDER].index(reach)


def _fills(suggested: list[Json]) -> list[Json]:
    return [
        {"slot": slot, "pieces": [{key: pick[key] for key in ("shot", "start", "end")} for pick in picks]}
        for slot, picks in groupby(suggested, key=lambda pick: pick["slot"])
    ]


def _call(history: list[AnyMessage], thought: str, tool: str, **args: Any) -> AIMessage:
    return AIMessage(
        thought, name=LOCAL_EDITOR, tool_calls=[ToolCall(name=tool, args=args, id=f"local_{len(history)}")]
    )
