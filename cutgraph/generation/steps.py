"""The three steps of a task: submit, wait and fetch. Each saves the task and returns it."""

import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import NoReturn

from cutgraph import stop
from cutgraph.errors import CutgraphError, ModelError, StoppedError
from cutgraph.events import OnProgress
from cutgraph.generation.download import download
from cutgraph.generation.options import GenerationOptions
from cutgraph.generation.request import Order
from cutgraph.generation.service import GenerationError, NoAnswer, NotAccepted, Report, Service
from cutgraph.generation.tasks import Task, TaskFolder
from cutgraph.remote import stoppable

CREATE_TRIES = 4
DOWNLOAD_TRIES = 3
REFUSED_POLLS = 3
TYPICAL_WAIT_S = 90
IN_DOUBT = "The request may have been accepted, so it was not sent again: check the service's console before you retry."


@dataclass(frozen=True)
class Steps:
    tasks: TaskFolder
    options: GenerationOptions

    def submit(self, task: Task, order: Order, service: Service) -> Task:
        """A create is sent again only when it certainly was not accepted."""
        for tries in range(1, CREATE_TRIES):
            with suppress(NotAccepted):
                return stoppable(partial(self._create, task, order, service))
            stop.pause(self.options.poll_interval_s * tries)
        return stoppable(partial(self._create, task, order, service))

    def wait(self, task: Task, service: Service, on_progress: OnProgress) -> Task:
        try:
            report = self._final_report(task, service, on_progress)
        except (StoppedError, KeyboardInterrupt):
            self.cancel(task, service)
            raise
        if report.state == "failed":
            self.fail(task, f"{task.model} made no clip: {report.reason}.")
        finished_at = datetime.fromtimestamp(report.finished_at_s, UTC) if report.finished_at_s else None
        return self.tasks.save(task, state="linked", url=report.url, finished_at=finished_at)

    def fetch(self, task: Task) -> Task:
        """A download that keeps failing is no error: the clip is paid for, and its link still serves."""
        fetch_once = partial(download, task.url, self.tasks.video_path(task.id), self.options.request_timeout_s)
        for tries in range(DOWNLOAD_TRIES):
            stop.pause(min(self.options.poll_interval_s, tries))
            try:
                stoppable(fetch_once)
                return self.tasks.save(task, state="downloaded", problem=None)
            except GenerationError as error:
                problem = str(error)
        if task.has_expired:
            self.fail(task, f"The link to clip {task.id} expired at {task.expires_at:%Y-%m-%d %H:%M} UTC.")
        return self.tasks.save(task, state="linked", problem=problem)

    def cancel(self, task: Task, service: Service) -> bool:
        """A task that has started runs on and is billed, so it stays on record to be resumed."""
        try:
            service.cancel(task.service_id)
        except CutgraphError:
            return False
        self.tasks.forget(task)
        return True

    def fail(self, task: Task, problem: str) -> NoReturn:
        self.tasks.save(task, state="failed", problem=problem)
        raise GenerationError(problem)

    def _create(self, task: Task, order: Order, service: Service) -> Task:
        """Saves on the requesting thread, so that the id is kept even if the caller has stopped waiting."""
        self.tasks.save(task)
        try:
            return self.tasks.save(task, state="working", service_id=service.create(order))
        except NoAnswer as error:
            self.fail(task, f"{error} {IN_DOUBT}")
        except CutgraphError:
            self.tasks.forget(task)
            raise

    def _final_report(self, task: Task, service: Service, on_progress: OnProgress) -> Report:
        started_s = time.monotonic()
        refusals = 0
        while True:
            try:
                report = stoppable(partial(service.poll, task.service_id))
                if report.state in ("succeeded", "failed"):
                    return report
                refusals, last_word = 0, f"It was {report.state}."
            except GenerationError as error:
                last_word = str(error)
            except ModelError as error:
                refusals, last_word = refusals + 1, str(error)
                if refusals == REFUSED_POLLS and task.has_expired:
                    return Report("failed", reason="the service has forgotten it")
                if refusals == REFUSED_POLLS:
                    raise
            waited_s = time.monotonic() - started_s
            if waited_s >= self.options.timeout_s:
                raise GenerationError(
                    f"Clip {task.id} was not ready after {self.options.timeout_s:g} s. {last_word} "
                    "Ask again to go on waiting for the same task."
                )
            # Neither service reports progress, so this only creeps towards the end.
            on_progress(0.95 * waited_s / (waited_s + TYPICAL_WAIT_S))
            stop.pause(min(self.options.poll_interval_s, self.options.timeout_s - waited_s))
