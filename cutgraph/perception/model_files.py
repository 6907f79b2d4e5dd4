"""Where the local models come from: the makers' weights, and what is compiled from them into the user's cache."""

import os
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import platformdirs

from cutgraph.errors import ModelError, StoppedError
from cutgraph.remote import stoppable
from cutgraph.stop import holding


def model_folder(name: str, patterns: Sequence[str], models_dir: Path | None) -> Path:
    """The folder that holds a file for each of `patterns` of the hub's model `name` ("maker/model").

    With `models_dir` that is its subfolder "maker/model" or "model". Otherwise the files are downloaded, with a
    progress bar, unless all are cached: then the network is not touched.
    """

    def lacking(folder: Path) -> list[str]:
        return [pattern for pattern in patterns if not any(path.is_file() for path in folder.glob(pattern))]

    if models_dir:
        folder = models_dir / name if (models_dir / name).is_dir() else models_dir / Path(name).name
        if missing := lacking(folder):
            raise ModelError(f"{folder}: lacks {', '.join(missing)} of the model {name}.")
        return folder

    from huggingface_hub import snapshot_download

    # The hub's cache shows a file only once it is whole, but shows a snapshot as soon as it has any file.
    with suppress(OSError):
        folder = Path(snapshot_download(name, allow_patterns=list(patterns), local_files_only=True))
        if not lacking(folder):
            return folder
    advice = "Check the connection, or name a folder that holds it with CUTGRAPH_MODELS_DIR."
    try:
        folder = Path(stoppable(lambda: snapshot_download(name, allow_patterns=list(patterns))))
    except StoppedError:
        raise
    except Exception as error:  # the hub passes on the errors of whichever HTTP client its version uses
        raise ModelError(f"Cannot download the model {name} ({type(error).__name__}). {advice}") from error
    if missing := lacking(folder):
        raise ModelError(f"Cannot download {', '.join(missing)} of the model {name}. {advice}")
    return folder


def compiled_folder(key: str, build: Callable[[Path], object]) -> Path:
    """The cached folder for `key`. If missing, one process has `build` fill a scratch folder while others wait."""
    folder = platformdirs.user_cache_path("cutgraph") / "models" / key
    if not folder.is_dir():
        try:
            _build_once(folder, build)
        except OSError as error:
            raise ModelError(f"{folder}: cannot compile the model there: {error.strerror or error}.") from error
    return folder


def _build_once(folder: Path, build: Callable[[Path], object]) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with holding(folder.with_name(f".{folder.name}.lock")):
        if not folder.is_dir():
            scratch = folder.with_name(f".{folder.name}.partial")
            shutil.rmtree(scratch, ignore_errors=True)  # left by a process that was killed
            scratch.mkdir()
            try:
                build(scratch)
                _flush(scratch)
                scratch.rename(folder)
            finally:
                shutil.rmtree(scratch, ignore_errors=True)


def _flush(folder: Path) -> None:
    """Without this, a power cut could leave the folder in place with empty files in it."""
    for path in filter(Path.is_file, folder.rglob("*")):
        with path.open("rb+") as written:
            os.fsync(written.fileno())
