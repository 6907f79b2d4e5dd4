"""Long work in the background, for the servers: a queue of jobs that can be watched, answered and cancelled."""

import logging
import threading
import uuid
from collections import deque
from collections.abc import Callable
from typing import Any, Literal

from cutgraph.errors import CutgraphError, InputError, StoppedError
from cutgraph.events import Event, EventSink
from cutgraph.graph.runner import AskUser
from cutgraph.settings import Settings
from cutgraph.stop import StopToken, watching

Status = Literal["queued", "running", "waiting", "done", "failed", "cancelled"]
Work = Callable[[EventSink, StopToken, AskUser], dict[str, Any]]

CORES_FOR_A_JOB = 4
MAX_UNFINISHED_JOBS = 100
MAX_FINISHED_JOBS = 200

logger = logging.getLogger(__name__)


class _Turns:
    """A few places on the machine, given out in the order in which they were asked for."""

    def __init__(self, places: int) -> None:
        self.places = places
        self.line: deque[BackgroundJob] = deque()
        self.changed = threading.Condition()

    def join(self, job: "BackgroundJob") -> None:
        with self.changed:
            self.line.append(job)

    def wait(self, job: "BackgroundJob") -> None:
        with self.changed:
            self.changed.wait_for(lambda: job.stop.is_set() or self.line.index(job) < self.places)

    def leave(self, job: "BackgroundJob") -> None:
        with self.changed:
            if job in self.line:
                self.line.remove(job)
            self.changed.notify_all()


class BackgroundJob:
    """`events` only ever grows, so a watcher that comes late can replay it."""

    def __init__(self, job_id: str, label: str, turns: _Turns) -> None:
        self.id, self.label = job_id, label
        self.status: Status = "queued"
        self.events: list[Event] = []
        self.result: dict[str, Any] | None = None
        self.error: str | None = None
        self.question: dict[str, Any] | None = None
        self.stop = StopToken()
        self._answer: Any = None
        self._turns, self._changed = turns, turns.changed

    @property
    def is_finished(self) -> bool:
        return self.status in ("done", "failed", "cancelled")

    def wait(self, seen_events: int, timeout_s: float | None = None) -> list[Event]:
        """The events after the first `seen_events`. Blocks until there are some, the status changes or time is up."""
        with self._changed:
            status = self.status
            self._changed.wait_for(
                lambda: len(self.events) > seen_events or self.status != status or self.is_finished, timeout_s
            )
            return self.events[seen_events:]

    def wait_until_finished(self, timeout_s: float | None = None) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self.is_finished, timeout_s)

    def cancel(self) -> None:
        self.stop.set()
        self._set()

    def answer(self, value: Any) -> None:
        with self._changed:
            if self.status != "waiting":
                raise InputError(f"Job {self.id} is not waiting for an answer.")
            self._set(_answer=value, question=None, status="queued")

    def _carry_out(self, work: Work) -> None:
        try:
            self._take_turn()
            with watching(self.stop):
                self._set(result=work(self._record, self.stop, self._ask), status="done")
        except StoppedError:
            self._set(question=None, status="cancelled")
        except (CutgraphError, OSError) as error:
            self._set(error=str(error), status="failed")
        except Exception as error:
            logger.exception("Job %s failed.", self.id)
            self._set(error=f"An unexpected {type(error).__name__}; the server's log has the details.", status="failed")
        finally:
            self._turns.leave(self)

    def _take_turn(self) -> None:
        self._turns.wait(self)
        if self.stop.is_set():
            raise StoppedError("Stopped.")
        self._set(status="running")

    def _ask(self, question: dict[str, Any]) -> Any:
        """A job that waits for a person gives up its place meanwhile."""
        self._turns.leave(self)
        with self._changed:
            self._set(question=question, status="waiting")
            self._changed.wait_for(lambda: self.stop.is_set() or self.status != "waiting")
        self._turns.join(self)
        self._take_turn()
        return self._answer

    def _record(self, event: Event) -> None:
        with self._changed:
            self.events.append(event)
            self._changed.notify_all()

    def _set(self, **fields: Any) -> None:
        with self._changed:
            vars(self).update(fields)
            self._changed.notify_all()


class Jobs:
    """One edit keeps several cores busy, so few jobs run at once and the rest wait their turn."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._jobs: dict[str, BackgroundJob] = {}
        self._turns = _Turns(max(1, settings.concurrency // CORES_FOR_A_JOB))

    def start(self, work: Work, *, label: str, job_id: str | None = None, is_light: bool = False) -> BackgroundJob:
        """Work that `is_light`, such as waiting for a remote service, starts at once and holds up nothing."""
        turns = _Turns(1) if is_light else self._turns
        job = BackgroundJob(job_id or uuid.uuid4().hex[:12], label, turns)
        with self._turns.changed:
            finished = [other.id for other in self._jobs.values() if other.is_finished]
            if job.id in self._jobs and job.id not in finished:
                raise InputError(f"Job {job.id} is still under way.")
            if len(self._jobs) - len(finished) >= MAX_UNFINISHED_JOBS:
                raise InputError(f"{MAX_UNFINISHED_JOBS} jobs are already waiting; let some finish or cancel them.")
            for forgotten in [*finished[:-MAX_FINISHED_JOBS], job.id]:
                self._jobs.pop(forgotten, None)
            self._jobs[job.id] = job
            turns.join(job)
        threading.Thread(target=job._carry_out, args=[work], name=f"job-{job.id}", daemon=True).start()
        return job

    def get(self, job_id: str) -> BackgroundJob:
        if job := self._jobs.get(job_id):
            return job
        raise InputError(f"There is no job {job_id}.")

    def all(self) -> list[BackgroundJob]:
        """Oldest first."""
        with self._turns.changed:
            return list(self._jobs.values())

    def close(self, timeout_s: float = 2) -> None:
        """Cancel everything, and give running work a moment to leave its records in order."""
        for job in self.all():
            job.cancel()
        for job in self.all():
            job.wait_until_finished(timeout_s)
