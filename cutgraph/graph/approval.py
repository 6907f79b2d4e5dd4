"""The optional pause in which a person approves the plan, changes it or calls the edit off."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from langgraph.types import Command, Overwrite, Send, interrupt
from pydantic import TypeAdapter, ValidationError

from cutgraph.agents.job import Job
from cutgraph.beat_grid import conform_plan
from cutgraph.documents import first_problem
from cutgraph.errors import InputError, ReviewError
from cutgraph.graph.nodes import ticket_of
from cutgraph.graph.state import State
from cutgraph.request import EditRequest
from cutgraph.timeline import ShotPlan, Slot

YES, NO = {"approve", "yes", "y", "ok", "true", ""}, {"abort", "no", "n", "reject", "false"}
REPLANNABLE = {"instruction", "duration", "pace", "order", "seed", "music_start", "hook", "aspect"}
CHANGES = TypeAdapter(dict[str, Any])
QUESTION = (
    'Approve this plan? Answer "approve" or "abort". To change it, edit its file before approving, or answer with'
    ' {"slots": [{"index": 2, "content": "a close-up"}]}, or with new values such as {"instruction": "..."}.'
)

AfterApproval = Literal["shortlist", "approve_plan", "generate_footage", "assemble", "finish"]


def approve_plan(job: Job, state: State) -> Command[AfterApproval]:
    """Pause for a person's answer, if the request asks for that."""
    if job.request.approve_plan:
        path = Path(str(state["shot_plan"]))
        question = {"type": "plan_approval", "question": QUESTION, "problem": state.get("problem"), **_summary(path)}
        try:
            answer = _read(interrupt(question))
            if answer and answer.keys() <= REPLANNABLE:
                return _plan_again(job, answer)
            conform_plan(_changed(ShotPlan.load(path), answer), snap=job.request.snap_beats).save(path)
        except InputError as error:
            # A fresh visit: a second interrupt in this one would act on the first answer again.
            return Command(goto=Send("approve_plan", {**state, "problem": str(error)}))
    if job.request.generate:
        return Command(goto="generate_footage")
    return Command(goto="finish" if job.request.until == "plan" else "assemble")


def _read(answer: Any) -> dict[str, Any]:
    """The changes that an answer asks for. A terminal or a text box gives them as JSON text."""
    if str(answer).strip().lower() in NO:
        raise ReviewError("The plan was not approved.")
    if str(answer).strip().lower() in YES:
        return {}
    try:
        return CHANGES.validate_json(answer) if isinstance(answer, str) else CHANGES.validate_python(answer)
    except ValidationError as error:
        raise InputError("That answer is neither approve, abort nor a JSON object.") from error


def _plan_again(job: Job, changes: dict[str, Any]) -> Command[AfterApproval]:
    request = EditRequest.checked(job.request.model_dump() | changes)
    ticket = ticket_of(replace(job, request=request))
    warnings = Overwrite(job.asset.warnings)
    return Command(update={"job": ticket, "shortlist": None, "warnings": warnings}, goto="shortlist")


def _summary(path: Path) -> dict[str, Any]:
    """A file that is being edited may be unreadable for now; the answer is what gets checked."""
    try:
        plan = ShotPlan.load(path)
    except InputError:
        return {"shot_plan": str(path), "theme": "", "slots": []}
    shown = {"index", "start", "end", "content", "emotion", "features_protagonist"}
    return {
        "shot_plan": str(path),
        "theme": plan.theme,
        "slots": [slot.model_dump(include=shown) for slot in plan.slots],
    }


def _changed(plan: ShotPlan, changes: dict[str, Any]) -> ShotPlan:
    if changes.keys() - {"slots"}:
        raise InputError(f"Change either slots, or some of {', '.join(sorted(REPLANNABLE))}.")
    slots = {slot.index: slot for slot in plan.slots}
    try:
        for change in changes.get("slots", []):
            # The scene was chosen for the old content, and would pull the search back to it.
            fields = slots[change["index"]].model_dump() | ({"scene": None} if "content" in change else {}) | change
            if unknown := fields.keys() - Slot.model_fields.keys():
                raise InputError(f"A slot has no {min(unknown)}.")
            slots[change["index"]] = Slot(**fields)
    except ValidationError as error:
        raise InputError(f"{first_problem(error)}.") from error
    except (KeyError, TypeError) as error:
        raise InputError("Each change needs the index of a slot that the plan has.") from error
    return plan.model_copy(update={"slots": list(slots.values())})
