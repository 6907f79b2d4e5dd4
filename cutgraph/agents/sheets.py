"""Showing many frames to a chat model in few calls."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from cutgraph.agents.job import Job
from cutgraph.media.sheets import contact_sheet, jpeg_bytes
from cutgraph.stop import WorkerPool

Item = TypeVar("Item")
Answer = TypeVar("Answer")


def sheet(tiles: Sequence[tuple[str | int, np.ndarray]], columns: int | None = None) -> bytes:
    """One JPEG of labelled frames."""
    images, labels = [image for _, image in tiles], [str(label) for label, _ in tiles]
    return jpeg_bytes(contact_sheet(images, labels, columns=columns))


def in_batches(
    job: Job, items: Sequence[Item], batch_size: int, ask: Callable[[Sequence[Item]], Sequence[Answer]]
) -> list[Answer]:
    """Ask about the items a batch at a time, side by side, and join the answers in order."""
    batches = [items[first : first + batch_size] for first in range(0, len(items), batch_size)]
    with WorkerPool(job.settings.concurrency) as pool:
        return [answer for answers in pool.map(ask, batches) for answer in answers]
