"""What the deconstruct agents found in this run, kept in the run's folder, and the shortlist that they look at."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from cutgraph.agents.character_identification import Cast
from cutgraph.agents.job import Job
from cutgraph.agents.scenes import Scenes
from cutgraph.agents.shot_caption import VideoCaptions
from cutgraph.brief import Brief
from cutgraph.timeline import Note, Scene
from cutgraph.tools.judge import PRESENT, Judge

SHORTLIST_SHOTS = 96
NEAR_COPY_COSINE = 0.97
SPEAKING_MOMENTS = 12

Paper = Literal["captions", "edited_scenes", "raw_scenes", "cast"]


def paper_path(job: Job, paper: Paper) -> Path:
    return job.folder / f"{paper}.json"


@dataclass
class Findings:
    captions: VideoCaptions
    scenes: list[Scene]
    cast: Cast
    scene_notes: list[Note]

    @classmethod
    def of(cls, job: Job) -> "Findings":
        paths = [paper_path(job, "edited_scenes"), paper_path(job, "raw_scenes")]
        parts = [Scenes.load(path) for path in paths if path.exists()]
        return cls(
            captions=VideoCaptions.load(paper_path(job, "captions")),
            scenes=sorted((scene for part in parts for scene in part.scenes), key=lambda scene: scene.id),
            cast=Cast.load(paper_path(job, "cast")),
            scene_notes=[note for part in parts for note in part.notes],
        )

    def notes(self, job: Job, shortlist: list[int]) -> list[Note]:
        """The words that retrieval weighs: this edit's own captions, and what is said in its shortlisted shots."""
        listed = set(shortlist)
        captions = [
            Note(**shot.model_dump(exclude={"caption", "by_model"}), text=str(shot.caption), kind="caption")
            for shot in self.captions.shots
            if shot.by_model
        ]
        speech = [line for line in self.cast.speech if any(shot.id in listed for shot in job.catalogue.shots_in(line))]
        return [*captions, *speech, *self.scene_notes]


def make_shortlist(job: Job, brief: Brief) -> list[int]:
    """The shots most worth a closer look, best first, shared among the clauses and without near copies."""
    judge = Judge(job.catalogue, brief)
    bonus = 0.3 * judge.protagonist_in_shots
    contents = [clause.text for clause in brief.clauses] or [""]
    rankings = [np.argsort(-(judge.of_all_shots(content) + bonus), kind="stable").tolist() for content in contents]
    in_turn = (shot_id for ranks in zip(*rankings, strict=True) for shot_id in ranks if judge.usable[shot_id])
    return job.catalogue.unlike(in_turn, NEAR_COPY_COSINE, most=SHORTLIST_SHOTS)


def find_protagonist(job: Job, brief: Brief, cast: Cast) -> tuple[Brief, list[str]]:
    """Tie the protagonist's name to a look. One who cannot be found is dropped, with a warning."""
    who = brief.protagonist
    if who is None:
        return brief, []
    ways = [who]
    for character in cast.characters if not (who.photo or who.look) else []:
        if set(character.name.casefold().split()) & set(who.name.casefold().split()) - {"the", "a", "my"}:
            lines = [cast.speech[number] for number in character.lines[:SPEAKING_MOMENTS]]
            seen_at = [(line.source, (line.source_start + line.source_end) / 2) for line in lines]
            ways.insert(-1, who.model_copy(update={"look": character.look} if character.look else {"seen_at": seen_at}))
    for way in ways:
        tied = brief.model_copy(update={"protagonist": way})
        judge = Judge(job.catalogue, tied)
        if (judge.protagonist_in_shots * judge.usable).max() >= PRESENT:
            return tied, []
    warning = f"The protagonist, {who.name}, was not found in the footage, so the shots were not checked for them."
    return brief.model_copy(update={"protagonist": None}), [warning]
