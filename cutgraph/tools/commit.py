"""The tool that puts clips on the timeline."""

from typing import Any

from langchain_core.tools import tool
from langgraph.prebuilt import ToolRuntime
from langgraph.types import Command

from cutgraph.tools.desk import Desk, Json, observe
from cutgraph.tools.options import Option
from cutgraph.tools.review_clip import AllowFlaws, Fill, Fillings, try_fills

LOCAL_EDITOR = "local_editor"


@tool
def commit(fills: Fillings, runtime: ToolRuntime[Any, Any], allow_flaws: AllowFlaws = False) -> Command[Any]:
    """Fill slots for good, each with one to three pieces. Lengths are set by the music and joins fall on beats.
    A fill that review_clip would reject is refused, and the others are kept."""
    desk = Desk.of(runtime)
    verdicts, accepted = try_fills(desk, fills, allow_flaws)
    chosen_by = "local" if runtime.state["scratch"][-1].name == LOCAL_EDITOR else "model"
    filled = {
        str(fill.slot): [_clip(desk, fill, option, chosen_by, allow_flaws) for option in options]
        for fill, options in accepted
    }
    return observe(
        runtime,
        {
            "refused": [verdict for verdict in verdicts if not verdict["ok"]],
            "still_empty": [slot.index for slot in desk.slots if str(slot.index) not in filled],
        },
        fills=filled,
    )


def _clip(desk: Desk, fill: Fill, option: Option, chosen_by: str, allow_flaws: bool) -> Json:
    clip = option.as_clip()
    if allow_flaws:
        clip.scores["flawed"] = 1.0
    reason = fill.reason or desk.room.judge.caption(option.shot.id)
    return clip.model_dump(mode="json", exclude_defaults=True) | {"reason": reason, "chosen_by": chosen_by}
