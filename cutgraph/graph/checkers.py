"""The checks that every slot passes at the quality gate. Add your own with `register_checker` or `build_graph`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from cutgraph.beat_grid import HELD_FRAME_S
from cutgraph.timeline import Clip, Slot

LEAST_PROTAGONIST_SHARE = 0.7
LEAST_AESTHETIC_SCORE = 3.0


@dataclass(frozen=True)
class Submission:
    """One filled slot, with what the two reviewers found."""

    slot: Slot
    clips: list[Clip]
    protagonist_share: float | None
    """None when the montage has no protagonist."""
    aesthetic_score: float


class Verdict(NamedTuple):
    ok: bool
    score: float
    """From 0 to 1. When every attempt at a slot fails, the scores decide which one is kept."""
    reason: str


Checker = Callable[[Submission], Verdict]

CHECKERS: dict[str, Checker] = {}


def register_checker(checker: Checker) -> Checker:
    """A decorator: add a checker, under its function's name, to every graph in this process."""
    CHECKERS[checker.__name__] = checker
    return checker


@register_checker
def protagonist(submission: Submission) -> Verdict:
    share = submission.protagonist_share
    if share is None or not submission.slot.features_protagonist:
        return Verdict(True, 1.0, "the slot does not feature a protagonist")
    return Verdict(share >= LEAST_PROTAGONIST_SHARE, share, f"the protagonist is in {share:.0%} of it")


@register_checker
def aesthetic(submission: Submission) -> Verdict:
    score = submission.aesthetic_score
    return Verdict(score >= LEAST_AESTHETIC_SCORE, score / 5, f"its picture scores {score:.1f} of 5")


@register_checker
def duration(submission: Submission) -> Verdict:
    played_s, slot_s = sum(clip.source_length_s / clip.speed for clip in submission.clips), submission.slot.length_s
    error_s = abs(played_s - slot_s)
    return Verdict(
        error_s <= HELD_FRAME_S, max(0, 1 - error_s / slot_s), f"it fills {played_s:.2f} s of {slot_s:.2f} s"
    )
