"""Timing whole processes, and keeping the timings in a file as they come."""

import json
import os
import platform
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from cutgraph.documents import Document
from cutgraph.settings import usable_cores

REPOSITORY = Path(__file__).resolve().parents[1]
PROGRAMS = Path(sys.executable).parent


class Timing(BaseModel):
    seconds: float
    peak_mb: float | None = None
    result: dict[str, Any] = Field(default_factory=dict, description="The JSON object that the process printed.")


def describe_hardware() -> str:
    details = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", details.read_text()) if details.exists() else None
    return f"{usable_cores()} cores of {named[1] if named else platform.machine()}, Python {platform.python_version()}"


class Timings(Document):
    hardware: str = Field(default_factory=describe_hardware)
    by_name: dict[str, Timing] = Field(default_factory=dict)

    def once(self, name: str, measure: Callable[[], Timing], path: Path) -> Timing:
        if name not in self.by_name:
            timing = measure()
            print(f"{name}: {timing.seconds:.2f} s", file=sys.stderr)
            self.by_name[name] = timing
            self.save(path)
        return self.by_name[name]


def local_environment(home: Path) -> dict[str, str]:
    """No remote model, no tracing and no version checks, whatever the shell has set."""
    kept = {name: value for name, value in os.environ.items() if not re.match("CUTGRAPH_(?!MODELS_DIR)", name)}
    quiet = {"LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGGRAPH_NO_VERSION_CHECK": "true", "LANGSMITH_TRACING": "false"}
    return kept | quiet | {"CUTGRAPH_HOME": str(home)}


def time_process(*command: object, home: Path) -> Timing:
    """From start to exit, with the largest resident memory of the process or of any child."""
    with tempfile.TemporaryFile() as printed:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=printed, cwd=REPOSITORY, env=local_environment(home))
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        printed.seek(0)
        output = printed.read()
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args, output)
    peak_mb = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Timing(seconds=seconds, peak_mb=peak_mb, result=json.loads(output) if output.startswith(b"{") else {})


def median_timing(measure: Callable[[], Timing], runs: int = 5) -> Timing:
    return sorted((measure() for _ in range(runs)), key=lambda timing: timing.seconds)[runs // 2]
