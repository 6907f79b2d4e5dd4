"""The video specialist: one turn, one clip. It calls no chat model and has no tools."""

from datetime import datetime
from typing import Any

from cutgraph.events import progress_between
from cutgraph.generation.clips import GeneratedClip, generate_clip, resume_clip, unfinished_clips
from cutgraph.generation.endpoints import resolve_endpoint
from cutgraph.generation.request import ClipRequest
from cutgraph.graph.conversation import wording
from cutgraph.graph.conversation.apart import as_phase
from cutgraph.graph.conversation.named_files import MARK
from cutgraph.graph.conversation.rules import Remainder
from cutgraph.graph.conversation.state import ClipOrder
from cutgraph.graph.conversation.turn import Turn, refs_in


def video_specialist(turn: Turn) -> dict[str, Any]:
    if problem := turn.state.get("problem"):
        return turn.refuse(problem)
    memory = turn.memory
    try:
        with as_phase("render", turn.on_event):
            clip = _resumed(turn) or _ordered(turn)
    finally:
        if unfinished_clips(turn.attachments.clips_folder):
            memory.topic = "unfinished clip"
    ref = turn.attachments.attach_clip(clip)
    if not clip.path:
        expires_at = f"{datetime.fromisoformat(clip.expires_at):%Y-%m-%d %H:%M %Z}"
        return turn.reply(turn.phrase("clip_link", url=clip.url, expires_at=expires_at), ref)
    memory.topic, memory.is_cut = "clip", False
    memory.draft.footage.append(clip.id)
    return turn.reply(f"{turn.phrase('clip')} {turn.phrase('saved_at', path=ref['path'])}", ref)


def _resumed(turn: Turn) -> GeneratedClip | None:
    """ "Try again" goes on with a clip that is already paid for, even if a crash left no reply that tells of it."""
    folder = turn.attachments.clips_folder
    waiting = unfinished_clips(folder)
    if not (waiting and wording.ONLY_AGAIN.fullmatch(turn.words)):
        return None
    task = waiting[-1]
    endpoint = None if task.state == "linked" else resolve_endpoint(turn.settings.video_endpoint, turn.settings)
    return resume_clip(task.id, endpoint, folder, on_progress=progress_between(0, 1, "Fetching the clip"))


def _ordered(turn: Turn) -> GeneratedClip:
    order = turn.memory.clip = _read_order(turn)
    frame = turn.attachments.resolve(order.first_frame) if order.first_frame else None
    return generate_clip(
        ClipRequest(**order.model_dump(exclude={"first_frame"}), first_frame=frame),
        resolve_endpoint(turn.settings.video_endpoint, turn.settings),
        turn.attachments.clips_folder,
        on_progress=progress_between(0, 1, "Generating the clip"),
    )


def _read_order(turn: Turn) -> ClipOrder:
    """The prompt is the turn's text. A length, shape, size or seed in it beats the conversation's choices."""
    prompt = turn.words.replace(MARK, "").strip()
    rest = Remainder(prompt)
    stated = {
        "ratio": rest.take_aspect(),
        "resolution": rest.take_value(wording.RESOLUTION),
        "seed": rest.take_value(wording.SEED),
        "duration_s": rest.take_seconds(),
    }
    new_images = [file.id for file in turn.files if file.type == "image_ref"]
    if wording.ONLY_AGAIN.fullmatch(rest.text) and not new_images:
        usual = (turn.memory.clip or ClipOrder()).model_dump()
    else:
        frame = new_images[0] if new_images else _latest_image(turn)
        usual = turn.settings.clip.model_dump() | {"prompt": prompt, "first_frame": frame}
    return ClipOrder.model_validate(usual | {name: value for name, value in stated.items() if value is not None})


def _latest_image(turn: Turn) -> str | None:
    """A storyboard is no picture to start from."""
    earlier = [ref for message in turn.messages for ref in refs_in(message)] if turn.settings.reuse_last_image else []
    images = [str(ref.get("id")) for ref in earlier if ref["type"] == "image_ref" and not ref.get("edit_id")]
    return images[-1] if images else None
