"""The optional pause in which a person approves the plan, changes it or calls the edit off."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from langgraph.types import Command, Overwrite, interrupt
from pydantic import ValidationError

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
QUESTION = (
    'Approve this plan? Answer "approve" or "abort". To change it, edit its file before approving, or answer with'
    ' {"slots": [{"index": 2, "content": "a close-up"}]}, or with new values such as {"instruction": "..."}.'
)

AfterApproval = Literal["shortlist", "generate_footage", "assemble", "finish"]


def approve_plan(job: Job, state: State) -> Command[AfterApproval]:
    path, problem = Path(str(state["shot_plan"])), None
    while job.request.approve_plan:
        answer = interrupt({"type": "plan_approval", "question": QUESTION, "problem": problem, **_summary(path)})
        if str(answer).strip().lower() in NO:
            raise ReviewError("The plan was not approved.")
        try:
            if isinstance(answer, dict) and answer and answer.keys() <= REPLANNABLE:
                request = EditRequest.checked(job.request.model_dump() | answer)
                update = {
                    "job": ticket_of(replace(job, request=request)),
                    "shortlist": None,
                    "warnings": Overwrite(job.asset.warnings),
                }
                return Command(update=update, goto="shortlist")
            conform_plan(_changed(ShotPlan.load(path), answer), snap=job.request.snap_beats).save(path)
            break
        except InputError as error:
            problem = str(error)
    if job.request.generate:
        return Command(goto="generate_footage")
    return Command(goto="finish" if job.request.until == "plan" else "assemble")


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


def _changed(plan: ShotPlan, answer: Any) -> ShotPlan:
    if str(answer).strip().lower() in YES:
        return plan
    slots = {slot.index: slot for slot in plan.slots}
    try:
        for change in answer["slots"]:
            slots[change["index"]] = Slot(**slots[change["index"]].model_dump() | change)
    except ValidationError as error:
        raise InputError(f"{first_problem(error)}.") from error
    except (KeyError, TypeError) as error:
        raise InputError("That answer was not understood, or names a slot that the plan does not have.") from error
    return plan.model_copy(update={"slots": list(slots.values())})
