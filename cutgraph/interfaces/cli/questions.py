"""Answering the graph's interrupts at the terminal."""

from typing import Any

from rich.table import Table

from cutgraph.errors import InputError
from cutgraph.interfaces.cli.console import Terminal, printable


def ask_at_terminal(session: Terminal, question: dict[str, Any]) -> str:
    session.bars.stop()
    say = session.errors.print
    if question["type"] == "plan_approval":
        table = Table("slot", "from", "to", "shows", title=printable(question["theme"]))
        for slot in question["slots"]:
            table.add_row(str(slot["index"]), f"{slot['start']:.2f}", f"{slot['end']:.2f}", printable(slot["content"]))
        say(table, soft_wrap=False)
        say(printable(f"The plan's file is {question['shot_plan']}"))
    for failure in question.get("failures", []):
        say(printable(f"Slot {failure['slot']}: {failure['reason']}"))
    for line in filter(None, (question.get("problem"), question["question"], " / ".join(question.get("choices", [])))):
        say(printable(line))
    try:
        return session.errors.input("> ").strip() or "approve"
    except EOFError as error:
        raise InputError("The edit has a question, but standard input is closed.") from error
    finally:
        session.bars.start()
