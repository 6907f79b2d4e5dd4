"""How a command reports, stops and fails: bars and warnings on standard error, results on standard output."""

import json
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeElapsedColumn

from cutgraph.errors import CutgraphError, InputError
from cutgraph.events import Event, Phase, new_event, reporting
from cutgraph.stop import StopToken, watching

if TYPE_CHECKING:
    from cutgraph.settings import Settings

INTERRUPTED = 130
GRACE_S = 1.2


def printable(text: object) -> str:
    """File names and model output must not steer the terminal."""
    return "".join(character if character.isprintable() or character == "\t" else " " for character in str(text))


class Terminal:
    def __init__(self, options: dict[str, Any]) -> None:
        self.options = {name: value for name, value in options.items() if value is not None}
        self.as_json, self.stream = self.options.pop("as_json", False), self.options.pop("stream", False)
        self.stop = StopToken()
        self.errors = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
        columns = [
            TextColumn("{task.description:<12}"),
            BarColumn(),
            TimeElapsedColumn(),
            TextColumn("{task.fields[message]}", markup=False),
        ]
        self.bars = Progress(
            *columns, console=self.errors, disable=self.stream or not self.errors.is_terminal, redirect_stdout=False
        )
        self.has_reported_error = False
        self._held_end: Event | None = None
        self._bar_of: dict[str, TaskID] = {}

    @property
    def settings(self) -> "Settings":
        from pydantic import ValidationError

        from cutgraph.documents import first_problem
        from cutgraph.settings import Settings

        try:
            return Settings(**{name: value for name, value in self.options.items() if name in Settings.model_fields})
        except ValidationError as error:
            raise InputError(f"setting {first_problem(error)}.") from error
        except ValueError as error:
            raise InputError(f"{error}; lists and groups of settings are written as JSON.") from error

    def show(self, event: Event) -> None:
        self.has_reported_error |= event["type"] == "error"
        if self.stream:
            due = [self._held_end, None if event["type"] == "phase.end" else event]
            self._held_end = event if event["type"] == "phase.end" else None
            for line in filter(None, due):
                print(json.dumps(line), flush=True)
        elif event["type"] == "phase.end" and not self.errors.is_terminal:
            if not self.as_json:
                self.errors.print(f"{event['phase']}: {event['durationMs'] / 1000:.1f} s")
        elif event["type"].startswith("phase."):
            if event["phase"] not in self._bar_of:
                self._bar_of[event["phase"]] = self.bars.add_task(event["phase"], total=1, message="")
            done = event.get("pct", event["type"] == "phase.end")
            self.bars.update(self._bar_of[event["phase"]], completed=done, message=printable(event.get("message", "")))

    @contextmanager
    def phase(self, phase: Phase) -> Iterator[None]:
        """For work outside the graph."""
        start = new_event("phase.start", phase)
        self.show(start)
        with reporting(phase, self.show):
            yield
        end = new_event("phase.end", phase, output=None)
        if self.stream or self.errors.is_terminal:
            self.show(end | {"durationMs": end["ts"] - start["ts"]})

    def finish(self, result: dict[str, Any], *lines: object) -> None:
        """`lines` say the same to a person. A stream ends on the last phase's end, which carries the result."""
        self.bars.stop()
        if self.stream:
            last = self._held_end or new_event("phase.end", "deconstruct", durationMs=0, output=None)
            print(json.dumps(last | {"result": result}))
            return
        if self.as_json:
            print(json.dumps(result))
            return
        for warning in result.get("warnings") or []:
            self.errors.print(f"Warning: {printable(warning)}", style="yellow")
        for line in lines:
            print(printable(line))

    def fail(self, message: str) -> None:
        self.bars.stop()
        if self.stream and not self.has_reported_error:
            self.show(new_event("error", "deconstruct", error=message))
        elif self.as_json and not self.stream:
            print(json.dumps({"error": message}))
        self.errors.print(f"Error: {printable(message)}", style="red")


@contextmanager
def terminal(options: dict[str, Any]) -> Iterator[Terminal]:
    """Run a command's work with progress bars, Ctrl-C, and one line for any mistake."""
    session = Terminal(options)

    def leave_now() -> None:
        session.fail("Stopped.")
        sys.stdout.flush()
        os._exit(INTERRUPTED)

    def interrupt(signal_number: int, frame: object) -> None:
        session.stop.set()
        # Work inside a library cannot check the token. Every file is written whole or not at all, so leaving is safe.
        deadline = threading.Timer(GRACE_S, leave_now)
        deadline.daemon = True
        deadline.start()

    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGINT, interrupt)
    try:
        with watching(session.stop), session.bars:
            yield session
    except (CutgraphError, OSError) as error:
        session.fail(
            f"{error.filename}: {error.strerror}." if isinstance(error, OSError) and error.filename else str(error)
        )
        sys.exit(INTERRUPTED if session.stop.is_set() else 1)
