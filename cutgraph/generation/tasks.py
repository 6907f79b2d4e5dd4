"""The record of each paid task, written before and after every step so that a restart loses nothing."""

import re
from contextlib import AbstractContextManager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

from pydantic import Field

from cutgraph import stop
from cutgraph.documents import Document
from cutgraph.errors import InputError

LINK_LIFETIME = timedelta(hours=24)
CLIP_ID = re.compile(r"[A-Za-z0-9_-]{1,80}")


class Task(Document):
    id: str
    order_hash: str
    model: str
    prompt: str
    api_root: str
    created_at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    state: Literal["submitting", "working", "linked", "downloaded", "failed"] = "submitting"
    """A task found `submitting` may or may not have reached the service. A `linked` one awaits its download."""
    service_id: str = ""
    url: str = ""
    finished_at: datetime | None = None
    problem: str | None = None

    @property
    def expires_at(self) -> datetime:
        """Counted from the request where the service gives no time, which errs on the early side."""
        return ((self.finished_at or self.created_at) + LINK_LIFETIME).replace(microsecond=0)

    @property
    def has_expired(self) -> bool:
        return self.expires_at < datetime.now(UTC)

    @property
    def is_unfinished(self) -> bool:
        return self.state in ("submitting", "working") or (self.state == "linked" and not self.has_expired)


class TaskFolder:
    """Holds ID.task.json and ID.mp4 for each clip."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def video_path(self, clip_id: str) -> Path:
        return self._path(clip_id, "mp4")

    def find(self, clip_id: str) -> Task | None:
        path = self._path(clip_id, "task.json")
        return Task.load(path) if path.exists() else None

    def load(self, clip_id: str) -> Task:
        if task := self.find(clip_id):
            return task
        raise InputError(f"There is no generated clip {clip_id}.")

    def unfinished(self) -> list[Task]:
        tasks = []
        for path in self._folder.glob("*.task.json"):
            with suppress(InputError):  # a parallel request has just been refused, and its record forgotten
                tasks.append(Task.load(path))
        return sorted((task for task in tasks if task.is_unfinished), key=lambda task: task.created_at)

    def find_unfinished(self, order_hash: str) -> Task | None:
        return next((task for task in self.unfinished() if task.order_hash == order_hash), None)

    def save(self, task: Task, **changes: object) -> Task:
        task = task.model_copy(update=changes)
        task.save(self._path(task.id, "task.json"))
        return task

    def forget(self, task: Task) -> None:
        self._path(task.id, "task.json").unlink(missing_ok=True)

    def working_on(self, name: str) -> AbstractContextManager[None]:
        """Let one thread or process at a time through for each name."""
        self._folder.mkdir(parents=True, exist_ok=True)
        return stop.holding(self._path(name, "lock"))

    def _path(self, clip_id: str, ending: str) -> Path:
        if not CLIP_ID.fullmatch(clip_id):
            raise InputError(f"{clip_id!r} is not a clip's id, which has only letters, digits, - and _.")
        return self._folder / f"{clip_id}.{ending}"
