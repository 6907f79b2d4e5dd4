"""The protocol's short questions about the store: assets, edits, search and export."""

from pathlib import Path
from typing import get_args

import numpy as np

from cutgraph.errors import InputError
from cutgraph.interfaces.web import payloads
from cutgraph.interfaces.web.access import Access
from cutgraph.interfaces.web.payloads import Json, Wire
from cutgraph.media.audio import read_audio
from cutgraph.render.export import export_edit
from cutgraph.retrieval import inventory
from cutgraph.retrieval.assets import SourceFile
from cutgraph.retrieval.edits import edit_path, is_edit_id, list_edits, load_edit
from cutgraph.retrieval.search import search_footage
from cutgraph.settings import Category
from cutgraph.timeline import Edit

MAX_LISTED_EDITS = 100
WAVEFORM_RATE_HZ = 8000
WAVEFORM_BARS = 400
SHOWN_OF_A_CLIP = {"source", "source_start", "source_end", "start", "end", "role", "reason", "scores", "runners_up"}


def app_info(access: Access, _: Wire) -> Json:
    """Names alone: an address may hold a password."""
    endpoints = {category: access.settings.endpoint(category) for category in get_args(Category)}
    return {
        "folders": [str(folder) for folder in access.allowed],
        "models": {category: endpoint and endpoint.model for category, endpoint in endpoints.items()},
    }


def assets(access: Access, _: Wire) -> Json:
    return {"assets": [row | _files_of(access, row["hash"]) for row in inventory.list_assets(access.store)]}


def _files_of(access: Access, asset_hash: str) -> Json:
    def described(file: SourceFile) -> Json:
        return {
            "path": file.path,
            "name": Path(file.path).name,
            "kind": file.info.kind,
            "durationS": file.info.duration_s,
        }

    try:
        asset = access.asset(asset_hash)
    except InputError as error:
        return {"files": [], "song": None, "durationS": 0, "problem": str(error)}
    return {
        "files": [described(file) for file in asset.videos],
        "song": asset.song and described(asset.song),
        "durationS": sum(file.info.duration_s for file in asset.videos),
        "problem": None,
    }


def remove_asset(access: Access, asked: payloads.OfAsset) -> Json:
    inventory.remove_asset(access.store, asked.hash)
    return {}


def search(access: Access, asked: payloads.Search) -> Json:
    asset = access.asset(asked.asset_hash)
    return {"results": search_footage(access.store, asset, access.settings, asked.query, asked.limit)}


def edits(access: Access, _: Wire) -> Json:
    return {"edits": [_summary(access, edit) for edit in list_edits(access.store)[:MAX_LISTED_EDITS]]}


def _summary(access: Access, edit: Edit) -> Json:
    cover = edit.clips[len(edit.clips) // 2].span
    return {
        "id": edit.id,
        "parent": edit.parent if is_edit_id(access.store, edit.parent or "") else None,
        "revision": edit.revision,
        "createdAt": edit.created_at,
        "instruction": edit.instruction,
        "durationS": edit.duration_s,
        "shots": len(edit.clips),
        "cover": cover.model_dump() if access.permits(cover.source) and Path(cover.source).is_file() else None,
    }


def timeline(access: Access, asked: payloads.OfEdit) -> Json:
    """An edit whose files have gone, or are not allowed, is still shown: `problem` says why it cannot be changed."""
    edit, problem, waveform = _stored(access, asked.edit_id), None, []
    try:
        edit = access.plan(edit)
        waveform = _waveform(edit)
    except InputError as error:
        problem = str(error)
    full, draft = (access.store.montages_dir / f"{edit.id}{ending}" for ending in (".mp4", ".preview.mp4"))
    montage = next(filter(Path.is_file, (full, draft)), None)
    return _summary(access, edit) | {
        "clips": [clip.model_dump(include=SHOWN_OF_A_CLIP) | {"pinned": clip.slot in edit.pins} for clip in edit.clips],
        "beats": [beat_s for beat_s in edit.song.beats if 0 <= beat_s <= edit.duration_s],
        "downbeats": [beat_s for beat_s in edit.song.downbeats if 0 <= beat_s <= edit.duration_s],
        "sections": [section.model_dump() for section in edit.song.sections],
        "waveform": waveform,
        "montage": montage and str(montage),
        "isDraft": montage == draft,
        "warnings": edit.warnings,
        "problem": problem,
    }


def _stored(access: Access, edit_id: str) -> Edit:
    if not is_edit_id(access.store, edit_id):
        raise InputError(f"There is no edit {edit_id[:80]!r}.")
    return load_edit(access.store, edit_id)


def _waveform(edit: Edit) -> list[float]:
    """The song's loudness under the montage, from 0 to 1."""
    start_s, end_s = edit.song.start_s, edit.song.start_s + edit.duration_s
    samples = read_audio(Path(edit.song.path), rate_hz=WAVEFORM_RATE_HZ, channels=1, start_s=start_s, end_s=end_s)[0]
    levels = np.array([np.sqrt(np.mean(bar**2.0)) for bar in np.array_split(samples, WAVEFORM_BARS)], dtype=float)
    return (levels / (levels.max() or 1)).round(2).tolist()


def export(access: Access, asked: payloads.Export) -> Json:
    edit = access.plan(_stored(access, asked.edit_id))
    output = edit_path(access.store, asked.edit_id).with_name(f"{asked.edit_id}.{asked.format}")
    return {"warnings": export_edit(edit, output, asked.format), "outputPath": str(output)}
