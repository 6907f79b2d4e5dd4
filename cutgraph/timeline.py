"""The shot plan, the saved edit record that grows from it, and the plain types they are made of.

Three clocks appear, all in seconds: a source file's own (`source_start`, `source_end`, `at_s`), the song's
(`SongStretch.start_s`), and the montage's, which is zero at its first frame (`start`, `end`, `beats`).
"""

from fractions import Fraction
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from cutgraph.brief import Brief
from cutgraph.documents import Document


class Finite(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class Box(Finite):
    """A rectangle in shares of the upright frame's width and height, from its top left corner."""

    left: float = 0.0
    top: float = 0.0
    right: float = 1.0
    bottom: float = 1.0

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    @property
    def size(self) -> tuple[float, float]:
        return self.right - self.left, self.bottom - self.top


class Sighting(Finite):
    """Where the subject is at one moment of the source."""

    at_s: float
    box: Box


class Crop(Finite):
    """What a clip must keep in frame. The render derives the moving crop for any aspect from it."""

    area: Box = Field(default_factory=Box, description="The picture without its baked-in black bars.")
    follow: list[Sighting] = Field(default_factory=list, description="The subject, in time order. Empty: the centre.")


class SourceRange(Finite):
    """A stretch of one file."""

    source: str = Field(description="The file's path.")
    source_start: float = Field(ge=0)
    source_end: float

    @model_validator(mode="after")
    def _runs_forward(self) -> Self:
        if self.source_end <= self.source_start:
            raise ValueError("source_end must come after source_start")
        return self

    @property
    def source_length_s(self) -> float:
        return self.source_end - self.source_start

    @property
    def span(self) -> "SourceRange":
        """The range alone, without what a subclass adds."""
        return SourceRange(source=self.source, source_start=self.source_start, source_end=self.source_end)

    def overlaps(self, other: "SourceRange", margin_s: float = 0.0) -> bool:
        """Whether the two share footage, or come within `margin_s` of each other."""
        gap_s = max(self.source_start, other.source_start) - min(self.source_end, other.source_end)
        return self.source == other.source and gap_s < margin_s - 1e-6


class RunnerUp(SourceRange):
    """Footage that could take a clip's place."""

    score: float = 0.0
    caption: str = ""


class Scene(SourceRange):
    """A run of shots that belong together."""

    id: int
    summary: str
    importance: float = Field(2.5, ge=0, le=5)


class Note(SourceRange):
    """Words about a stretch of footage, which retrieval weighs beside its pictures."""

    text: str
    kind: Literal["caption", "speech", "prompt", "unusable"]


class Clip(SourceRange):
    """One shot of the montage. A photo's source range runs from zero to the time it is shown."""

    slot: int = Field(description="The slot that it fills, alone or with one or two others.")
    start: float
    end: float
    speed: float = Field(1.0, gt=0, le=8, description="Source seconds shown in one second; 0.5 is slow motion.")
    role: Literal["shot", "hook", "ending"] = Field("shot", description="Hooks and endings keep their own sound.")
    crop: Crop = Field(default_factory=Crop)
    window: tuple[float, float] | None = Field(None, description="The opened source range that it was cut from.")
    reason: str = ""
    chosen_by: Literal["local", "model", "user"] = "local"
    scores: dict[str, float] = Field(default_factory=dict)
    runners_up: list[RunnerUp] = Field(default_factory=list)

    @property
    def length_s(self) -> float:
        return self.end - self.start


class Slot(Finite):
    """A span of the montage between two beats, laid before any footage is chosen."""

    index: int
    section: int
    start: float
    end: float
    energy: float = Field(0.5, description="The music's, from 0 to 1.")
    accent: Literal["opening", "drop", "closing"] | None = None
    content: str = Field("", max_length=1000, description="What to show. Empty: the best there is.")
    emotion: str = ""
    scene: int | None = Field(None, description="The scene to look in first.")
    features_protagonist: bool = False
    pencilled: SourceRange | None = Field(None, description="The planner's first idea, kept clear of other sections'.")
    rejected: list[SourceRange] = Field(default_factory=list, description="Footage that a person had replaced here.")

    @property
    def length_s(self) -> float:
        return self.end - self.start


class Section(Finite):
    """A part of the song, on the montage's clock."""

    start: float
    end: float
    label: str
    energy: float
    mood: str = ""


class SongStretch(Finite):
    """The one unbroken part of the song that plays under the montage."""

    path: str
    hash: str
    start_s: float = Field(ge=0, description="The song's time at the montage's first frame.")
    beats: list[float] = Field(description="On the montage's clock; they run on to the song's end.")
    downbeats: list[float]
    sections: list[Section]


class Source(Finite):
    path: str
    hash: str


class Subtitle(Finite):
    """A line burnt into the picture. Correct its text here and render again."""

    start: float
    end: float
    text: str = Field(max_length=1000)


class Canvas(Finite):
    """The output's picture."""

    width: int = Field(ge=16, le=8192, multiple_of=2)
    height: int = Field(ge=16, le=8192, multiple_of=2)
    fps: str = Field(pattern=r"^[1-9]\d{0,5}(/[1-9]\d{0,3})?$", description='Exact, such as "24" or "30000/1001".')
    fit: Literal["crop", "blur", "pad"] = "crop"
    show_boxes: bool = False
    font: str | None = Field(None, description="A font file for the subtitles.")

    @property
    def frame_rate(self) -> Fraction:
        return Fraction(self.fps)

    def frame_at(self, montage_s: float) -> int:
        """The one place where time is rounded to a frame, so that error never adds up."""
        return round(montage_s * self.frame_rate)


class Mix(Finite):
    source_volume: float = Field(0.0, ge=0, le=4, description="Level of the shots' own sound; 1 matches the music.")
    ducking: bool = Field(True, description="Halve the music under spoken lines.")


class ShotPlan(Document):
    """`shot_plan.json`: a timeline whose empty slots wait for the Editor."""

    asset_hash: str
    instruction: str
    theme: str = ""
    logic: str = Field("", description="How the scenes follow one another.")
    slots: list[Slot]
    clips: list[Clip] = Field(default_factory=list, description="Those already fixed, such as a hook or an ending.")
    subtitles: list[Subtitle] = Field(default_factory=list)
    canvas: Canvas
    mix: Mix = Field(default_factory=Mix)
    brief: Brief = Field(default_factory=Brief)
    scenes: list[Scene] = Field(default_factory=list)
    notes: list[Note] = Field(default_factory=list)
    pins: list[int] = Field(default_factory=list, description="Slots whose footage a person chose.")
    bans: list[SourceRange] = Field(default_factory=list)
    warnings: list[str] = Field(default_factory=list)
    sources: list[Source]
    song: SongStretch

    @property
    def paths(self) -> list[str]:
        """Every file that it names as an input."""
        return [self.song.path, *(source.path for source in self.sources)]

    def source_hash(self, path: str) -> str:
        return next(source.hash for source in self.sources if source.path == path)


class Edit(ShotPlan):
    """`shot_point.json`: a filled plan, with everything needed to render, revise or export one montage."""

    id: str = Field(pattern=r"^[\w-]{1,64}$")
    parent: str | None = Field(None, description="The edit that this one revises.")
    revision: int = 1
    created_at: str = Field(description="ISO 8601, UTC.")
    clips: list[Clip] = Field(min_length=1, description="In order, each starting where the one before ends.")

    @property
    def duration_s(self) -> float:
        return self.clips[-1].end
