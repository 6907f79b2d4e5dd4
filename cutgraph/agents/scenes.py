"""Grouping shots into scenes, which the two scene agents then describe."""

from collections import Counter
from collections.abc import Iterable, Sequence

from cutgraph.documents import Document
from cutgraph.retrieval.catalogue import Catalogue
from cutgraph.retrieval.footage import Shot
from cutgraph.timeline import Note, Scene

SAME_SCENE_COSINE = 0.8
SHORTEST_SCENE_S = 8
LONGEST_SCENE_S = 40
EDITED_CUTS_A_MINUTE = 4


class Scenes(Document):
    """`scene.json`. A scene's id is that of its first shot."""

    scenes: list[Scene] = []
    notes: list[Note] = []


def is_edited(shots: Sequence[Shot]) -> bool:
    """Whether a file is a cut film, as against what a camera recorded."""
    cuts = len({shot.take for shot in shots}) - 1
    return cuts >= 2 and cuts / shots[-1].end_s * 60 >= EDITED_CUTS_A_MINUTE


def group_shots(catalogue: Catalogue, *, edited: bool) -> list[list[Shot]]:
    """Runs of shots that are near in time and alike, from the files of one kind."""
    groups: list[list[Shot]] = []
    for shots in catalogue.shots_of.values():
        if is_edited(shots) == edited:
            groups.append([shots[0]])
            for shot in shots[1:]:
                group = groups[-1]
                length_s = shot.start_s - group[0].start_s
                likeness = (catalogue.vectors[group[0].id : shot.id][-3:] @ catalogue.vectors[shot.id]).max()
                if length_s > LONGEST_SCENE_S or (length_s > SHORTEST_SCENE_S and likeness < SAME_SCENE_COSINE):
                    groups.append([])
                groups[-1].append(shot)
    return groups


def scene_of(shots: Sequence[Shot], summary: str, importance: float) -> Scene:
    first, last = shots[0], shots[-1]
    return Scene(
        id=first.id,
        source=first.file.path,
        source_start=first.start_s,
        source_end=last.end_s,
        summary=summary[:400],
        importance=round(importance, 1),
    )


def commonest(labels: Iterable[str], count: int = 1) -> str:
    return ", ".join(label for label, _ in Counter(labels).most_common(count))
