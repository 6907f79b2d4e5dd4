"""Agent: the Editor, who fills a section's slots by calling four tools. This is its `think` step."""

from typing import Any

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage

from cutgraph.agents.editor_policy import next_move
from cutgraph.agents.job import Job, think_aloud
from cutgraph.events import emit
from cutgraph.tools.commit import LOCAL_EDITOR, commit
from cutgraph.tools.desk import Desk, DeskState
from cutgraph.tools.fine_grained_shot_trimming import fine_grained_shot_trimming
from cutgraph.tools.review_clip import review_clip
from cutgraph.tools.semantic_neighborhood_retrieval import semantic_neighborhood_retrieval

AGENT = "editor"
TOOLS = [semantic_neighborhood_retrieval, fine_grained_shot_trimming, review_clip, commit]
MOST_MODEL_TURNS = 8
MOST_REPEATS = 3
REMINDER = "Some of your slots are still empty. Go on with the tools, and finish with commit."


def think(job: Job, state: DeskState) -> list[AnyMessage]:
    """The Editor's next turn. It is the chat model's until that fails or stalls; then the local policy's."""
    desk, history = Desk(state, job.settings), state.get("scratch", [])
    if not desk.slots:
        return []
    policy_has_taken_over = any(message.name == LOCAL_EDITOR for message in history)
    turn: list[AnyMessage] = []
    if job.chat.serves("reasoning") and not (state.get("is_last_resort") or policy_has_taken_over):
        turn = _model_turn(job, desk, state)
    if not turn:
        job.worked_locally(AGENT)
        turn = [next_move(desk, history)]

    move = turn[-1]
    assert isinstance(move, AIMessage)
    if move.text:
        think_aloud(AGENT, move.text)
    for call in move.tool_calls:
        emit("agent.tool_call", agent=AGENT, tool=call["name"], args=call["args"])
    return turn


def _model_turn(job: Job, desk: Desk, state: DeskState) -> list[AnyMessage]:
    """Ends with a reply that calls tools, or is empty."""
    history = state.get("scratch", [])
    moves = [[(call["name"], call["args"]) for call in m.tool_calls] for m in history if isinstance(m, AIMessage)]
    if moves and moves.count(moves[-1]) >= MOST_REPEATS:
        job.ledger.record_fallback(AGENT, f"it made the same call {MOST_REPEATS} times")
        return []
    if len(moves) >= MOST_MODEL_TURNS:
        job.ledger.record_fallback(AGENT, f"it had not filled its slots after {len(moves)} turns")
        return []
    turn: list[AnyMessage] = []
    for _ in range(2):
        reply = job.chat.act(AGENT, _assignment(desk, state), [*history, *turn], TOOLS)
        if reply is None:
            return []
        if reply.tool_calls:
            return [*turn, _with_one_commit(reply)]
        turn += [reply, HumanMessage(REMINDER)]
    job.ledger.record_fallback(AGENT, "it stopped without committing")
    return []


def _with_one_commit(reply: AIMessage) -> AIMessage:
    """A turn's calls run side by side, blind to one another, so two commits could take the same footage."""
    commits = [c for c in reply.tool_calls if c["name"] == commit.name and isinstance(c["args"].get("fills"), list)]
    if len(commits) < 2:
        return reply
    args = {name: value for call in commits for name, value in call["args"].items()}
    args["fills"] = [fill for call in commits for fill in call["args"]["fills"]]
    others = [call for call in reply.tool_calls if call not in commits]
    return AIMessage(reply.content, tool_calls=[*others, commits[0] | {"args": args}])


def _assignment(desk: Desk, state: DeskState) -> dict[str, Any]:
    plan = desk.plan
    slots = [plan.slots[index] for index in state["slots"]]
    section = plan.song.sections[min(slots[0].section, len(plan.song.sections) - 1)]
    shown = {"energy", "accent", "content", "emotion", "features_protagonist"}
    return {
        "instruction": plan.instruction,
        "theme": plan.theme,
        "protagonist": plan.brief.protagonist and plan.brief.protagonist.name,
        "music": {"mood": section.mood, "energy": round(section.energy, 2)},
        "slots": [{"slot": s.index, "seconds": round(s.length_s, 2), **s.model_dump(include=shown)} for s in slots],
        "why_again": state.get("why_again"),
        "turns_allowed": MOST_MODEL_TURNS,
    }
