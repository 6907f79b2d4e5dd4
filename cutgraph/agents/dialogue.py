"""The spoken lines that an edit needs. Recognising speech is slow, so it is done a minute at a time."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from cutgraph.agents.job import Job
from cutgraph.events import OnProgress, ignore_progress
from cutgraph.media.subtitles import Line
from cutgraph.retrieval.assets import SourceFile
from cutgraph.retrieval.excerpts import load_excerpt
from cutgraph.retrieval.sound import Transcript, load_transcript

BLOCK_S = 60
CLIPPED_S = 0.3  # A line this near the edge of a block may have lost a word.


@dataclass(frozen=True)
class Spoken:
    file: SourceFile
    line: Line
    is_recognised: bool


def transcript_of(
    job: Job, file: SourceFile, *, recognise: bool, on_progress: OnProgress = ignore_progress
) -> Transcript:
    first_video = next((video for video in job.asset.videos if video.info.kind == "video"), None)
    given = Path(job.request.subtitles) if job.request.subtitles and file == first_video else None
    return load_transcript(job.store, file, job.settings, subtitles=given, recognise=recognise, on_progress=on_progress)


def subtitled_lines(job: Job) -> list[Spoken]:
    """Speech that happens to be in the store is left out, so that an edit does not depend on earlier ones."""
    transcripts = [(file, transcript_of(job, file, recognise=False)) for file in job.asset.videos]
    return [
        Spoken(file, line, is_recognised=False)
        for file, transcript in transcripts
        if transcript.origin == "subtitles"
        for line in transcript.lines
    ]


def lines_around(job: Job, shot_ids: Iterable[int], *, enough_lines: int, most_minutes: int) -> list[Spoken]:
    """All the subtitles, and the speech in the minutes that hold these shots, taken in the order given."""
    lines = subtitled_lines(job)
    subtitled = {spoken.file.path for spoken in lines}
    shots = [job.catalogue.shots[shot_id] for shot_id in shot_ids]
    blocks = dict.fromkeys(
        (shot.file.path, min(int(shot.sample_s // BLOCK_S), _last_block(shot.file)))
        for shot in shots
        if shot.file.info.has_audio and shot.file.path not in subtitled
    )
    heard: list[Spoken] = []
    listened_s = 0.0
    for path, block in blocks:
        if len(heard) >= enough_lines or listened_s >= most_minutes * 60:
            break
        file = job.catalogue.files[path]
        heard += [Spoken(file, line, is_recognised=True) for line in _recognise(job, file, block)]
        listened_s += min(BLOCK_S, file.info.duration_s)
    return sorted([*lines, *heard], key=lambda spoken: (spoken.file.path, spoken.line.start_s))


def _last_block(file: SourceFile) -> int:
    return max(0, round(file.info.duration_s / BLOCK_S) - 1)


def _recognise(job: Job, file: SourceFile, block: int) -> list[Line]:
    if _last_block(file) == 0:
        return transcript_of(job, file, recognise=True).lines
    is_last = block == _last_block(file)
    start_s, end_s = block * BLOCK_S, file.info.duration_s if is_last else (block + 1) * BLOCK_S
    return [
        line
        for line in load_excerpt(job.store, file, job.settings, start_s, end_s)
        if (block == 0 or line.start_s > start_s + CLIPPED_S) and (is_last or line.end_s < end_s - CLIPPED_S)
    ]
