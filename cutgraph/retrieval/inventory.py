"""Listing and clearing what the store holds. It imports nothing slow, so `cutgraph assets` answers at once."""

import json
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from cutgraph.errors import InputError
from cutgraph.retrieval.store import LAST_USED, Store

ASSET_RECORD = "asset.json"


def full_asset_hash(store: Store, hash_or_prefix: str) -> str:
    """The hash of the one asset that starts this way."""
    prefix = hash_or_prefix.strip().lower()
    records = store.assets_dir.glob(f"{prefix}*/{ASSET_RECORD}") if re.fullmatch(r"[0-9a-f]{1,64}", prefix) else []
    matches = sorted(record.parent.name for record in records)
    if not matches:
        raise InputError(f"No asset {hash_or_prefix[:80]!r} in {store.home}; `cutgraph assets list` shows them.")
    if len(matches) > 1:
        raise InputError(f"{prefix!r} starts more than one asset hash: {', '.join(matches[:5])}.")
    return matches[0]


def list_assets(store: Store) -> list[dict[str, Any]]:
    """Newest first. `video` is the first file and `videos` all of them; `sizeMB` is the size of the analysis."""
    listed = []
    for marker in store.assets_dir.glob(f"*/{LAST_USED}"):
        with suppress(OSError, ValueError, LookupError):  # another process may be writing or removing it
            listed.append(_summary(store, marker.parent))
    return sorted(listed, key=lambda asset: (asset["createdAt"], asset["hash"]), reverse=True)


def _summary(store: Store, folder: Path) -> dict[str, Any]:
    record = json.loads((folder / ASSET_RECORD).read_bytes())
    videos, song = record["videos"], record["song"]
    analysed = {store.files_dir / file["hash"] for file in (*videos, song) if file}
    return {
        "hash": record["hash"],
        "video": videos[0]["path"],
        "videos": [video["path"] for video in videos],
        "audio": song and song["path"],
        "createdAt": record["created_at"],
        "sizeMB": _megabytes(sum(map(_size_bytes, {folder, *analysed}))),
    }


def remove_asset(store: Store, asset_hash: str) -> None:
    """Forget an asset, and the analysis of those of its files that no other asset has."""
    folder = store.assets_dir / full_asset_hash(store, asset_hash)
    own_files = _file_hashes(folder / ASSET_RECORD)
    _delete(folder)
    for marker in store.assets_dir.glob(f"*/{LAST_USED}"):
        own_files -= _file_hashes(marker.with_name(ASSET_RECORD))
    for analysis in store.files_dir.iterdir():
        if analysis.name in own_files:
            _delete(analysis)


def _file_hashes(record_path: Path) -> set[str]:
    with suppress(OSError, ValueError, LookupError):
        record = json.loads(record_path.read_bytes())
        return {file["hash"] for file in (*record["videos"], record["song"]) if file}
    return set()


def prune(store: Store, older_than_s: float) -> dict[str, Any]:
    """Delete cached work that has not been used for this long, and say how much went.

    A pruned asset leaves the list but keeps its small record of paths, so that its edits can still be revised.
    """
    cutoff = time.time() - older_than_s
    assets = [folder for folder in _unused_since(store.assets_dir, cutoff) if (folder / LAST_USED).exists()]
    files = list(_unused_since(store.files_dir, cutoff))
    pieces = list(_unused_since(store.pieces_dir, cutoff))
    doomed = [entry for folder in assets for entry in folder.iterdir() if entry.name != ASSET_RECORD]
    doomed += [*files, *pieces, *_unused_since(store.answers_dir, cutoff), *_unused_since(store.runs_dir, cutoff)]
    freed_bytes = sum(map(_size_bytes, doomed))
    for entry in doomed:
        _delete(entry)
    return {
        "assets": sorted(folder.name for folder in assets),
        "files": len(files),
        "pieces": len(pieces),
        "freedMB": _megabytes(freed_bytes),
    }


def _unused_since(folder: Path, cutoff: float) -> Iterator[Path]:
    for entry in folder.iterdir():
        marker = entry / LAST_USED
        with suppress(FileNotFoundError):
            if (marker if marker.exists() else entry).lstat().st_mtime <= cutoff:
                yield entry


def _size_bytes(entry: Path) -> int:
    with suppress(FileNotFoundError):
        return sum(map(_size_bytes, entry.iterdir())) if _is_real_folder(entry) else entry.lstat().st_size
    return 0


def _delete(entry: Path) -> None:
    with suppress(FileNotFoundError):
        if _is_real_folder(entry):
            shutil.rmtree(entry)
        else:
            entry.unlink()


def _is_real_folder(entry: Path) -> bool:
    return entry.is_dir() and not entry.is_symlink()


def _megabytes(size_bytes: int) -> float:
    return round(size_bytes / 1e6, 2)
