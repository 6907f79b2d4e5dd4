"""The folders of the store, and the content hashes that name what is in them."""

from contextlib import AbstractContextManager, suppress
from pathlib import Path

import xxhash

from cutgraph import stop
from cutgraph.documents import Document
from cutgraph.errors import InputError

LAST_USED = "last-used"
"""An empty file in a folder of analysis, whose time says when the folder was last asked for."""

HASH_BLOCK_BYTES = 2**20


class KnownFile(Document):
    path: str
    hash: str


class Store:
    """Any number of processes may share one: every file in it appears whole or not at all."""

    def __init__(self, home: Path) -> None:
        self.home = home

    def _folder(self, name: str) -> Path:
        folder = self.home / name
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def _used_folder(self, name: str) -> Path:
        folder = self._folder(name)
        (folder / LAST_USED).touch()
        return folder

    def file_dir(self, content_hash: str) -> Path:
        """The cached analysis of one file. Asking for it counts as a use, which keeps it from being pruned."""
        return self._used_folder(f"files/{content_hash}")

    def asset_dir(self, asset_hash: str) -> Path:
        """The record and the analysis of one job. Asking for it counts as a use."""
        return self._used_folder(f"assets/{asset_hash}")

    @property
    def files_dir(self) -> Path:
        return self._folder("files")

    @property
    def assets_dir(self) -> Path:
        return self._folder("assets")

    @property
    def pieces_dir(self) -> Path:
        return self._folder("pieces")

    @property
    def answers_dir(self) -> Path:
        return self._folder("answers")

    @property
    def runs_dir(self) -> Path:
        return self._folder("runs")

    @property
    def edits_dir(self) -> Path:
        return self._folder("edits")

    @property
    def generated_dir(self) -> Path:
        return self._folder("generated")

    @property
    def conversations_dir(self) -> Path:
        return self._folder("conversations")

    @property
    def uploads_dir(self) -> Path:
        return self._folder("uploads")

    @property
    def montages_dir(self) -> Path:
        return self._folder("montages")

    def content_hash(self, path: Path) -> str:
        """The hash of every byte of a file, which is read only if it is new or has been touched since."""
        path = path.absolute()
        try:
            status = path.stat()
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}.") from error
        # The change time catches a rewrite that keeps the size and puts the modification time back.
        state = (str(path), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        by_state = self._known_file(xxhash.xxh3_128_hexdigest(ascii(state).encode()))
        with suppress(InputError):
            return KnownFile.load(by_state).hash
        known = KnownFile(path=str(path), hash=_hash_of_bytes(path))
        known.save(self._known_file(known.hash))
        known.save(by_state)
        return known.hash

    def locate(self, content_hash: str, last_path: Path) -> Path:
        """Where this content is now: at its last path, or wherever it has been given since."""
        if self._holds(last_path, content_hash):
            return last_path
        with suppress(InputError):
            given_since = Path(KnownFile.load(self._known_file(content_hash)).path)
            if self._holds(given_since, content_hash):
                return given_since
        if last_path.exists():
            raise InputError(f"{last_path}: changed since it was analysed; give it again to analyse it anew.")
        raise InputError(f"{last_path}: no longer there; if it has moved, give it again from its new place.")

    def _holds(self, path: Path, content_hash: str) -> bool:
        return path.is_file() and self.content_hash(path) == content_hash

    def _known_file(self, name: str) -> Path:
        return self.home / "hashes" / f"{name}.json"

    def locked(self, name: str) -> AbstractContextManager[None]:
        return stop.holding(self._folder("locks") / f"{name}.lock")


def _hash_of_bytes(path: Path) -> str:
    digest = xxhash.xxh3_128()
    try:
        with path.open("rb", buffering=0) as file:
            while block := file.read(HASH_BLOCK_BYTES):
                stop.raise_if_stopped()
                digest.update(block)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    return digest.hexdigest()
