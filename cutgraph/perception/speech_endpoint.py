"""Speech recognition on a server with OpenAI's `/audio/transcriptions`."""

import io
import re
import wave
from contextlib import suppress
from functools import partial
from itertools import pairwise

import httpx
import numpy as np
from pydantic import AliasChoices, BaseModel, Field, ValidationError

from cutgraph.errors import ModelError
from cutgraph.perception.speech_sentences import HeardWord
from cutgraph.perception.speech_voice import MARGIN_S, RATE_HZ, Block
from cutgraph.remote import OPENAI_URL, checked_address, header_key, quoted, stoppable
from cutgraph.settings import Endpoint
from cutgraph.stop import pause

_WAITS_BEFORE_TRIES_S = (0, 0.5, 2)
_WORD = re.compile(r"\s*(?:[぀-鿿][^\w\s]*|[^\s぀-鿿]+)")


class _Span(BaseModel, allow_inf_nan=False):
    start: float
    end: float
    text: str = Field(validation_alias=AliasChoices("text", "word"))


class _Reply(BaseModel):
    text: str
    segments: list[_Span] | None = None
    words: list[_Span] | None = None


class _TimesRefusedError(ModelError):
    """The model gives plain text only, or else the request is wrong in some other way."""


class Transcriber:
    def __init__(self, endpoint: Endpoint, timeout_s: float) -> None:
        self._model = endpoint.model or ""
        self._address = checked_address(endpoint.base_url or OPENAI_URL)
        self._key = header_key(endpoint.api_key)
        self._timeout_s = timeout_s
        self._gives_times = True

    def recognise(self, block: Block) -> list[HeardWord]:
        """The block's words on the file's clock."""
        if self._gives_times:
            with suppress(_TimesRefusedError):
                reply = self._ask(block.samples, timed=True)
                if reply.segments or reply.words or not reply.text.strip():
                    return _timed_words(reply, block)
            self._gives_times = False
        # Asked for one utterance at a time, even plain text has its times.
        words = []
        for voiced, heard in zip(block.voiced, block.voiced_with_margins(), strict=True):
            words += _spread(self._ask(block.between(*heard), timed=False).text, *voiced)
        return words

    def _ask(self, samples: np.ndarray, *, timed: bool) -> _Reply:
        fields = {"model": self._model, "response_format": "verbose_json" if timed else "json"}
        request = partial(
            httpx.post,
            f"{self._address}/audio/transcriptions",
            headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
            data=fields | ({"timestamp_granularities[]": ["word", "segment"]} if timed else {}),
            files={"file": ("speech.wav", _wav_bytes(samples), "audio/wav")},
            timeout=self._timeout_s,
        )
        server = f"The transcription server at {self._address}"
        for wait_s in _WAITS_BEFORE_TRIES_S:
            pause(wait_s)
            try:
                response = stoppable(request)
            except httpx.HTTPError as error:
                problem = f"cannot be reached ({type(error).__name__})"
                continue
            if response.is_success:
                try:
                    return _Reply.model_validate_json(response.content)
                except ValidationError as error:
                    raise ModelError(f"{server} gave a reply that is not a transcript.") from error
            problem = f"answered {response.status_code}: {quoted(response.text, [self._key])}"
            if response.status_code in (400, 422):
                raise _TimesRefusedError(f"{server} {problem}.")
            if not response.is_server_error and response.status_code not in (408, 429):
                break
        raise ModelError(f"{server} {problem}.")


def _timed_words(reply: _Reply, block: Block) -> list[HeardWord]:
    """Segments have the punctuation and words have the times. Segments where no voice is heard are invented."""
    timed = reply.words or []
    words = []
    for segment in reply.segments or [
        _Span(start=timed[0].start, end=timed[-1].end, text=reply.text) for _ in timed[:1]
    ]:
        start_s, end_s = block.start_s + max(0, segment.start), min(block.end_s, block.start_s + segment.end)
        voiced = [(first_s, last_s) for first_s, last_s in block.voiced if first_s < end_s and start_s < last_s]
        if not voiced:
            continue
        spread = _spread(segment.text, max(start_s, voiced[0][0] - MARGIN_S), min(end_s, voiced[-1][1] + MARGIN_S))
        inside = [word for word in timed if segment.start <= (word.start + word.end) / 2 <= segment.end]
        if len(inside) == len(spread):
            pairs = zip(spread, inside, strict=True)
            spread = [HeardWord(block.start_s + at.start, block.start_s + at.end, word.text) for word, at in pairs]
        words += spread
    return words


def _spread(text: str, start_s: float, end_s: float) -> list[HeardWord]:
    """Share a range among words by their lengths."""
    spaced = text.strip() if re.match(r"\s*[぀-鿿]", text) else f" {text.strip()}"
    texts = _WORD.findall(spaced)
    edges = np.cumsum([0, *map(len, texts)]) / len(spaced) * (end_s - start_s) + start_s
    return [HeardWord(first, last, word) for word, (first, last) in zip(texts, pairwise(edges.tolist()), strict=True)]


def _wav_bytes(samples: np.ndarray) -> bytes:
    encoded = io.BytesIO()
    with wave.open(encoded, "wb") as file:
        file.setparams((1, 2, RATE_HZ, 0, "NONE", ""))
        file.writeframes((samples.clip(-1, 1) * 32767).astype("<i2").tobytes())
    return encoded.getvalue()
