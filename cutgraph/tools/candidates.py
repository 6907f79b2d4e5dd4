"""Which shots of the index are worth considering for a slot."""

from collections.abc import Sequence

from cutgraph.timeline import Clip, RunnerUp, Slot
from cutgraph.tools.options import Option, guesses
from cutgraph.tools.room import CuttingRoom

RUNNERS_UP = 6


def candidates(room: CuttingRoom, slot: Slot, *, anywhere: bool = False) -> list[Option]:
    """Guesses at the shots nearest in meaning and those of the slot's scene; `anywhere` looks four times as far."""
    catalogue, usable = room.catalogue, room.judge.usable
    shot_ids = set(room.judge.nearest(slot.content, (80 + len(room.plan.slots)) * (4 if anywhere else 1)))
    if slot.scene is not None:
        shot_ids |= room.scene_shots.get(slot.scene, set())
    if slot.pencilled:
        shot_ids |= {shot.id for shot in catalogue.shots_in(slot.pencilled)}
    options = guesses(room, slot, [catalogue.shots[shot_id] for shot_id in sorted(shot_ids) if usable[shot_id]])
    return [option for option in options if not any(option.span.overlaps(ban) for ban in room.plan.bans)]


def on_subject(room: CuttingRoom, options: Sequence[Option]) -> list[Option]:
    return [o for o in options if o.scores["relevance"] >= room.judge.least_relevance(o.slot.content)]


def runners_up(room: CuttingRoom, slot: Slot, montage: Sequence[Clip]) -> list[RunnerUp]:
    """The best footage for the slot that the montage does not use, one range from each take."""
    used = {shot.id for clip in montage for shot in room.catalogue.shots_in(clip)}
    best_of_take: dict[int, Option] = {}
    for option in sorted(candidates(room, slot), key=lambda option: -option.merit):
        if option.shot.id not in used:
            best_of_take.setdefault(option.shot.take, option)
    return [
        RunnerUp(
            **room.span_to_open(option.shot, slot).model_dump(),
            score=round(option.scores["relevance"], 3),
            caption=room.judge.caption(option.shot.id),
        )
        for option in list(best_of_take.values())[:RUNNERS_UP]
    ]
