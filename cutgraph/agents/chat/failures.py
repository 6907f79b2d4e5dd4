"""Telling from a failed request what to do next. Servers agree on little but the status, so their words are read."""

import re
from enum import Enum, auto


class Failure(Enum):
    WRONG_KEY = auto()
    WRONG_NAME = auto()
    """Of the model, or of the path on the server."""
    UNREACHABLE = auto()
    NO_IMAGES = auto()
    NO_JSON_SCHEMA = auto()
    REFUSED = auto()
    """This request will never be served, though others may."""
    TIMED_OUT = auto()
    BUSY = auto()


ABOUT_CONTENT = re.compile(
    r"context.(length|window|size)|too (long|large|many|big|small)|exceed|at most [1-9]"
    r"|moderat|flagged|inappropriate|safety|content.(filter|policy)"
)
ABOUT_IMAGES = re.compile(r"image|multi.?modal|mmproj|support vision|vision (is|input)|content.{0,30}\bstring")
ABOUT_SCHEMA = re.compile(r"response.format|json.schema|grammar|structured.output")
ABOUT_TOOLS = re.compile(r"\btools?\b|tool.choice|function.call")
ABOUT_KEY = re.compile(r"api.?key")
WEB_PAGE = re.compile(r"<(!doctype )?html", re.IGNORECASE)
UNKNOWN_MODEL = re.compile(r"model\b.{0,100}not.(found|exist)|(invalid|unknown|no such|not a valid).model|model_not_f")


def diagnose(error: BaseException, *, sent_images: bool, sent_schema: bool) -> Failure:
    status = getattr(error, "status_code", None)
    if not isinstance(status, int):
        return _diagnose_transport(error)
    words = str(error).lower()
    if status == 401:
        return Failure.WRONG_KEY
    if status in (408, 409, 429) or status > 501:
        return Failure.BUSY
    if status in (402, 413) or (status < 500 and ABOUT_CONTENT.search(words)):
        return Failure.REFUSED
    if status == 403 or (status == 400 and ABOUT_KEY.search(words)):
        return Failure.WRONG_KEY
    if status < 500 and UNKNOWN_MODEL.search(words):
        return Failure.WRONG_NAME
    if sent_schema and ABOUT_SCHEMA.search(words):
        return Failure.NO_JSON_SCHEMA
    if sent_images and ABOUT_IMAGES.search(words):
        return Failure.NO_IMAGES
    if ABOUT_TOOLS.search(words) and status < 500:
        return Failure.REFUSED
    if status in (404, 405) or status < 400:
        return Failure.WRONG_NAME
    if status >= 500:
        return Failure.BUSY
    return Failure.NO_JSON_SCHEMA if sent_schema else Failure.REFUSED


def retry_after_s(error: BaseException) -> float | None:
    seconds = getattr(getattr(error, "response", None), "headers", {}).get("retry-after", "")
    return float(seconds) if seconds.isdecimal() else None


def _diagnose_transport(error: BaseException) -> Failure:
    # By name, because each provider's SDK wraps the errors of its own HTTP library.
    kind = type(error).__name__
    if kind in ("ConnectError", "ConnectTimeout"):
        return Failure.UNREACHABLE
    if error.__cause__ and (deeper := _diagnose_transport(error.__cause__)) is not Failure.BUSY:
        return deeper
    if "Timeout" in kind:
        return Failure.TIMED_OUT
    if isinstance(error, NotImplementedError):
        return Failure.REFUSED
    return Failure.WRONG_NAME if WEB_PAGE.search(str(error)) else Failure.BUSY
