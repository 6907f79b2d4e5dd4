"""The review phase: two reviewers look at every new clip, and the gate sends failed slots back to their editors."""

from collections.abc import Mapping
from typing import Literal

from langgraph.types import Command, interrupt

from cutgraph.agents.aesthetic_analysis import aesthetic_scores
from cutgraph.agents.job import Job
from cutgraph.agents.protagonist_detection import protagonist_shares
from cutgraph.errors import ReviewError
from cutgraph.events import emit
from cutgraph.graph.assemble import Rerun, find_conflicts, send_to_editors
from cutgraph.graph.checkers import CHECKERS, Checker, Submission, Verdict
from cutgraph.graph.nodes import enter
from cutgraph.graph.state import State
from cutgraph.timeline import Clip
from cutgraph.tools.desk import Fills, Json, clips_in, merge_fills
from cutgraph.tools.room import CuttingRoom, open_room

CHOICES = ("rerun", "accept", "abort")


def protagonist_detection(job: Job, state: State) -> State:
    shares = protagonist_shares(job, _room(job, state), clips_in(_unreviewed(state)))
    return {"protagonist_shares": {str(slot): share for slot, share in shares.items()}}


def aesthetic_analysis(job: Job, state: State) -> State:
    scores = aesthetic_scores(job, _room(job, state), clips_in(_unreviewed(state)))
    return {"aesthetic_scores": {str(slot): score for slot, score in scores.items()}}


def gate(job: Job, state: State, extra_checkers: Mapping[str, Checker]) -> Command[Literal["editor", "save_edit"]]:
    room, checkers = _room(job, state), {**CHECKERS, **extra_checkers}
    attempts = {slot: _check(room, state, slot, checkers) for slot in sorted(_unreviewed(state), key=int)}
    failures = {slot: attempt for slot, attempt in attempts.items() if attempt["reason"]}
    failed = state["failed"] | {slot: [*state["failed"].get(slot, []), attempt] for slot, attempt in failures.items()}
    fills = state["fills"] | {slot: attempt["clips"] for slot, attempt in attempts.items()}

    choice = _what_to_do(job, state, failures) if failures else "accept"
    for slot, attempt in failures.items():
        emit("review.fail", reason=f"Slot {slot}: {attempt['reason']}", willRerun=choice == "rerun")
    if choice == "abort":
        reasons = "; ".join(f"slot {slot}: {attempt['reason']}" for slot, attempt in failures.items())
        raise ReviewError(f"The review failed and the edit was called off: {reasons}.")
    if choice == "accept":
        fills, warnings = _keep_best_attempts(room, fills, failed, still_failing=set(failures))
        emit("phase.progress", pct=1.0, message=f"{len(fills) - len(warnings)} of {len(fills)} slots passed")
        return Command(update={"fills": fills, "warnings": warnings}, goto="save_edit")

    emptied: Fills = {slot: [] for slot in failures}
    reruns = [
        Rerun(
            int(slot),
            f"{attempt['reason']}.",
            [
                *room.plan.slots[int(slot)].rejected,
                *(Clip(**clip) for tried in failed[slot] for clip in tried["clips"]),
            ],
        )
        for slot, attempt in failures.items()
    ]
    update = {
        "fills": fills | emptied,
        "failed": failed,
        "review_rounds": state["review_rounds"] + 1,
        "conflict_rounds": 0,
    }
    goto = send_to_editors(state, room.plan, reruns, merge_fills(fills, emptied))
    return Command(update={**update, **enter("assemble", state)}, goto=goto)


def _room(job: Job, state: State) -> CuttingRoom:
    return open_room(job.settings, str(state["shot_plan"]))


def _unreviewed(state: State) -> Fills:
    return {slot: clips for slot, clips in state["fills"].items() if "aesthetic" not in clips[0]["scores"]}


def _check(room: CuttingRoom, state: State, slot: str, checkers: Mapping[str, Checker]) -> Json:
    """A slot's clips with their review scores, its overall score, and the reason if it fails."""
    share, aesthetic = state["protagonist_shares"].get(slot), state["aesthetic_scores"][slot]
    clips = state["fills"][slot]
    submission = Submission(room.plan.slots[int(slot)], [Clip(**clip) for clip in clips], share, aesthetic)
    verdicts = [Verdict(*checker(submission)) for checker in checkers.values()]
    marks = {"aesthetic": aesthetic} | ({} if share is None else {"protagonist": round(share, 3)})
    return {
        "clips": [clip | {"scores": clip["scores"] | marks} for clip in clips],
        "score": float(sum(verdict.score for verdict in verdicts)) + clips[0]["scores"]["relevance"],
        "reason": ", and ".join(verdict.reason or "a checker failed it" for verdict in verdicts if not verdict.ok),
    }


def _what_to_do(job: Job, state: State, failures: dict[str, Json]) -> str:
    if job.request.on_fail == "abort":
        return "abort"
    can_rerun = state["review_rounds"] < job.request.max_reruns
    if job.request.on_fail == "rerun":
        return "rerun" if can_rerun else "accept"
    question = {
        "type": "review",
        "question": f"{len(failures)} slots failed the review. What should happen?",
        "failures": [{"slot": int(slot), "reason": attempt["reason"]} for slot, attempt in failures.items()],
        "choices": list(CHOICES if can_rerun else CHOICES[1:]),
    }
    while (answer := str(interrupt(question)).strip().lower()) not in question["choices"]:
        pass
    return answer


def _keep_best_attempts(
    room: CuttingRoom, fills: Fills, failed: dict[str, list[Json]], still_failing: set[str]
) -> tuple[Fills, list[str]]:
    """A slot that never passed gets back its best attempt whose footage is still free."""
    warnings = []
    for slot in sorted(still_failing | (failed.keys() - fills.keys()), key=int):
        for attempt in sorted(failed[slot], key=lambda attempt: -attempt["score"]):
            if not find_conflicts(room, fills | {slot: attempt["clips"]}):
                fills = fills | {slot: attempt["clips"]}
                shot = 1 + sum(clip.slot < int(slot) for clip in [*room.plan.clips, *clips_in(fills)])
                warnings.append(
                    f"Shot {shot} did not pass the review ({attempt['reason']}); its best attempt was kept."
                )
                break
    return fills, warnings
