"""What a model may ask of cutgraph. The LangChain tools and the MCP server both offer these four.

Each checks its arguments at once and gives back the work, which the caller runs now or in the background.
The docstrings and field descriptions are what the model reads.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from cutgraph.agents.instruction import names_a_photo
from cutgraph.brief import Pace
from cutgraph.errors import InputError
from cutgraph.events import EventSink, progress_between
from cutgraph.generation.clips import generate_clip
from cutgraph.generation.endpoints import resolve_endpoint
from cutgraph.generation.options import GenerationOptions
from cutgraph.generation.request import ClipRequest, check_request
from cutgraph.graph.conversation.access import allowed_footage, allowed_path, private_folders
from cutgraph.graph.conversation.apart import as_phase, run_apart
from cutgraph.request import Ban, EditRequest, Pin, Replace
from cutgraph.retrieval.assets import register_asset
from cutgraph.retrieval.edits import is_edit_id, load_edit
from cutgraph.retrieval.footage import open_footage
from cutgraph.retrieval.search import search_footage
from cutgraph.retrieval.store import Store
from cutgraph.settings import Settings
from cutgraph.stop import StopToken, watching

Work = Callable[[EventSink, StopToken], dict[str, Any]]

Videos = Annotated[list[str], Field(description="Paths of videos, photos or folders, inside the allowed folders.")]
Aspect = Annotated[str | None, Field(description='Such as "9:16" or "1:1".')]
Resolution = Annotated[str | None, Field(description='Such as "720p".')]
SHOT_KEYS = ("source", "source_start", "source_end", "start", "end")


class Actions:
    """Paths must lie in `settings.allowed_folders` or be generated clips. Everything made goes to the store."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._store = settings, Store(settings.home)

    def search(
        self,
        videos: Videos,
        query: Annotated[str, Field(description="What the picture shows, in any common language.")],
        limit: Annotated[int, Field(ge=1, le=100)] = 10,
    ) -> Work:
        """Find moments in footage by describing them. Each result has a source, a start and an end in seconds."""
        self._check_named(videos)

        def work(on_event: EventSink, stop: StopToken) -> dict[str, Any]:
            with watching(stop), as_phase("deconstruct", on_event):
                asset = register_asset(self._store, self._footage(videos), None)
                open_footage(self._store, asset, self._settings, progress_between(0, 1, "Indexing the footage"))
                results = search_footage(self._store, asset, self._settings, query, limit)
            return {"results": results, "warnings": asset.warnings}

        return work

    def edit(
        self,
        videos: Videos,
        audio: Annotated[str, Field(description="The song's path.")],
        instruction: Annotated[str, Field(description="One sentence: what to show, its order and its mood.")] = "",
        duration: Annotated[float | Literal["full"], Field(description='Seconds, or "full" for the whole song.')] = 30,
        aspect: Aspect = None,
        resolution: Resolution = None,
        pace: Pace | None = None,
        protagonist: Annotated[str | None, Field(description="Who it is about: words, or a photo's path.")] = None,
        hook: Annotated[bool, Field(description="Open on spoken lines from the footage.")] = False,
        seed: Annotated[int, Field(description="Another seed gives another take.")] = 0,
        preview: Annotated[bool, Field(description="Render a small, quick draft.")] = False,
    ) -> Work:
        """Cut footage to a song's beat. The result has the video, a storyboard, the shots, and an edit_id to revise."""
        self._check_named(videos)
        who = self._path(protagonist) if protagonist and names_a_photo(protagonist) else protagonist
        request = EditRequest.checked(
            {"audio": self._path(audio), "instruction": instruction, "duration": duration, "protagonist": who}
            | {"aspect": aspect, "resolution": resolution, "pace": pace, "hook": hook, "seed": seed, "preview": preview}
        )

        def work(on_event: EventSink, stop: StopToken) -> dict[str, Any]:
            with watching(stop):
                request.videos = [str(path) for path in self._footage(videos)]
            return self._run(request, on_event, stop)

        return work

    def revise(
        self,
        edit_id: str,
        replace: Annotated[list[Replace] | None, Field(description="Shots to find other footage for.")] = None,
        pin: Annotated[list[Pin] | None, Field(description="Footage to put in given shots.")] = None,
        ban: Annotated[list[Ban] | None, Field(description="Footage to keep out.")] = None,
        aspect: Aspect = None,
        resolution: Resolution = None,
    ) -> Work:
        """Change some shots or the shape of a montage and leave the rest. The old edit_id stays valid."""
        if not is_edit_id(self._store, edit_id):
            raise InputError(f"There is no edit {edit_id[:80]!r}.")
        try:
            self._check_named([path for path in load_edit(self._store, edit_id).paths if Path(path).exists()])
        except InputError as error:
            raise InputError(f"Edit {edit_id} uses files outside the allowed folders.") from error
        changes = {"replace": replace or [], "pin": pin or [], "ban": ban or []}
        request = EditRequest.checked({"from_edit": edit_id, "aspect": aspect, "resolution": resolution, **changes})
        ranges: list[Pin | Ban] = [*request.pin, *request.ban]
        for change in ranges:
            if change.source:
                change.source = str(self._footage([change.source])[0])
        return lambda on_event, stop: self._run(request, on_event, stop)

    def generate(
        self,
        prompt: Annotated[str, Field(description="The subject, what it does, and how the camera moves.")] = "",
        image: Annotated[str | None, Field(description="The path of a picture to start from.")] = None,
        duration: Annotated[float | None, Field(description="Seconds; 5 by default.")] = None,
        aspect: Aspect = None,
        resolution: Resolution = None,
        seed: int | None = None,
        negative_prompt: str | None = None,
    ) -> Work:
        """Have a video model make a new clip, whose path can be used as footage.

        This costs money: call it only when the user asked for generated video. After a time-out or a failed
        download, the same arguments go on with the same clip at no charge.
        """
        frame = self._path(image) if image else None
        request = ClipRequest(prompt, frame, duration, resolution, aspect, seed, negative_prompt)
        endpoint = resolve_endpoint(None, self._settings)
        check_request(request, str(endpoint.model), GenerationOptions())

        def work(on_event: EventSink, stop: StopToken) -> dict[str, Any]:
            with watching(stop), as_phase("render", on_event):
                on_progress = progress_between(0, 1, "Generating the clip")
                clip = generate_clip(request, endpoint, self._store.generated_dir, on_progress=on_progress)
            return clip.model_dump(mode="json")

        return work

    def _run(self, request: EditRequest, on_event: EventSink, stop: StopToken) -> dict[str, Any]:
        result = run_apart(request, self._settings, on_event, stop)
        clips = enumerate(result["clips"], 1)
        return result | {"clips": [{"shot": shot} | {key: clip[key] for key in SHOT_KEYS} for shot, clip in clips]}

    @property
    def _folders(self) -> tuple[list[Path], list[Path]]:
        return [*self._settings.allowed_folders, self._store.generated_dir], private_folders(self._settings.home)

    def _path(self, named: str) -> Path:
        return allowed_path(named, *self._folders)

    def _check_named(self, videos: list[str]) -> None:
        """Quick, where `_footage` opens every file in a folder."""
        for video in videos:
            self._path(video)

    def _footage(self, videos: list[str]) -> list[Path]:
        return [path for video in videos for path in allowed_footage(video, *self._folders)]
