"""Agent: the scenes of raw takes and photos, and which parts of them are worth using."""

from collections.abc import Sequence
from itertools import groupby
from statistics import mean

from pydantic import BaseModel, Field

from cutgraph.agents.job import Job, require_known
from cutgraph.agents.scenes import Scenes, commonest, group_shots, scene_of
from cutgraph.agents.sheets import in_batches, sheet
from cutgraph.retrieval.catalogue import Catalogue, range_of
from cutgraph.retrieval.footage import Shot
from cutgraph.timeline import Note

AGENT = "vlog_scene_caption"
FRAMES_A_SHEET = 24
HOPELESS_SHARPNESS = 0.08


class VlogCaption(BaseModel):
    scene: int
    place: str
    activity: str
    scenic_value: float = Field(ge=0, le=5)
    unusable_shots: list[int] = Field(description="Frames of the ground, a pocket, a hand over the lens or a blur.")


class VlogCaptions(BaseModel):
    scenes: list[VlogCaption] = Field(min_length=1)


def caption_takes(job: Job, shortlist: Sequence[int]) -> Scenes:
    catalogue = job.catalogue
    groups = group_shots(catalogue, edited=False)
    scene_ids = {shot.id: shots[0].id for shots in groups for shot in shots}

    def ask(shot_ids: Sequence[int]) -> list[VlogCaption]:
        scenes = {scene: list(ids) for scene, ids in groupby(shot_ids, key=scene_ids.__getitem__)}

        def check(reply: VlogCaptions) -> None:
            unusable = [shot_id for caption in reply.scenes for shot_id in caption.unusable_shots]
            require_known("scene", [caption.scene for caption in reply.scenes], list(scenes))
            require_known("shot", unusable, shot_ids)
            if len(set(unusable)) > max(1, 0.7 * len(shot_ids)):
                raise ValueError("That would discard nearly everything. Mark only the frames that nobody could use.")

        data = {"scenes": [{"scene": scene, "shots": ids} for scene, ids in scenes.items()]}
        image = sheet([(shot_id, catalogue.footage.thumbnail(shot_id)) for shot_id in shot_ids])
        reply = job.ask(AGENT, "video_vlm", VlogCaptions, data, images=[image], check=check, cache=True)
        return reply.scenes if reply else []

    if not shortlist:
        job.worked_locally(AGENT)
    to_show = sorted(scene_ids.keys() & shortlist) if job.chat.serves("video_vlm") else []
    written = in_batches(job, to_show, FRAMES_A_SHEET, ask)
    local = [_from_measures(catalogue, shots) for shots in groups]
    captions = {caption.scene: caption for caption in [*local, *written]}
    unusable = sorted({shot_id for caption in [*local, *written] for shot_id in caption.unusable_shots})
    return Scenes(
        scenes=[
            scene_of(shots, f"{caption.activity}, {caption.place}", caption.scenic_value)
            for shots in groups
            for caption in [captions[shots[0].id]]
        ],
        notes=[Note(**range_of(catalogue.shots[i]).model_dump(), text="", kind="unusable") for i in unusable],
    )


def _from_measures(catalogue: Catalogue, shots: list[Shot]) -> VlogCaption:
    """A window counts as unusable only beside better ones: a take that is soft throughout may be meant so."""
    tags = [catalogue.tags[shot.id] for shot in shots]
    interest = [
        (tag.appeal + 1 - tag.empty + shot.measures.sharpness) / 3 for tag, shot in zip(tags, shots, strict=True)
    ]
    sharpest = max(shot.measures.sharpness for shot in shots)
    return VlogCaption(
        scene=shots[0].id,
        place=commonest(tag.place for tag in tags),
        activity=commonest((label for tag in tags for label in [*tag.entities[:1], tag.action]), 2),
        scenic_value=5 * mean(sorted(interest)[-3:]),
        unusable_shots=[s.id for s in shots if s.measures.sharpness < min(HOPELESS_SHARPNESS, sharpest / 3)],
    )
