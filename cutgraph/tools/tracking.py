"""Following the subject through the chosen clips, for the crop."""

import numpy as np

from cutgraph.perception.following import follow_subject
from cutgraph.perception.image_text import View
from cutgraph.perception.window import Still
from cutgraph.timeline import Clip, Crop, Sighting
from cutgraph.tools.judge import PRESENT, alternatives
from cutgraph.tools.room import CuttingRoom, Opened

NOTICEABLE_CROP = 1.15
OUTSIDE_S = 0.3


def with_subject(room: CuttingRoom, clip: Clip) -> Clip:
    """The clip with its subject's path, if the render will use one and it has none yet."""
    if clip.crop.follow or clip.source not in room.catalogue.files or not needs_subject(room, clip):
        return clip
    opened = room.window_of(clip)
    stills = _stills_around(opened, clip)
    views = [room.view(opened.file, still) for still in stills]
    boxes = follow_subject(views, _whom_to_follow(room, clip, views), room.catalogue.model)
    follow = [Sighting(at_s=still.time_s, box=box) for still, box in zip(stills, boxes, strict=True) if box]
    return clip.model_copy(update={"crop": Crop(area=clip.crop.area, follow=follow)})


def needs_subject(room: CuttingRoom, clip: Clip) -> bool:
    canvas, info = room.plan.canvas, room.catalogue.files[clip.source].info
    area_width, area_height = clip.crop.area.size
    mismatch = (info.width * area_width) / (info.height * area_height) / (canvas.width / canvas.height)
    is_cropped = canvas.fit == "crop" and max(mismatch, 1 / mismatch) > NOTICEABLE_CROP
    return is_cropped or canvas.show_boxes or info.kind == "photo"


def _stills_around(opened: Opened, clip: Clip) -> list[Still]:
    """Those in the clip and, short of a cut, those just outside it: a quick subject travels far between stills."""
    cuts_s = opened.window.cuts_s
    start_s = max([clip.source_start - OUTSIDE_S, *(cut_s for cut_s in cuts_s if cut_s <= clip.source_start + 1e-3)])
    end_s = min([clip.source_end + OUTSIDE_S, *(cut_s for cut_s in cuts_s if cut_s >= clip.source_end - 1e-3)])
    return opened.stills_in(start_s, end_s)


def _whom_to_follow(room: CuttingRoom, clip: Clip, views: list[View]) -> np.ndarray | None:
    """The protagonist if they are there, else what the slot asked for, else None: whatever stands out."""
    vectors, judge = np.array([view.vector for view in views]), room.judge
    if judge.protagonist(vectors).mean() >= PRESENT:
        return judge.protagonist_query
    for subject in alternatives(room.plan.slots[clip.slot].content):
        if room.catalogue.tagger.presence(vectors, subject).mean() >= PRESENT:
            return room.catalogue.model.embed_texts([subject])[0]
    return None
