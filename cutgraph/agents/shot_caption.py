"""Agent: what each shot shows."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, Field

from cutgraph.agents.job import Job, require_known
from cutgraph.agents.sheets import in_batches, sheet
from cutgraph.documents import Document
from cutgraph.retrieval.catalogue import Catalogue, range_of
from cutgraph.timeline import SourceRange

AGENT = "shot_caption"
SHOTS_A_SHEET = 16


class ShotCaption(BaseModel):
    shot: int = Field(description="The number on the frame.")
    place: str
    time_of_day: str
    entities: list[str] = Field(description="Who and what is in the frame, the most prominent first.")
    action: str
    camera: str = Field(description="Shot size and angle.")

    def __str__(self) -> str:
        return f"{self.camera}: {', '.join(self.entities[:4])}; {self.action}; {self.place}, {self.time_of_day}"[:300]


class ShotCaptions(BaseModel):
    captions: list[ShotCaption] = Field(min_length=1)


class StoredCaption(Document):
    caption: ShotCaption


class CaptionedShot(SourceRange):
    caption: ShotCaption
    by_model: bool


class VideoCaptions(Document):
    """`video_caption.json`."""

    shots: list[CaptionedShot]


def caption_shots(job: Job, shortlist: Sequence[int]) -> VideoCaptions:
    """Local captions for all the footage; a chat model's, if there is one, for the shortlist."""
    written = _ask_model(job, shortlist) if shortlist and job.chat.serves("vision") else {}
    if not shortlist:
        job.worked_locally(AGENT)
    return VideoCaptions(
        shots=[
            CaptionedShot(
                **range_of(shot).model_dump(),
                caption=written.get(shot.id) or _from_tags(job.catalogue, shot.id),
                by_model=shot.id in written,
            )
            for shot in job.catalogue.shots
        ]
    )


def _from_tags(catalogue: Catalogue, shot_id: int) -> ShotCaption:
    tags, motion = catalogue.tags[shot_id], catalogue.shots[shot_id].motion
    movement = "still" if motion < 0.25 else "some movement" if motion < 0.6 else "much movement"
    return ShotCaption(
        shot=shot_id,
        place=tags.place,
        time_of_day=tags.time_of_day,
        entities=tags.entities,
        action=tags.action,
        camera=f"{catalogue.framing(shot_id)}, {movement}",
    )


def _ask_model(job: Job, shortlist: Sequence[int]) -> dict[int, ShotCaption]:
    """The prompt knows no instruction, so a caption is kept by content, model and prompt, and paid for once."""
    key = job.chat.cache_key(AGENT, "vision")

    def stored_at(shot_id: int) -> Path:
        shot = job.catalogue.shots[shot_id]
        return job.store.file_dir(shot.file.hash) / f"caption-{key}" / f"{shot.sample_s:.3f}.json"

    def ask(shot_ids: Sequence[int]) -> list[ShotCaption]:
        reply = job.ask(
            AGENT,
            "vision",
            ShotCaptions,
            {"shots": list(shot_ids)},
            images=[sheet([(shot_id, job.catalogue.footage.thumbnail(shot_id)) for shot_id in shot_ids])],
            check=lambda reply: require_known("shot", [caption.shot for caption in reply.captions], shot_ids),
        )
        for caption in reply.captions if reply else []:
            StoredCaption(caption=caption).save(stored_at(caption.shot))
        return []

    in_batches(job, [shot_id for shot_id in shortlist if not stored_at(shot_id).exists()], SHOTS_A_SHEET, ask)
    captions = {
        shot_id: StoredCaption.load(stored_at(shot_id)).caption.model_copy(update={"shot": shot_id})
        for shot_id in shortlist
        if stored_at(shot_id).exists()
    }
    if captions:
        job.ledger.record_filled(AGENT, "model")
    return captions
