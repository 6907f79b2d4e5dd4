"""Files that a front end can pick: listing allowed folders, describing files, and receiving uploads."""

import os
import re
import shutil
from collections.abc import AsyncIterator
from pathlib import Path
from tempfile import TemporaryDirectory

import anyio
import xxhash

from cutgraph.errors import InputError
from cutgraph.interfaces.web import payloads
from cutgraph.interfaces.web.access import Access
from cutgraph.interfaces.web.payloads import Json
from cutgraph.media.discover import PHOTO_SUFFIXES, VIDEO_SUFFIXES
from cutgraph.media.probe import probe
from cutgraph.media.subtitles import SUBTITLE_SUFFIXES, read_subtitles

AUDIO_SUFFIXES = {".mp3", ".m4a", ".aac", ".wav", ".flac", ".ogg", ".oga", ".opus", ".aif", ".aiff", ".wma", ".caf"}
KINDS = {"video": VIDEO_SUFFIXES, "photo": PHOTO_SUFFIXES, "audio": AUDIO_SUFFIXES, "subtitles": SUBTITLE_SUFFIXES}
MAX_LISTED = 5000
SPARE_DISK_BYTES = 200 * 2**20
MAX_STEM_BYTES = 200


def kind_by_name(path: Path) -> str | None:
    return next((kind for kind, suffixes in KINDS.items() if path.suffix.lower() in suffixes), None)


def list_folder(access: Access, asked: payloads.Listing) -> Json:
    """With no path, the allowed folders themselves."""
    folder = access.path(asked.path) if asked.path else None
    paths = [path for path in folder.iterdir() if not path.name.startswith(".")] if folder else access.allowed
    entries = [
        {"path": str(path), "name": path.name or str(path), "kind": kind}
        for path in sorted(paths, key=lambda path: (not path.is_dir(), path.name.casefold()))
        if (kind := "folder" if path.is_dir() else kind_by_name(path)) and access.permits(path)
    ]
    has_parent = folder and folder != folder.parent and access.permits(folder.parent)
    return {
        "entries": entries[:MAX_LISTED],
        "omitted": len(entries[MAX_LISTED:]),
        "parent": str(folder.parent) if folder and has_parent else None,
    }


def describe_files(access: Access, asked: payloads.Describe) -> Json:
    return {"files": [describe(access.path(path)) for path in asked.paths]}


def describe(path: Path) -> Json:
    """Raises InputError for a file that cannot be used."""
    known = {"path": str(path), "name": path.name}
    if path.is_dir():
        return known | {"kind": "folder", "durationS": 0}
    if kind_by_name(path) == "subtitles":
        read_subtitles(path)
        return known | {"kind": "subtitles", "durationS": 0}
    info = probe(path)
    return known | {"kind": info.kind, "durationS": info.duration_s}


async def receive_upload(folder: Path, name: str, size_bytes: int, chunks: AsyncIterator[bytes]) -> Json:
    """Stream a file to disk. It is kept under its content's hash, so a second upload of it takes no more room."""
    name = _safe_name(name)
    folder.mkdir(parents=True, exist_ok=True)
    if size_bytes > shutil.disk_usage(folder).free - SPARE_DISK_BYTES:
        raise InputError(f"{name}: the store's disk has no room for {size_bytes / 1e9:,.1f} GB.")
    with TemporaryDirectory(dir=folder, prefix=".partial-") as scratch_folder:
        scratch, digest = Path(scratch_folder, name), xxhash.xxh3_64()
        async with await anyio.open_file(scratch, "wb") as file:
            async for chunk in chunks:
                digest.update(chunk)
                await file.write(chunk)
        try:
            described = await anyio.to_thread.run_sync(describe, scratch)
        except InputError as error:
            raise InputError(str(error).replace(f"{scratch_folder}{os.sep}", "")) from error
        kept = folder.resolve() / digest.hexdigest() / name
        kept.parent.mkdir(exist_ok=True)
        if not kept.exists():
            scratch.replace(kept)
    return described | {"path": str(kept)}


def _safe_name(name: str) -> str:
    """One path component that every file system takes."""
    plain = Path(re.sub(r'[\x00-\x1f\x7f/\\:*?"<>|]', "_", name).strip(". ") or "upload")
    return plain.stem.encode()[:MAX_STEM_BYTES].decode(errors="ignore") + plain.suffix[:10]
