"""The Chroma index of an asset's vectors. The stored vectors are the truth, and this is always rebuilt from them.

Embedded Chroma is not safe to share between processes, so each process fills its own, in memory: nothing of it is on
disk to go stale or be corrupted. A Chroma server keeps its collection, which is filled again if rows are missing.
"""

import threading
import uuid
import weakref
from collections.abc import Callable, Collection
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import xxhash

from cutgraph import stop
from cutgraph.errors import CutgraphError
from cutgraph.remote import Result, stoppable

if TYPE_CHECKING:
    import chromadb

ROWS_IN_A_BATCH = 1000
SERVER_TIMEOUT_S = 60
WIDEST_SEARCH = 20_000
"""Texts lie far from all pictures, which misleads a narrow graph search. Up to this many rows, all are visited."""

_opening = threading.Lock()  # Chroma's clients share state that is not safe to set up from two threads


class SceneIndex:
    """Shots that share a vector share a row, since many equal points break up Chroma's search graph."""

    def __init__(self, vectors: np.ndarray, server_url: str | None) -> None:
        self._vectors = vectors
        self._server_url = server_url
        self._collection: chromadb.Collection | None = None
        first_with: dict[int, int] = {}
        digests = (xxhash.xxh3_64_intdigest(vector.tobytes()) for vector in vectors)
        self._row_of_shot = np.array([first_with.setdefault(digest, shot) for shot, digest in enumerate(digests)])
        self._rows = np.unique(self._row_of_shot)

    def nearest(self, vector: np.ndarray, limit: int, among: Collection[int] | None) -> list[tuple[int, float]]:
        """(shot id, cosine), best first; equal scores are in shot order."""
        shots = np.arange(len(self._vectors)) if among is None else np.unique(np.fromiter(among, dtype=int))
        if limit < 1 or not len(shots):
            return []
        rows = np.unique(self._row_of_shot[shots])
        query = np.asarray(vector, dtype=np.float32)
        ids = None if len(rows) == len(self._rows) else [str(row) for row in rows]
        found = self._ask(
            partial(self.filled().query, query[None], ids=ids, n_results=min(limit, len(rows)), include=[])
        )
        shots = shots[np.isin(self._row_of_shot[shots], [int(row) for row in found["ids"][0]])]
        scores = (self._vectors[shots] * query).sum(axis=1)  # row by row, so that equal vectors score equally
        return [(int(shots[best]), float(scores[best])) for best in np.argsort(-scores, kind="stable")[:limit]]

    def filled(self) -> "chromadb.Collection":
        with _opening:
            if self._collection is None:
                collection = self._ask(self._open)
                if self._ask(collection.count) < len(self._rows):
                    for first in range(0, len(self._rows), ROWS_IN_A_BATCH):
                        stop.raise_if_stopped()
                        rows = self._rows[first : first + ROWS_IN_A_BATCH]
                        self._ask(partial(collection.upsert, [str(row) for row in rows], self._vectors[rows]))
                self._collection = collection
            return self._collection

    def _open(self) -> "chromadb.Collection":
        import chromadb

        quiet = chromadb.Settings(anonymized_telemetry=False, _env_file=None)
        if self._server_url:
            client = chromadb.HttpClient(self._server_url, settings=quiet)
            name = f"cutgraph-{xxhash.xxh3_128_hexdigest(self._vectors.data)}"
        else:
            client = chromadb.EphemeralClient(quiet)
            name = f"cutgraph-{uuid.uuid4().hex}"
            weakref.finalize(self, client.delete_collection, name).atexit = False
        breadth = min(max(len(self._rows), 100), WIDEST_SEARCH)
        return client.get_or_create_collection(
            name,
            embedding_function=None,
            # One thread builds the same graph every time.
            configuration={"hnsw": {"space": "ip", "ef_construction": 48, "ef_search": breadth, "num_threads": 1}},
        )

    def _ask(self, call: Callable[[], Result]) -> Result:
        if not self._server_url:
            return call()
        try:
            return stoppable(call, SERVER_TIMEOUT_S)  # Chroma's client would wait for ever
        except CutgraphError:
            raise
        except Exception as error:  # Chroma's client raises ValueError, httpx's errors and plain Exception
            self._collection = None
            cause = " ".join(str(error).split())[:200]
            raise CutgraphError(f"{self._server_url}: the Chroma server cannot be used: {cause}") from error
