"""Spoken lines from subtitle files and from a video's own text track."""

import html
import re
from contextlib import suppress
from pathlib import Path

import av
from av.stream import Disposition
from pydantic import BaseModel, Field

from cutgraph.errors import InputError
from cutgraph.media.container import first_bytes, is_photo, local_file, open_container, read_packets, video_stream
from cutgraph.media.limits import MAX_SUBTITLE_BYTES, MAX_SUBTITLE_LINE_CHARS
from cutgraph.media.packets import VideoTrack

SUBTITLE_SUFFIXES = (".srt", ".vtt", ".ass", ".ssa")

_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "gb18030", "big5", "cp932", "cp1252", "cp1251"]
_VOICE = re.compile(r"<v(?:\.[\w.-]+)?\s+([^<>]+)>")
_VTT_CUE = re.compile(r"^\d[\d:.,]+ *-->.*(?:\n.+)*", re.MULTILINE)
_MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>|<\d[\d:.]+>|\{\\[^{}]*\}")
_SOUND_NOTE = re.compile(r"\[[^\[\]]*\]|\([^()]*\)|（[^（）]*）|【[^【】]*】|[♪♫]")
_SPEAKER = re.compile(
    r"(?:\[(?P<bracketed>[A-Z][\w.' -]{0,24})\]:?\s+(?=\w)"
    r"|(?P<latin>[^\W\d_][\w.'-]*(?: [\w.'#-]+){0,2})(?: \([^()]*\))?:\s+"
    r"|(?P<chinese>[一-鿿·]{1,5})[：:]\s*)"
)


class Word(BaseModel):
    start_s: float
    end_s: float
    text: str


class Line(BaseModel):
    """One subtitle or spoken sentence. Only recognised speech has `words`."""

    start_s: float
    end_s: float
    text: str
    speaker: str | None = None
    words: list[Word] = Field(default_factory=list)
    confidence: float = 1.0


def read_subtitles(path: Path) -> list[Line]:
    """Lines in time order, without markup or notes about sounds."""
    import pysubs2

    file = local_file(Path(path))
    if file.stat().st_size > MAX_SUBTITLE_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_SUBTITLE_BYTES >> 20} MB for subtitles.")
    rows = _decoded(first_bytes(file, MAX_SUBTITLE_BYTES)).splitlines()
    if any(len(row) > MAX_SUBTITLE_LINE_CHARS for row in rows):
        raise InputError(f"{path}: has a line longer than the limit of {MAX_SUBTITLE_LINE_CHARS} characters.")
    text = "\n".join(row.strip() for row in rows).lstrip("\ufeff\n")
    if text.startswith("WEBVTT"):  # pysubs2 would add notes and cue names to the text of the cue before
        text = "\n\n".join(["WEBVTT", *_VTT_CUE.findall(text)])
    try:
        events = pysubs2.SSAFile.from_string(text, keep_unknown_html_tags=True)
    except (pysubs2.Pysubs2Error, ValueError, LookupError) as error:
        raise InputError(f"{path}: not SRT, WebVTT or ASS subtitles.") from error
    spoken = [event for event in events if not event.is_comment and not event.is_drawing]
    return _in_order([_line(event.start / 1000, event.end / 1000, event.plaintext, event.name) for event in spoken])


def sidecar_subtitles(video: Path) -> Path | None:
    """NAME.srt beside NAME.mp4, or else one with a language, such as NAME.en.srt."""
    suffixes = "|".join(map(re.escape, SUBTITLE_SUFFIXES))
    names = f"{re.escape(video.stem)}({re.escape(video.suffix)})?"
    pattern = re.compile(rf"{names}(\.[a-z]{{2,3}}([-_]\w+)?(\.(sdh|cc))?)?({suffixes})", re.IGNORECASE)
    beside = [file for file in video.parent.iterdir() if pattern.fullmatch(file.name) and file.is_file()]
    return min(beside, key=lambda file: (len(file.stem), file.name), default=None)


def embedded_subtitles(video: Path) -> list[Line] | None:
    """The lines of the default text track. None if there is none: bitmap subtitles hold no text."""
    if is_photo(local_file(video)):
        return None
    with open_container(video) as container:
        tracks = [track for track in container.streams.subtitles if track.codec_context and track.codec.text_sub]
        if not tracks:
            return None
        # A forced track translates only signs and foreign phrases.
        chosen = min(
            tracks, key=lambda one: (Disposition.forced in one.disposition, Disposition.default not in one.disposition)
        )
        track_index = chosen.index
        picture = video_stream(container)
        clock = VideoTrack(video, container, picture) if picture else None
        origin_s = clock.origin * clock.tick_s if clock else 0.0
    with open_container(video) as container:
        lines = []
        for packet in read_packets(container.streams[track_index]):
            start_s = float((packet.pts or 0) * packet.time_base) - origin_s
            end_s = start_s + float((packet.duration or 0) * packet.time_base)
            with suppress(av.FFmpegError):  # a damaged cue costs only itself
                lines += [_embedded_line(start_s, end_s, cue.ass) for cue in packet.decode()]
    return _in_order(lines)


def _decoded(file_bytes: bytes) -> str:
    """UTF-8 is not left to the detector, which can take a few accents in it for Japanese."""
    import charset_normalizer

    try:
        return file_bytes.decode()
    except UnicodeDecodeError:
        return str(charset_normalizer.from_bytes(file_bytes, cp_isolation=_ENCODINGS).best() or "")


def _embedded_line(start_s: float, end_s: float, dialogue: bytes) -> Line:
    """FFmpeg decodes every text format to the fields of an ASS event."""
    import pysubs2

    _, _, _, name, *_, text = dialogue.decode(errors="replace").split(",", 8)
    event = pysubs2.SSAEvent(text=text[:MAX_SUBTITLE_LINE_CHARS])
    return _line(start_s, end_s, "" if event.is_drawing else event.plaintext, name)


def _line(start_s: float, end_s: float, marked_up: str, speaker: str) -> Line:
    if voice := _VOICE.search(marked_up):
        speaker = voice[1]
    rows = html.unescape(_MARKUP.sub("", marked_up)).splitlines()
    text = " ".join(" ".join(re.sub(r"^\s*(?:[-–]|>>)\s*(?!\d)", "", row) for row in rows).split())
    if label := _SPEAKER.match(text):
        name = label["bracketed"] or label["latin"] or label["chinese"]
        if label["chinese"] or name.isupper() or name.istitle():
            speaker, text = speaker or name, text[label.end() :]
    text = " ".join(_SOUND_NOTE.sub("", text).split())
    return Line(start_s=max(0.0, start_s), end_s=end_s, text=text, speaker=speaker.strip() or None)


def _in_order(lines: list[Line]) -> list[Line]:
    return sorted((line for line in lines if line.text and line.end_s > line.start_s), key=lambda line: line.start_s)
