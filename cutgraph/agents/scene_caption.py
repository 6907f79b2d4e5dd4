"""Agent: the scenes of edited footage, and how much each one matters."""

from collections.abc import Sequence
from statistics import mean
from typing import Literal

from pydantic import BaseModel, Field

from cutgraph.agents.job import Job, require_known
from cutgraph.agents.scenes import Scenes, commonest, group_shots, scene_of
from cutgraph.agents.sheets import in_batches
from cutgraph.agents.shot_caption import VideoCaptions
from cutgraph.retrieval.catalogue import Catalogue
from cutgraph.retrieval.footage import Shot

AGENT = "scene_caption"
SCENES_A_CALL = 32

SceneType = Literal["action", "character", "establishing", "titles"]


class SceneCaption(BaseModel):
    scene: int
    scene_type: SceneType
    importance: float = Field(ge=0, le=5, description="0 for titles and filler, 5 for a turning point.")
    summary: str


class SceneCaptions(BaseModel):
    scenes: list[SceneCaption] = Field(min_length=1)


def caption_scenes(job: Job, captions: VideoCaptions, shortlist: Sequence[int]) -> Scenes:
    groups = group_shots(job.catalogue, edited=True)
    listed = set(shortlist)

    def ask(batch: Sequence[list[Shot]]) -> list[SceneCaption]:
        scenes = [
            {
                "scene": shots[0].id,
                "seconds": round(shots[-1].end_s - shots[0].start_s),
                "shots": [str(captions.shots[shot.id].caption) for shot in shots if shot.id in listed],
            }
            for shots in batch
        ]
        ids = [shots[0].id for shots in batch]
        reply = job.ask(
            AGENT,
            "reasoning",
            SceneCaptions,
            {"scenes": scenes},
            check=lambda reply: require_known("scene", [caption.scene for caption in reply.scenes], ids),
            cache=True,
        )
        return reply.scenes if reply else []

    if not shortlist:
        job.worked_locally(AGENT)
    shortlisted = [shots for shots in groups if any(shot.id in listed for shot in shots)]
    written = {caption.scene: caption for caption in in_batches(job, shortlisted, SCENES_A_CALL, ask)}
    described = [(shots, written.get(shots[0].id) or _from_tags(job.catalogue, shots)) for shots in groups]
    return Scenes(scenes=[scene_of(shots, f"{c.scene_type}: {c.summary}", c.importance) for shots, c in described])


def _from_tags(catalogue: Catalogue, shots: list[Shot]) -> SceneCaption:
    tags = [catalogue.tags[shot.id] for shot in shots]
    graphic, motion = mean(tag.graphic for tag in tags), mean(shot.motion for shot in shots)
    is_wide = mean(tag.shot_size for tag in tags) < 0.35
    interest = mean((tag.appeal + 1 - tag.empty) / 2 for tag in tags)
    cast = commonest((entity for tag in tags for entity in tag.entities), 3)
    signs: dict[SceneType, bool] = {"titles": graphic > 0.5, "action": motion > 0.55, "establishing": is_wide}
    return SceneCaption(
        scene=shots[0].id,
        scene_type=next((kind for kind, is_shown in signs.items() if is_shown), "character"),
        importance=5 * (1 - graphic) * (0.7 * interest + 0.3 * motion),
        summary=", ".join(filter(None, [cast, commonest(tag.place for tag in tags)])),
    )
