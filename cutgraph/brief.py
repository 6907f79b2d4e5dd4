"""What the instruction asks for, in a form that code can act on."""

from typing import Literal

from pydantic import BaseModel, Field

Pace = Literal["slow", "normal", "fast", "frantic"]


class Clause(BaseModel):
    """One thing to show. Clauses play in the order in which they were asked for."""

    text: str
    is_bookend: bool = Field(False, description='"Open on" and "end on" ask for a moment, not for a chapter.')


class Protagonist(BaseModel):
    """Who the montage is about, and how to recognise them."""

    name: str
    look: str | None = Field(None, description="Their appearance in words.")
    photo: str | None = Field(None, description="The path of a picture of them.")
    seen_at: list[tuple[str, float]] = Field(default_factory=list, description="Files and times at which they speak.")


class Brief(BaseModel):
    clauses: list[Clause] = Field(default_factory=list, description="Empty: the best of everything.")
    exclusions: list[str] = Field(default_factory=list)
    mood: str = Field("", description="How the pictures should feel, as a search phrase.")
    energy: float | None = Field(None, description="How intense the music should be, from 0 to 1.")
    pace: Pace = "normal"
    protagonist: Protagonist | None = None
    chronological: bool = False
    hook: bool = False
    slow_motion: bool | None = Field(None, description="None: only where the music is calm.")
    allows_graphics: bool = Field(False, description="Titles and credits were asked for.")
    allows_flaws: bool = Field(False, description="Blur or shake was asked for.")
    seed: int = 0
