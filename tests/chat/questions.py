"""The question and the tool that the tests of the client put to a model."""

from langchain_core.tools import tool
from pydantic import BaseModel, Field


class Pick(BaseModel):
    shot: int = Field(description="The id of the best shot.")
    why: str = ""
    score: float = 0


@tool
def commit(slot: int) -> str:
    """Fill a slot."""
    return "done"


GOOD = {"shot": 2}


def pick(chat, category="reasoning", data=None, **options):
    return chat.ask("picker", category, Pick, data or {"shots": [1, 2]}, **options)
