"""Writing files whole or not at all, and reading versioned JSON documents back."""

import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ValidationError

from cutgraph.errors import InputError

MAX_DOCUMENT_BYTES = 256 * 2**20


@contextmanager
def atomic_path(destination: Path) -> Iterator[Path]:
    """Yield a hidden scratch path that becomes `destination` only if the block finishes."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    scratch = destination.with_name(f".partial-{uuid.uuid4().hex}{destination.suffix}")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(destination)
    finally:
        scratch.unlink(missing_ok=True)


def first_problem(error: ValidationError) -> str:
    """A validation error as one line: where, and what is wrong."""
    problem = error.errors(include_input=False)[0]
    place = ".".join(str(part) for part in problem["loc"])
    message = problem["msg"].removeprefix("Value error, ")
    return f"{place}: {message}" if place else message


class Document(BaseModel):
    """A JSON file that carries its format version."""

    format_version: Literal[1] = 1

    def save(self, path: Path) -> Path:
        with atomic_path(path) as scratch:
            scratch.write_text(self.model_dump_json(indent=1), encoding="utf-8")
        return path

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            if path.stat().st_size > MAX_DOCUMENT_BYTES:
                raise InputError(f"{path}: larger than the limit of {MAX_DOCUMENT_BYTES >> 20} MB for a JSON file.")
            # Given bytes, json reads UTF-8 and UTF-16 with or without the mark that Windows editors add.
            return cls.model_validate(json.loads(path.read_bytes()))
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}.") from error
        except ValidationError as error:
            raise InputError(f"{path}: {first_problem(error)}.") from error
        except UnicodeDecodeError as error:
            raise InputError(f"{path}: not Unicode text; save it as UTF-8.") from error
        except ValueError as error:
            raise InputError(f"{path}: not valid JSON: {error}.") from error
