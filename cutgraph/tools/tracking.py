"""Following the subject through the chosen clips, for the crop."""

import numpy as np

from cutgraph.perception.image_text import View
from cutgraph.perception.subject import locate
from cutgraph.timeline import Clip, Crop, Sighting
from cutgraph.tools.judge import PRESENT, alternatives
from cutgraph.tools.room import CuttingRoom

NOTICEABLE_CROP = 1.15


def with_subject(room: CuttingRoom, clip: Clip) -> Clip:
    """The clip with its subject's path, if the render will use one and it has none yet."""
    if clip.crop.follow or clip.source not in room.catalogue.files or not needs_subject(room, clip):
        return clip
    opened = room.window_of(clip)
    stills = opened.stills_in(clip.source_start, clip.source_end)
    views = [room.view(opened.file, still) for still in stills]
    query = _whom_to_follow(room, clip, views)
    boxes = [locate(view, query, room.catalogue.model) for view in views]
    follow = [Sighting(at_s=still.time_s, box=box) for still, box in zip(stills, boxes, strict=True) if box]
    return clip.model_copy(update={"crop": Crop(area=clip.crop.area, follow=follow)})


def needs_subject(room: CuttingRoom, clip: Clip) -> bool:
    canvas, info = room.plan.canvas, room.catalogue.files[clip.source].info
    area_width, area_height = clip.crop.area.size
    mismatch = (info.width * area_width) / (info.height * area_height) / (canvas.width / canvas.height)
    is_cropped = canvas.fit == "crop" and max(mismatch, 1 / mismatch) > NOTICEABLE_CROP
    return is_cropped or canvas.show_boxes or info.kind == "photo"


def _whom_to_follow(room: CuttingRoom, clip: Clip, views: list[View]) -> np.ndarray | None:
    """The protagonist if they are there, else what the slot asked for, else None: whatever stands out."""
    vectors, judge = np.array([view.vector for view in views]), room.judge
    if judge.protagonist(vectors).mean() >= PRESENT:
        return judge.protagonist_query
    for subject in alternatives(room.plan.slots[clip.slot].content):
        if room.catalogue.tagger.presence(vectors, subject).mean() >= PRESENT:
            return room.catalogue.model.embed_texts([subject])[0]
    return None
