"""An asset: the footage and the song of one job, named by their content."""

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import xxhash
from pydantic import BaseModel, Field

from cutgraph.documents import Document
from cutgraph.errors import InputError
from cutgraph.media.discover import find_footage
from cutgraph.media.probe import MediaInfo, probe
from cutgraph.paths import local_path
from cutgraph.retrieval.inventory import ASSET_RECORD, full_asset_hash
from cutgraph.retrieval.store import Store
from cutgraph.stop import WorkerPool

HASHING_THREADS = 4


class SourceFile(BaseModel):
    path: str
    hash: str
    info: MediaInfo


class Asset(Document):
    hash: str
    videos: list[SourceFile] = Field(min_length=1, description="Videos and photos, in the order given.")
    song: SourceFile | None = None
    created_at: str = Field(description="ISO 8601, UTC.")
    warnings: list[str] = Field(default_factory=list)


def source_file(store: Store, path: Path) -> SourceFile:
    path = local_path(path)
    return _hashed(store, path, probe(path))


def _hashed(store: Store, path: Path, info: MediaInfo) -> SourceFile:
    return SourceFile(path=str(path.absolute()), hash=store.content_hash(path), info=info)


def register_asset(store: Store, videos: list[Path], audio: Path | None) -> Asset:
    """Check and hash the files and record where they are now. Nothing is analysed."""
    song = source_file(store, audio) if audio else None
    if song and not song.info.has_audio:
        raise InputError(f"{song.path}: has no sound, so it cannot be the song.")
    found = find_footage(videos)
    distinct: dict[str, SourceFile] = {}
    with WorkerPool(HASHING_THREADS) as pool:
        for file in pool.map(lambda pair: _hashed(store, *pair), found.files):
            distinct.setdefault(file.hash, file)
    if not distinct:
        raise InputError("No footage was given.")

    asset_hash = xxhash.xxh3_64_hexdigest(f"{','.join(distinct)};{song.hash if song else ''}".encode())
    record = store.asset_dir(asset_hash) / ASSET_RECORD
    known, created_at = None, datetime.now(UTC).isoformat(timespec="seconds")
    with suppress(InputError):
        known = Asset.load(record)
        created_at = known.created_at
    files = list(distinct.values())
    asset = Asset(hash=asset_hash, videos=files, song=song, created_at=created_at, warnings=found.warnings)
    if asset != known:
        asset.save(record)
    return asset


def load_asset(store: Store, hash_or_prefix: str, *, check_sources: bool = True) -> Asset:
    """An asset with its files' present paths. A file that has changed or cannot be found is an InputError."""
    asset_hash = full_asset_hash(store, hash_or_prefix)
    asset = Asset.load(store.assets_dir / asset_hash / ASSET_RECORD)
    if check_sources:
        store.asset_dir(asset_hash)
        for file in filter(None, (*asset.videos, asset.song)):
            file.path = str(store.locate(file.hash, Path(file.path)))
    return asset
