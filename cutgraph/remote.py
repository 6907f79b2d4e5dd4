"""What every client of a remote model needs: a wait that can be stopped, and messages that give no key away."""

import math
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait
from contextvars import copy_context
from typing import TypeVar
from urllib.parse import urlsplit

from pydantic import SecretStr

from cutgraph import stop
from cutgraph.errors import ModelError

Result = TypeVar("Result")

OPENAI_URL = "https://api.openai.com/v1"
"""Where a model that is named without an address is looked for."""
SHORTEST_KEY = 6
"""Anything shorter is a placeholder such as "none", and blanking it would damage ordinary words."""
MAX_QUOTED_CHARACTERS = 300


def stoppable(request: Callable[[], Result], timeout_s: float = math.inf) -> Result:
    """Wait for a blocking request, but leave it behind, on a thread that delays no exit, if the run is stopped."""
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(request())
        except BaseException as error:
            outcome.set_exception(error)

    stop.raise_if_stopped()
    deadline_s = time.monotonic() + timeout_s
    threading.Thread(target=copy_context().run, args=(run,), daemon=True).start()
    while not wait([outcome], timeout=0.1).done:
        stop.raise_if_stopped()
        if time.monotonic() > deadline_s:
            raise TimeoutError("The request timed out.")
    return outcome.result()


def without_keys(text: str, keys: Iterable[str]) -> str:
    for key in keys:
        if len(key) >= SHORTEST_KEY:
            text = text.replace(key, "[key]")
    return text


def quoted(server_text: str, keys: Iterable[str]) -> str:
    """A server's own words as one short, printable line."""
    printable = "".join(letter if letter.isprintable() else " " for letter in without_keys(server_text, keys))
    return " ".join(printable.split())[:MAX_QUOTED_CHARACTERS].rstrip(".")


def header_key(key: SecretStr | None) -> str:
    """The key as it goes in a header. Checked here, because the HTTP library's complaint would quote it."""
    text = key.get_secret_value().strip() if key else ""
    if not (text.isascii() and text.isprintable()):
        raise ModelError("The API key holds a character that no key has; copy it again.")
    return text


def checked_address(base_url: str) -> str:
    """An http(s) address without its closing slash. One that could hold a secret is refused and not quoted."""
    address = base_url.strip().rstrip("/")
    if any(mark in address for mark in "@?#"):
        raise ModelError("A server's address may hold no user name, password or query; give the key as the API key.")
    try:
        parts = urlsplit(address)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and address.isprintable()
    except ValueError:
        usable = False
    if not usable:
        raise ModelError(f"{address!r} is not a server's address, which looks like https://HOST/PATH.")
    return address
