"""Beam search for the best run of options over several slots."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from cutgraph.stop import raise_if_stopped
from cutgraph.tools.continuity import Lineup
from cutgraph.tools.options import Option
from cutgraph.tools.room import CuttingRoom

BEAM_WIDTH = 48
UNFILLED_COST = 10.0
FEWEST_CHOICES = 28
TWIN_COST = 1.1
LOOKALIKE_COST = 0.25


def best_sequence(
    room: CuttingRoom, options: Sequence[Sequence[Option]], fixed: Sequence[Option], *, in_time_order: bool
) -> list[Option | None]:
    """One option from each list, in timeline order, or None where all clash. `fixed` are on the timeline already."""
    catalogue = room.catalogue
    placed = Lineup(fixed, catalogue)
    options = [_most_promising(room, choices, placed, FEWEST_CHOICES + len(options)) for choices in options]
    everything = Lineup([option for choices in options for option in choices], catalogue)
    last_rows = np.cumsum([len(choices) for choices in options])

    totals = np.zeros(1)
    paths = np.zeros((1, 0), int)
    echoes = placed.echoes(everything).sum(axis=0, keepdims=True)
    reached_s = np.full(1, -np.inf)
    before: Lineup | None = None
    for choices, last_row in zip(options, last_rows, strict=True):
        raise_if_stopped()
        here = Lineup(choices, catalogue)
        gains = _merits(room, here, placed) - _monotony(room, echoes[:, last_row - len(choices) : last_row])
        if before and before.options and choices and _meet(before.options[0], choices[0]):
            gains -= _or_nothing(before.cut_cost(here))[paths[:, -1]]
        if in_time_order:
            gains[here.start_s < reached_s[:, None]] = -np.inf

        # The extra column leaves the slot unfilled.
        length_s = choices[0].slot.length_s if choices else 0
        scores = totals[:, None] + np.column_stack([gains, np.full(len(totals), -UNFILLED_COST * (1 + length_s))])
        kept = np.argsort(-scores, axis=None, kind="stable")[: min(BEAM_WIDTH, int(np.isfinite(scores).sum()))]
        beams, picks = np.unravel_index(kept, scores.shape)
        totals, paths = scores[beams, picks], np.column_stack([paths[beams], picks])
        echoes = echoes[beams] + _or_nothing(here.echoes(everything))[picks]
        reached_s = np.maximum(reached_s[beams], np.append(here.start_s, -np.inf)[picks])
        before = here
    return [choices[pick] if pick < len(choices) else None for choices, pick in zip(options, paths[0], strict=True)]


def _monotony(room: CuttingRoom, echoes: np.ndarray) -> np.ndarray:
    """Grows ever more slowly, so that staying on the subject outweighs being different."""
    file_cost = 0.06 if room.plan.brief.clauses else 0.25
    return np.log1p(echoes) @ np.array([TWIN_COST, LOOKALIKE_COST, file_cost])


def _most_promising(room: CuttingRoom, choices: Sequence[Option], placed: Lineup, count: int) -> list[Option]:
    """The best few, with each further option from one file ranked a little lower so that small files get a chance."""
    lineup = Lineup(choices, room.catalogue)
    worth = np.array([option.merit for option in choices]) - _monotony(room, placed.echoes(lineup).sum(axis=0))
    ranked = [row for row in np.argsort(-worth, kind="stable") if np.isfinite(worth[row])]
    seen: Counter[int] = Counter()
    better_in_file = np.zeros((len(choices), 3))
    for row in ranked:
        better_in_file[row, 2] = seen[lineup.file[row]]
        seen[lineup.file[row]] += 1
    worth -= _monotony(room, better_in_file)
    return [choices[row] for row in sorted(ranked, key=lambda row: -worth[row])[:count]]


def _merits(room: CuttingRoom, here: Lineup, placed: Lineup) -> np.ndarray:
    """Each option's own merit, less the cost of its cuts to and from neighbours that are already placed."""
    merits = np.array([option.merit for option in here.options])
    for neighbour in placed.options if here.options else []:
        if _meet(neighbour, here.options[0]):
            merits -= Lineup([neighbour], room.catalogue).cut_cost(here)[0]
        elif _meet(here.options[0], neighbour):
            merits -= here.cut_cost(Lineup([neighbour], room.catalogue))[:, 0]
    return merits


def _meet(first: Option, second: Option) -> bool:
    return abs(first.slot.end - second.slot.start) < 1e-3


def _or_nothing(costs: np.ndarray) -> np.ndarray:
    """Add the row for an unfilled slot, which costs its followers nothing."""
    return np.concatenate([costs, np.zeros((1, *costs.shape[1:]))])
