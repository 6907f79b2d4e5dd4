"""Fetching a finished clip from the storage host, which is never sent a key."""

from pathlib import Path

import httpx

from cutgraph import stop
from cutgraph.documents import atomic_path
from cutgraph.errors import InputError
from cutgraph.generation.service import GenerationError
from cutgraph.media.probe import probe

MAX_CLIP_BYTES = 2 * 2**30


def download(url: str, destination: Path, timeout_s: float) -> None:
    """`destination` appears only as a whole, playable video. Raises `GenerationError` with the cause."""
    try:
        with atomic_path(destination) as scratch:
            _fetch(url, scratch, timeout_s)
            if probe(scratch).kind != "video":
                raise InputError("not a video")
    except InputError as error:
        raise GenerationError("the link gave something that is not a whole video") from error
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise GenerationError(f"the storage host could not be read ({type(error).__name__})") from error
    except OSError as error:
        raise GenerationError(f"the file could not be written ({error.strerror})") from error


def _fetch(url: str, path: Path, timeout_s: float) -> None:
    with httpx.stream("GET", url, follow_redirects=True, timeout=timeout_s) as response, path.open("wb") as file:
        if not response.is_success:
            raise GenerationError(f"the storage host answered HTTP {response.status_code}")
        for chunk in response.iter_bytes():
            stop.raise_if_stopped()
            file.write(chunk)
            if file.tell() > MAX_CLIP_BYTES:
                raise GenerationError(f"the file is larger than the limit of {MAX_CLIP_BYTES >> 20} MB")
