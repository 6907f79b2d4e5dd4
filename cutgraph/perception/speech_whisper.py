"""Local speech recognition: Whisper on CTranslate2, given only the voiced stretches, packed 30 seconds at a time."""

import re
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from itertools import compress
from pathlib import Path
from statistics import mode
from typing import Any

import ctranslate2
import numpy as np
from faster_whisper import WhisperModel
from faster_whisper.audio import pad_or_trim
from faster_whisper.tokenizer import Tokenizer
from faster_whisper.transcribe import get_compression_ratio, get_suppressed_tokens

from cutgraph.perception.model_files import compiled_folder, model_folder
from cutgraph.perception.speech_sentences import HeardWord
from cutgraph.perception.speech_voice import RATE_HZ, Block, Range
from cutgraph.perception.whisper_compile import SOURCE_FILES, compile_whisper
from cutgraph.remote import Result, stoppable
from cutgraph.settings import usable_cores
from cutgraph.stop import WorkerPool

_WINDOW_S = 30
_BATCH_WINDOWS = min(8, max(2, usable_cores()))  # keeps each call to a second or two
_ANY_LANGUAGE, _SURE_OF_LANGUAGE = 0.3, 0.9
_BEAM_SIZE = 5
_LOOPING_COMPRESSION = 2.4
_LONGEST_WORD_S = 1.0
_OPENING_MARKS = ("¿", "¡", '"', "“", "(", "「")
_loading = threading.Lock()
_worker = WorkerPool(1)


def _in_background(call: Callable[[], Result]) -> Result:
    """A stop returns at once. The process still waits for the call before it exits, or CTranslate2 would crash."""
    return stoppable(_worker.submit(call).result)


def whisper_model(name: str, models_dir: Path | None) -> WhisperModel:
    with _loading:
        return _load(name, models_dir)


@cache
def _load(name: str, models_dir: Path | None) -> WhisperModel:
    def build(folder: Path) -> None:
        source = model_folder(name, SOURCE_FILES, models_dir)
        stoppable(lambda: compile_whisper(source, folder))

    folder = str(compiled_folder(f"{Path(name).name}-int8-v1", build))
    if ctranslate2.get_cuda_device_count():
        with suppress(RuntimeError, ValueError):  # a GPU whose libraries are missing fails on first use
            model = WhisperModel(folder, device="cuda", compute_type="auto")
            model.encode(_features(model, np.zeros(RATE_HZ, np.float32)))
            return model
    return WhisperModel(folder, device="cpu", compute_type="int8", cpu_threads=usable_cores())


def recognise(model: WhisperModel, block: Block) -> Iterator[list[HeardWord]]:
    """The block's words on the file's clock, a batch at a time."""
    windows = _pack(block.voiced_with_margins())
    for first in range(0, len(windows), _BATCH_WINDOWS):
        batch = windows[first : first + _BATCH_WINDOWS]
        sounds = [np.concatenate([block.between(*part) for part in window]) for window in batch]
        heard = zip(_listen(model, sounds), batch, strict=True)
        yield [word for words, window in heard for word in _on_file_clock(words, window)]


def _pack(ranges: list[Range]) -> list[list[Range]]:
    """A window costs the same however little is in it, so fill each."""
    windows: list[list[Range]] = []
    for part in ranges:
        if windows and sum(end_s - start_s for start_s, end_s in [*windows[-1], part]) <= _WINDOW_S:
            windows[-1].append(part)
        else:
            windows.append([part])
    return windows


def _features(model: WhisperModel, sound: np.ndarray) -> np.ndarray:
    return model.feature_extractor(pad_or_trim(sound, _WINDOW_S * RATE_HZ))[..., :-1]


def _listen(model: WhisperModel, sounds: list[np.ndarray]) -> list[list[HeardWord]]:
    """Each sound's words, on its own clock. One pass of the encoder serves language, text and word times."""
    encoded = _in_background(lambda: model.encode(np.stack([_features(model, sound) for sound in sounds])))
    languages = _languages([ranked[0] for ranked in model.model.detect_language(encoded)])
    spoken = [language for language in languages if language]
    if not spoken:
        return [[] for _ in sounds]
    tokenizers = [
        Tokenizer(model.hf_tokenizer, multilingual=True, task="transcribe", language=language or spoken[0])
        for language in languages
    ]
    main = tokenizers[languages.index(mode(spoken))]

    def generate(**options: Any) -> list[list[int]]:
        results = _in_background(
            lambda: model.model.generate(
                encoded,
                [model.get_prompt(tokenizer, [], without_timestamps=True) for tokenizer in tokenizers],
                beam_size=_BEAM_SIZE,
                suppress_tokens=get_suppressed_tokens(main, [-1]),
                return_scores=True,
                return_no_speech_prob=True,
                **options,
            )
        )
        return [
            one.sequences_ids[0] if language and not (one.no_speech_prob > 0.6 and one.scores[0] < -1) else []
            for one, language in zip(results, languages, strict=True)
        ]

    def loops(tokens: list[int]) -> bool:
        return get_compression_ratio(main.decode(tokens)) > _LOOPING_COMPRESSION

    texts = generate()
    if any(map(loops, texts)):
        again = generate(repetition_penalty=1.2, no_repeat_ngram_size=4)
        texts = [second if loops(first) else first for first, second in zip(texts, again, strict=True)]
    frame_counts = [len(sound) * model.frames_per_second // RATE_HZ for sound in sounds]
    aligned = _in_background(lambda: model.find_alignment(main, texts, encoded, frame_counts))
    return [_with_punctuation(pieces) for pieces in aligned]


def _languages(guesses: list[tuple[str, float]]) -> list[str | None]:
    """Each window's language, or None for a voice that speaks none: grunts, cries, a violin.

    Whisper takes such sounds for Nynorsk or for no language in particular. An unsure window follows the surest.
    """
    codes = [(token.strip("<|>"), probability) for token, probability in guesses]
    is_speech = [probability > (_SURE_OF_LANGUAGE if code == "nn" else _ANY_LANGUAGE) for code, probability in codes]
    surest, _ = max(compress(codes, is_speech), key=lambda guess: guess[1], default=(None, 0))
    return [
        (code if probability > _SURE_OF_LANGUAGE else surest) if speaks else None
        for (code, probability), speaks in zip(codes, is_speech, strict=True)
    ]


def _with_punctuation(pieces: list[dict[str, Any]]) -> list[HeardWord]:
    """Whisper times punctuation as if it were spoken. Join it to its word and drop its time."""
    words: list[HeardWord] = []
    opening = ""
    for piece in pieces:
        text = piece["word"]
        if re.search(r"\w", text):
            words.append(
                HeardWord(float(piece["start"]), float(piece["end"]), opening + text, float(piece["probability"]))
            )
            opening = ""
        elif not words or (text.startswith(" ") and text.strip().startswith(_OPENING_MARKS)):
            opening += text
        else:
            words[-1] = words[-1]._replace(text=words[-1].text + text)
    return words


def _on_file_clock(words: list[HeardWord], window: list[Range]) -> Iterator[HeardWord]:
    joins_s = np.cumsum([0, *(end_s - start_s for start_s, end_s in window)])
    for word in words:
        # A word's span swallows the pause before it, so its end says where it belongs.
        start_s = max(word.start_s, word.end_s - _LONGEST_WORD_S)
        part = min(len(window), int(np.searchsorted(joins_s, (start_s + 2 * word.end_s) / 3, side="right"))) - 1
        low_s, high_s = window[part]
        first_s, last_s = np.clip(np.array([start_s, word.end_s]) - joins_s[part] + low_s, low_s, high_s).tolist()
        yield word._replace(start_s=first_s, end_s=last_s)
