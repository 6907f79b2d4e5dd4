"""What is said in a file, and when: by local Whisper, or by a transcription endpoint if one is named."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from cutgraph.documents import Document
from cutgraph.errors import InputError
from cutgraph.events import OnProgress, ignore_progress
from cutgraph.media.probe import probe
from cutgraph.media.subtitles import Line
from cutgraph.perception.speech_sentences import HeardWord, sentences
from cutgraph.perception.speech_voice import Block, blocks_of_sound
from cutgraph.settings import Settings

QUICK_MODEL = "openai/whisper-base"
CAREFUL_MODEL = "openai/whisper-small"
_VERSION = 1


class Heard(Document):
    """How far a transcription has come."""

    until_s: float
    words: list[HeardWord]


def speech_key(settings: Settings) -> str:
    """Names everything that shapes a transcript, for caches. It is safe in a file name."""
    endpoint = settings.asr.filled_from(settings.main_endpoint)
    recogniser = f"{endpoint.model} at {endpoint.base_url}" if settings.asr.model else QUICK_MODEL
    return f"speech{_VERSION}-{sha256(recogniser.encode()).hexdigest()[:12]}"


def transcribe(
    path: Path,
    settings: Settings,
    *,
    start_s: float = 0,
    end_s: float | None = None,
    careful: bool = False,
    bookmark: Path | None = None,
    on_progress: OnProgress = ignore_progress,
) -> list[Line]:
    """Whole sentences with word times, on the file's clock. `careful` is several times slower and mishears less.

    Work is saved to `bookmark` every few minutes of sound, and goes on from what an earlier call left there.
    """
    start_s, end_s = max(0, start_s), _end_of_sound_s(path, end_s)
    recognise = _recogniser(settings, careful)
    so_far = Heard(until_s=start_s, words=[])
    if bookmark:
        with suppress(InputError):
            so_far = Heard.load(bookmark)
    words = so_far.words

    def reached(time_s: float) -> None:
        on_progress(min(1, round((time_s - start_s) / (end_s - start_s), 3)))

    for block in blocks_of_sound(path, so_far.until_s, end_s):
        for heard in recognise(block) if block.voiced else ():
            words += heard
            reached(max(block.start_s, words[-1].end_s if words else 0))
        if bookmark:
            Heard(until_s=block.end_s, words=words).save(bookmark)
        reached(block.end_s)
    return sentences(words)


def _end_of_sound_s(path: Path, asked_s: float | None) -> float:
    info = probe(path)
    return min(info.duration_s, info.duration_s if asked_s is None else asked_s) if info.has_audio else 0


def _recogniser(settings: Settings, careful: bool) -> Callable[[Block], Iterable[list[HeardWord]]]:
    if settings.asr.model:
        from cutgraph.perception.speech_endpoint import Transcriber

        transcriber = Transcriber(settings.asr.filled_from(settings.main_endpoint), settings.timeout_s)
        return lambda block: [transcriber.recognise(block)]

    def locally(block: Block) -> Iterable[list[HeardWord]]:
        """Whisper is fetched and loaded only once a voice has been heard."""
        from cutgraph.perception.speech_whisper import recognise, whisper_model

        model = whisper_model(CAREFUL_MODEL if careful else QUICK_MODEL, settings.models_dir)
        return recognise(model, block)

    return locally
