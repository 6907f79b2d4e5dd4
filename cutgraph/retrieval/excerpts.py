"""Speech recognised in one range of a file, stored so that it is recognised once."""

from pathlib import Path

from cutgraph.media.subtitles import Line
from cutgraph.perception.speech import speech_key, transcribe
from cutgraph.retrieval.assets import SourceFile
from cutgraph.retrieval.sound import Transcript
from cutgraph.retrieval.store import Store
from cutgraph.settings import Settings


def load_excerpt(
    store: Store, file: SourceFile, settings: Settings, start_s: float, end_s: float, *, careful: bool = False
) -> list[Line]:
    name = f"{start_s:.2f}-{end_s:.2f}{'-careful' * careful}.json"
    path = store.file_dir(file.hash) / f"excerpt-{speech_key(settings)}" / name
    if not path.exists():
        lines = transcribe(Path(file.path), settings, start_s=start_s, end_s=end_s, careful=careful)
        Transcript(lines=lines, origin="speech").save(path)
    return Transcript.load(path).lines
