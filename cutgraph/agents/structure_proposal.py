"""Agent: the montage's theme, and the scenes that tell it."""

import numpy as np
from pydantic import BaseModel, Field

from cutgraph.agents.job import Job, require_known, think_aloud
from cutgraph.brief import Brief, Clause, Pace, Protagonist
from cutgraph.timeline import Scene
from cutgraph.tools.judge import Judge

AGENT = "structure_proposal"
MOST_SCENES = 15
SCENES_SHOWN = 40
GOOD_MATCH = 0.8  # Share of the best relevance that earns a scene a place in the story.


class StoryScene(BaseModel):
    scene: int
    content: str = Field(max_length=300, description="What to show of it: a plain description of a picture.")


class Structure(BaseModel):
    theme: str
    logic: str = Field(description="How each scene leads to the next.")
    scenes: list[StoryScene] = Field(min_length=1, max_length=MOST_SCENES, description="8 to 15, in story order.")
    protagonist: str | None = Field(None, max_length=200, description="The look of the one it is about, if anyone.")
    exclusions: list[str] = Field([], max_length=8, description="Things that the instruction rules out.")
    pace: Pace | None = Field(None, description="Only if the instruction implies one.")


def propose_structure(job: Job, judge: Judge, scenes: list[Scene]) -> tuple[Structure, Brief]:
    """Also gives the brief back, with whatever a chat model understood and the local reading missed."""
    brief = judge.brief
    clauses = brief.clauses or [Clause(text="")]
    worth = {clause.text: _worth(judge, scenes, clause.text) for clause in clauses}
    ranked = np.argsort(-np.max([*worth.values()], axis=0), kind="stable")
    shown = [scenes[row] for row in sorted(ranked[:SCENES_SHOWN])]

    def check(reply: Structure) -> None:
        require_known("scene", [scene.scene for scene in reply.scenes], [scene.id for scene in shown])
        stricter = Judge(judge.catalogue, brief.model_copy(update={"exclusions": list(filter(None, reply.exclusions))}))
        if (stricter.usable & judge.usable).sum() < 0.25 * judge.usable.sum():
            raise ValueError(
                "Those exclusions rule out nearly all the footage. List only what the instruction forbids."
            )

    structure = job.ask(
        AGENT,
        "reasoning",
        Structure,
        {
            "instruction": job.request.instruction,
            "scenes": [
                {"scene": s.id, "seconds": round(s.source_length_s), "importance": s.importance, "summary": s.summary}
                for s in shown
            ],
        },
        check=check,
    ) or Structure(
        theme=job.request.instruction or "The best of the footage",
        logic="The instruction's clauses in turn."
        if len(clauses) > 1
        else "The strongest scenes, in the footage's order.",
        scenes=[
            StoryScene(scene=scene.id, content=clause.text)
            for clause in clauses
            for scene in _varied_best(judge, scenes, worth[clause.text], max(1, MOST_SCENES // len(clauses)))
        ],
    )
    think_aloud(AGENT, f"{structure.theme}: {len(structure.scenes)} scenes. {structure.logic}")
    named = structure.protagonist and Protagonist(name=structure.protagonist)
    return structure, brief.model_copy(
        update={
            "protagonist": brief.protagonist or named or None,
            "exclusions": list(dict.fromkeys([*brief.exclusions, *filter(None, structure.exclusions)])),
            "pace": job.request.pace or structure.pace or brief.pace,
        }
    )


def _worth(judge: Judge, scenes: list[Scene], content: str) -> np.ndarray:
    """For each scene, from its best shots and its importance. Below zero where nothing in it is a good match."""
    relevance = judge.of_all_shots(content)
    best = [np.sort(relevance[[shot.id for shot in judge.catalogue.shots_in(scene)]])[-2:] for scene in scenes]
    floor = GOOD_MATCH * judge.best_relevance(content)
    return np.array(
        [top.mean() + 0.06 * s.importance - 2 * (top[-1] < floor) for top, s in zip(best, scenes, strict=True)]
    )


def _varied_best(judge: Judge, scenes: list[Scene], worth: np.ndarray, count: int) -> list[Scene]:
    """Greedy choice of worthy scenes that are unlike those already chosen, returned in recording order."""
    catalogue = judge.catalogue
    looks = np.array(
        [catalogue.vectors[[shot.id for shot in catalogue.shots_in(scene)]].mean(axis=0) for scene in scenes]
    )
    looks /= np.linalg.norm(looks, axis=1, keepdims=True)
    sources = np.array([scene.source for scene in scenes])
    chosen = [int(worth.argmax())]
    while len(chosen) < min(count, int((worth > 0).sum())):
        gain = worth - 0.8 * (looks @ looks[chosen].T).max(axis=1) - 0.1 * np.isin(sources, sources[chosen])
        gain[worth <= 0] = gain[chosen] = -np.inf
        chosen.append(int(gain.argmax()))
    return sorted((scenes[row] for row in chosen), key=lambda scene: catalogue.moment(scene.source, scene.source_start))
