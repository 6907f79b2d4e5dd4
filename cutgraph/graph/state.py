"""The montage graph's state. It is plain JSON, and holds paths where the data is large."""

from typing import Annotated

from typing_extensions import TypedDict

from cutgraph.events import Phase
from cutgraph.tools.desk import Filled, Json


def add_new(earlier: list[str], later: list[str]) -> list[str]:
    return list(dict.fromkeys([*earlier, *later]))


class PhaseClock(TypedDict):
    name: Phase
    started_ms: int


class Result(TypedDict, total=False):
    """What a run returns. The keys of phases that did not run are null or empty."""

    output: str | None
    storyboard: str | None
    edit_id: str | None
    asset_hash: str | None
    shot_plan: str | None
    shot_point: str | None
    clips: list[Json]
    usage: Json
    filled_by: dict[str, str]
    warnings: Annotated[list[str], add_new]


class State(Result, Filled, total=False):
    job: Json
    """The run's id, its asset and its checked request."""
    phase: PhaseClock | None

    brief: Json
    shortlist: list[int] | None
    generated: list[Json]
    stretch: Json
    structure: Json
    hook_lines: Json | None

    conflict_rounds: int
    review_rounds: int
    protagonist_shares: dict[str, float]
    aesthetic_scores: dict[str, float]
    failed: dict[str, list[Json]]
    """By slot, the attempts that the gate turned down."""
