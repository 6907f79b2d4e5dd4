"""Agent: what each slot should show."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from pydantic import BaseModel, Field

from cutgraph.agents.job import Job, require_known, think_aloud
from cutgraph.agents.layout import SAME_SET_UP
from cutgraph.agents.structure_proposal import StoryScene, Structure
from cutgraph.retrieval.catalogue import range_of
from cutgraph.timeline import ShotPlan, Slot
from cutgraph.tools.candidates import candidates, on_subject
from cutgraph.tools.options import Option
from cutgraph.tools.room import CuttingRoom
from cutgraph.tools.sequence import best_sequence

AGENT = "shot_plan"
BOOKEND_SHARE = 0.45
SHOTS_A_SET_UP = 3  # One view is soon dull, however long the camera ran.
MATCHES_A_SLOT = 1.2
SLOTS_A_SEARCH = 16
SURELY_PRESENT = 0.75


class PlannedShot(BaseModel):
    slot: int
    content: str = Field(max_length=300, description="A plain description of the picture to search for.")
    emotion: str = Field(max_length=100)
    scene: int | None
    features_protagonist: bool


class PlannedShots(BaseModel):
    shots: list[PlannedShot] = Field(min_length=1)


def plan_shots(job: Job, plan: ShotPlan, structure: Structure) -> ShotPlan:
    """Say what goes in each empty slot of a plan whose times are already laid."""
    fixed = {clip.slot for clip in plan.clips}
    slots = [slot for slot in plan.slots if slot.index not in fixed]
    planned = _spread_scenes(CuttingRoom(plan, job.catalogue, job.store), slots, structure.scenes)
    written = _ask_model(job, plan, slots, structure)
    changes = {shot.slot: shot.model_dump(exclude={"slot"}) for shot in [*planned, *written]}
    plan = plan.model_copy(update={"slots": [s.model_copy(update=changes.get(s.index, {})) for s in plan.slots]})
    think_aloud(AGENT, f"{len(slots)} shots over {len(plan.song.sections)} sections, at a {plan.brief.pace} pace.")
    return pencil_in(job, plan, settled={shot.slot for shot in written})


def pencil_in(job: Job, plan: ShotPlan, *, settled: set[int]) -> ShotPlan:
    """A rough choice for the whole montage from the index alone, so that editors working side by side keep apart.

    A slot is marked as featuring the protagonist where its rough choice does, unless it is among `settled`.
    """
    room = CuttingRoom(plan, job.catalogue, job.store)
    fixed = {clip.slot for clip in plan.clips}
    slots = [slot for slot in plan.slots if slot.index not in fixed]
    drops, others = ([slot for slot in slots if (slot.accent == "drop") == wanted] for wanted in (True, False))
    chosen: list[Option] = []
    for batch in [drops, *(others[first : first + SLOTS_A_SEARCH] for first in range(0, len(others), SLOTS_A_SEARCH))]:
        options = [on_subject(room, candidates(room, slot)) for slot in batch]
        chosen += filter(None, best_sequence(room, options, chosen, in_time_order=False))
    sketch = {option.slot.index: option for option in chosen}
    if plan.brief.chronological and chosen:
        chosen.sort(key=lambda option: job.catalogue.moment(option.shot.file.path, option.start_s))
        sketch = {slot.index: chosen[place * len(chosen) // len(slots)] for place, slot in enumerate(slots)}

    def pencilled(slot: Slot) -> Slot:
        if slot.index not in sketch:
            return slot
        option = sketch[slot.index]
        features = (
            slot.features_protagonist if slot.index in settled else option.scores["protagonist"] >= SURELY_PRESENT
        )
        return slot.model_copy(update={"pencilled": range_of(option.shot), "features_protagonist": features})

    return plan.model_copy(update={"slots": [pencilled(slot) for slot in plan.slots]})


def _spread_scenes(room: CuttingRoom, slots: Sequence[Slot], scenes: Sequence[StoryScene]) -> list[PlannedShot]:
    """The story's scenes in order. Chapters share the time, and their scenes share it by what they offer."""
    scenes = [
        scene
        for content, chapter in groupby(scenes, key=lambda scene: scene.content)
        for scene in _with_best_matches(room, content, list(chapter), round(MATCHES_A_SLOT * len(slots)))
    ]
    bookends = {clause.text for clause in room.plan.brief.clauses if clause.is_bookend}
    weights: list[float] = []
    for content, chapter in groupby(scenes, key=lambda scene: scene.content):
        is_good = room.judge.of_all_shots(content) >= room.judge.least_relevance(content)
        supply = np.sqrt([max(0.25, is_good[list(room.scene_shots[scene.scene])].sum()) for scene in chapter])
        set_ups = len(room.catalogue.unlike(np.flatnonzero(is_good).tolist(), SAME_SET_UP, most=len(slots)))
        shots = min(is_good.sum(), SHOTS_A_SET_UP * set_ups)
        share = (BOOKEND_SHARE if content in bookends else 1) * min(1, 0.3 + shots / len(slots))
        weights += (share * supply / supply.sum()).tolist()
    places = (np.arange(len(slots)) + 0.5) / len(slots)
    rows = np.searchsorted(np.cumsum(weights) / sum(weights), places)
    rows[-1], rows[0] = len(scenes) - 1, 0
    return [
        PlannedShot(
            slot=slot.index,
            content=scenes[row].content,
            emotion=room.plan.song.sections[slot.section].mood,
            # The drop may take the strongest shot from anywhere.
            scene=None if slot.accent == "drop" or room.plan.brief.chronological else scenes[row].scene,
            features_protagonist=False,
        )
        for slot, row in zip(slots, rows, strict=True)
    ]


def _with_best_matches(room: CuttingRoom, content: str, scenes: list[StoryScene], count: int) -> list[StoryScene]:
    """Every scene with the rabbit matches "the rabbit builds traps" fairly well. Keep those that match it best."""
    relevance = [room.judge.of_all_shots(content)[list(room.scene_shots[scene.scene])] for scene in scenes]
    floor = np.sort(np.concatenate(relevance))[-count:][0] if content else 0
    return [scene for scene, of_shots in zip(scenes, relevance, strict=True) if of_shots.max() >= floor]


def _ask_model(job: Job, plan: ShotPlan, slots: Sequence[Slot], structure: Structure) -> list[PlannedShot]:
    summaries = {scene.id: scene.summary for scene in plan.scenes}

    def check(reply: PlannedShots) -> None:
        require_known("slot", [shot.slot for shot in reply.shots], [slot.index for slot in slots])
        require_known("scene", [shot.scene for shot in reply.shots if shot.scene is not None], list(summaries))

    data = {
        "instruction": plan.instruction,
        "theme": plan.theme,
        "logic": plan.logic,
        "protagonist": plan.brief.protagonist and plan.brief.protagonist.name,
        "scenes": [{**scene.model_dump(), "summary": summaries[scene.scene]} for scene in structure.scenes],
        "music": [{"section": number, "mood": part.mood} for number, part in enumerate(plan.song.sections)],
        "slots": [
            {
                "slot": s.index,
                "section": s.section,
                "seconds": round(s.length_s, 1),
                "energy": s.energy,
                "accent": s.accent,
            }
            for s in slots
        ],
    }
    reply = job.ask(AGENT, "reasoning", PlannedShots, data, check=check)
    return reply.shots if reply else []
