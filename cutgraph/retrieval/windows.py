"""Windows opened frame by frame, and the image-text model's views of their stills. Each is made once and stored."""

import zlib
from pathlib import Path
from typing import Any

import numpy as np

from cutgraph.documents import atomic_path
from cutgraph.perception.image_text import MODEL_KEY, ImageTextModel, View
from cutgraph.perception.window import WINDOW_KEY, Still, Window, inspect_window
from cutgraph.retrieval.assets import SourceFile
from cutgraph.retrieval.store import Store


def load_window(store: Store, file: SourceFile, start_s: float, end_s: float) -> Window:
    path = store.file_dir(file.hash) / WINDOW_KEY / f"{start_s:.3f}-{end_s:.3f}.npz"
    if not path.exists():
        inspect_window(Path(file.path), start_s, end_s, info=file.info).save(path)
    return Window.load(path)


def load_vector(store: Store, model: ImageTextModel, file: SourceFile, still: Still) -> np.ndarray:
    """The same quick embedding that the index holds."""
    path = _stored_at(store, file, still, "vector")
    if not path.exists():
        _save(path, vector=model.embed_images([still.image], fast=True)[0])
    with np.load(path) as stored:
        return stored["vector"]


def load_view(store: Store, model: ImageTextModel, file: SourceFile, still: Still) -> View:
    """The slower embedding, whose patches say where things are."""
    path = _stored_at(store, file, still, "view")
    if not path.exists():
        view = model.view([still.image])[0]
        _save(path, **view._replace(patches=view.patches.astype(np.float16))._asdict())
    with np.load(path) as stored:
        return View(*(stored[name].astype(np.float32) for name in View._fields))


def _stored_at(store: Store, file: SourceFile, still: Still, kind: str) -> Path:
    return store.file_dir(file.hash) / f"{kind}-{MODEL_KEY}" / f"{still.time_s:.3f}-{zlib.crc32(still.jpeg):08x}.npz"


def _save(path: Path, **arrays: Any) -> None:
    with atomic_path(path) as scratch:
        np.savez(scratch, format_version=1, **arrays)
