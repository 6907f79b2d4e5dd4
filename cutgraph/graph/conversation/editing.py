"""The editing specialist: gathers footage, a song and a sentence over the turns, then cuts, revises or undoes."""

from pathlib import Path
from typing import Any, get_args

from cutgraph.brief import Pace
from cutgraph.errors import InputError
from cutgraph.graph.conversation import wording
from cutgraph.graph.conversation.access import allowed_footage, private_folders
from cutgraph.graph.conversation.apart import run_apart
from cutgraph.graph.conversation.attachments import Attachment
from cutgraph.graph.conversation.state import Draft, Intent
from cutgraph.graph.conversation.turn import Turn
from cutgraph.request import EditRequest
from cutgraph.retrieval.edits import is_edit_id, load_edit
from cutgraph.retrieval.store import Store
from cutgraph.timeline import Edit

PACES: tuple[Pace, ...] = get_args(Pace)
PACE_STEPS = {"slower": -1, "faster": 1}
LENGTH_FACTORS = {"longer": 1.5, "shorter": 2 / 3}
LOOKS = {"aspect", "resolution"}
"""These change without a new cut."""
FOR_SWAPS = {"footage", *LOOKS}


def editing_specialist(turn: Turn) -> dict[str, Any]:
    intent, memory, edit = Intent.model_validate(turn.state["intent"]), turn.memory, current_edit(turn)
    memory.topic = "montage"
    if intent.action == "undo":
        return _undo(turn)
    before, after = memory.draft, _with_changes(memory.draft, intent, turn.files, edit)
    EditRequest.checked(after.model_dump(include={"duration", *LOOKS}, exclude_none=True))
    same_cut = memory.is_cut and before.model_dump(exclude=LOOKS) == after.model_dump(exclude=LOOKS)
    if problem := turn.state.get("problem"):
        memory.draft, memory.is_cut = after, memory.is_cut and before == after
        return turn.refuse(problem)
    swaps_only = intent.replace and before.model_dump(exclude=FOR_SWAPS) == after.model_dump(exclude=FOR_SWAPS)
    if edit and (same_cut or swaps_only):
        return _revise(turn, edit, after, intent)

    if not memory.montage:  # With a montage, a change that fails is dropped. Without one, it is all there is.
        memory.draft = after.model_copy(update={"generate": 0}) if after.song else after
    if missing := _what_is_missing(turn, after):
        return turn.reply(missing)
    result = run_apart(_request(turn, after), turn.settings, turn.on_event, turn.stop)
    had_swaps = edit and (intent.replace or any(slot.rejected for slot in edit.slots))
    return _present(turn, after, result, turn.phrase("swaps_lost") if had_swaps else "")


def current_edit(turn: Turn) -> Edit | None:
    store = Store(turn.settings.home)
    try:
        edit_id = turn.attachments.get(turn.memory.montage[-1]).edit_id if turn.memory.montage else None
    except InputError:  # The history was copied from another conversation.
        return None
    return load_edit(store, edit_id) if edit_id and is_edit_id(store, edit_id) else None


def _with_changes(draft: Draft, intent: Intent, files: list[Attachment], edit: Edit | None) -> Draft:
    draft = draft.model_copy(update=intent.model_dump(include={"instruction", *LOOKS}, exclude_none=True), deep=True)
    for file in files:
        if file.type == "audio_ref":
            draft.song = file.id
        elif file.type == "image_ref" and intent.photo_is_protagonist:
            draft.protagonist = file.id
        elif file.id not in draft.footage and not file.edit_id:
            draft.footage.append(file.id)
    if intent.pace in PACE_STEPS:
        step = PACES.index(edit.brief.pace if edit else draft.pace or "normal") + PACE_STEPS[intent.pace]
        pace = PACES[min(max(step, 0), len(PACES) - 1)]
        draft.pace = draft.pace if edit and pace == edit.brief.pace else pace
    elif intent.pace in PACES:
        draft.pace = PACES[PACES.index(intent.pace)]
    if intent.duration == "longer" or intent.duration == "shorter":
        draft.duration = max(2, round((edit.duration_s if edit else 30) * LENGTH_FACTORS[intent.duration]))
    elif intent.duration is not None:
        draft.duration = intent.duration
    draft.seed += bool(edit) and intent.another_take
    draft.generate = intent.clips_to_generate or draft.generate
    return draft


def _what_is_missing(turn: Turn, draft: Draft) -> str | None:
    has_footage = draft.footage or draft.generate
    if has_footage and draft.song:
        return None
    question = turn.phrase("needs_song" if has_footage else "needs_footage" if draft.song else "needs_both")
    is_one_picture = [file.type for file in turn.files] == ["image_ref"]
    return f"{question} {turn.phrase('may_animate')}" if is_one_picture else question


def _request(turn: Turn, draft: Draft) -> dict[str, Any]:
    videos: list[Path] = []
    for path in map(turn.attachments.resolve, draft.footage):
        folders = [path, *turn.settings.allowed_folders]
        videos += allowed_footage(path, folders, private_folders(turn.settings.home)) if path.is_dir() else [path]
    return draft.model_dump(exclude={"footage", "song", "protagonist"}, exclude_none=True) | {
        "videos": videos,
        "audio": turn.attachments.resolve(str(draft.song)),
        "protagonist": draft.protagonist and turn.attachments.resolve(draft.protagonist),
    }


def _revise(turn: Turn, edit: Edit, draft: Draft, intent: Intent) -> dict[str, Any]:
    if draft == turn.memory.draft and not intent.replace:
        return turn.reply(f"{turn.phrase('unchanged')} {turn.phrase('help_with_montage')}")
    for swap in intent.replace:
        if swap.shot > len(edit.clips):
            raise InputError(f"There is no shot {swap.shot}; the montage has {len(edit.clips)}.")
    request = {"from_edit": edit.id, **_swaps(turn, draft, intent), **intent.model_dump(include=LOOKS)}
    result = run_apart(request, turn.settings, turn.on_event, turn.stop)
    shots = ", ".join(str(swap.shot) for swap in intent.replace)
    return _present(turn, draft, result, turn.phrase("swapped", shots=shots) if shots else "")


def _swaps(turn: Turn, draft: Draft, intent: Intent) -> dict[str, Any]:
    """One shot swapped for a file that came with the turn, or for "the new clip", is a pin."""
    offered = [file.id for file in turn.files if file.type in ("video_ref", "image_ref")]
    if len(intent.replace) == 1:
        (swap,) = intent.replace
        if not offered and turn.memory.clip and wording.THE_NEW_CLIP.fullmatch(swap.description or ""):
            offered = draft.footage[-1:]
        if offered:
            return {"pin": [{"shot": swap.shot, "source": turn.attachments.resolve(offered[0])}]}
    return {"replace": intent.replace}


def _present(turn: Turn, draft: Draft, result: dict[str, Any], remark: str) -> dict[str, Any]:
    store, memory = Store(turn.settings.home), turn.memory
    edit = load_edit(store, result["edit_id"])
    if draft.generate:  # What was bought is footage from now on, and a later cut buys nothing.
        bought = [note.source for note in edit.notes if note.kind == "prompt"]
        draft.footage += [turn.attachments.attach(path)["id"] for path in dict.fromkeys(bought)]
        draft.generate = 0
    refs = [turn.attachments.attach(result[key], edit_id=edit.id) for key in ("storyboard", "output")]
    memory.draft, memory.is_cut = draft, True
    memory.previous_montage, memory.montage = memory.montage, [ref["id"] for ref in refs]
    sentences = [
        turn.phrase("montage", shots=len(edit.clips), seconds=edit.duration_s, **dict(edit.canvas)),
        remark,
        turn.phrase("saved_at", path=result["output"]),
        "" if memory.previous_montage else turn.phrase("help_with_montage"),
    ]
    return turn.reply("\n\n".join([" ".join(filter(None, sentences)), *result["warnings"]]), *refs)


def _undo(turn: Turn) -> dict[str, Any]:
    wanted = turn.memory.previous_montage
    earlier = next((memory for memory in turn.memories if wanted and memory.montage == wanted), None)
    if not earlier:
        return turn.reply(turn.phrase("nothing_to_undo"))
    refs = [turn.attachments.get(attachment_id).ref for attachment_id in earlier.montage]
    turn.memory = earlier.model_copy(update={"language": turn.memory.language, "clip": turn.memory.clip})
    return turn.reply(f"{turn.phrase('undone')} {turn.phrase('saved_at', path=refs[-1]['path'])}", *refs)
