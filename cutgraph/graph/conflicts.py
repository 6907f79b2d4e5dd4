"""Settling conflicts between pieces of work that were done side by side. Nothing here knows about video."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

Work = TypeVar("Work")
Rerun = TypeVar("Rerun")


def resolve(
    works: Sequence[Work],
    *,
    conflict: Callable[[Work, Work], bool],
    score: Callable[[Work], Any],
    rerun: Callable[[Work, list[Work]], Rerun],
) -> list[Rerun]:
    """Keep works from the highest score down. One that conflicts with any kept is rerun, knowing whom it lost to."""
    kept: list[Work] = []
    reruns: list[Rerun] = []
    for work in sorted(works, key=score, reverse=True):
        if winners := [other for other in kept if conflict(work, other)]:
            reruns.append(rerun(work, winners))
        else:
            kept.append(work)
    return reruns
