"""The best sequence of states, such as tempos or places, when changing state has a cost."""

import numpy as np


def best_path(scores: np.ndarray, move_costs: np.ndarray, *, cost_scales: np.ndarray | None = None) -> np.ndarray:
    """The state at each step that earns most from `scores[step, state]` less `move_costs[to, from]`."""
    came_from = np.zeros(scores.shape, dtype=np.int16)
    best = scores[0]
    for step in range(1, len(scores)):
        options = best - (move_costs if cost_scales is None else cost_scales[step] * move_costs)
        came_from[step] = options.argmax(axis=1)
        best = options.max(axis=1) + scores[step]
    path = [int(best.argmax())]
    for step in range(len(scores) - 1, 0, -1):
        path.append(int(came_from[step, path[-1]]))
    return np.array(path[::-1])
