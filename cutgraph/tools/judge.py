"""How well pictures answer the brief: relevance, the protagonist, and what must stay out."""

import re
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from statistics import fmean

import numpy as np

from cutgraph.brief import Brief
from cutgraph.media.probe import probe
from cutgraph.media.reader import FrameReader
from cutgraph.perception.subject import photo_presence, photo_query
from cutgraph.perception.tags import Tags
from cutgraph.retrieval.catalogue import Catalogue
from cutgraph.timeline import Note

COSINE_SPAN = 0.065  # This far below the footage's best match, a picture no longer shows the same thing.
ON_SUBJECT = 0.6  # Share of the footage's best relevance that still counts as what was asked for.
PRESENT = 0.5
EXCLUDED = 0.35  # Lower than PRESENT: showing what was ruled out is worse than losing a good shot.
GRAPHIC = 0.5
WORDS_WEIGHT = 0.35

_ALTERNATIVES = re.compile(r"\s*(?:,|&|\band\b|\bor\b|、|，|和|与|或者?|以及)\s*", re.IGNORECASE)
_RELATIONS = re.compile(r"\s+(?:in|on|at|with|over|under|through|across|near|against|into|from)\s+", re.IGNORECASE)
_TERMS = re.compile(r"[a-z]{3,}|(?=([一-鿿]{2}))")
_EMPTY_WORDS = frozenset({"the", "and", "with", "shot", "that", "this", "from", "into", "are", "for"})


def alternatives(content: str) -> list[str]:
    """ "Butterflies and flowers" is met by either."""
    return [part for part in _ALTERNATIVES.split(content) if part]


def shared_terms(wanted: str, text: str) -> float:
    """The share of the wanted words that the text has."""
    return len(_terms(wanted) & _terms(text)) / max(1, len(_terms(wanted)))


def _terms(text: str) -> set[str]:
    """Word stems, or pairs of Chinese characters."""
    words = (match[1] or match[0] for match in _TERMS.finditer(text.lower()))
    return {word.removesuffix("s")[:6] for word in words if word not in _EMPTY_WORDS}


class Judge:
    """Scores run from 0 to 1, and mean the same for the index's samples as for stills from an opened window."""

    def __init__(self, catalogue: Catalogue, brief: Brief, notes: Sequence[Note] = ()) -> None:
        self.catalogue = catalogue
        self.brief = brief
        self.notes: dict[int, list[Note]] = {}
        for note in notes:
            for shot in catalogue.shots_in(note):
                self.notes.setdefault(shot.id, []).append(note)
        self._best_cosines: dict[str, float] = {}
        self.nearest = cache(self._nearest)
        self.of_all_shots = cache(self._of_all_shots)
        self.best_relevance = cache(self._best_relevance)

    def relevance(self, content: str, vectors: np.ndarray, shot_ids: Sequence[int]) -> np.ndarray:
        """A broad request has no content: then appeal and the protagonist stand in. The mood colours either."""
        if content:
            scores = np.max([self._match(part, vectors) for part in alternatives(content) or [content]], axis=0)
            scores = self._with_notes(content, scores, shot_ids)
        else:
            scores = np.array([0.5 + 0.3 * self.catalogue.tags[shot_id].appeal for shot_id in shot_ids])
            if self.brief.protagonist:
                scores = (scores + self.protagonist(vectors)) / 2
        if self.brief.mood:
            weight = 0.15 if content else 0.5
            scores = (1 - weight) * scores + weight * self._standing(self.brief.mood, vectors)
        return scores

    def least_relevance(self, content: str) -> float:
        """Under this, a picture is off the subject."""
        return ON_SUBJECT * self.best_relevance(content)

    def is_missing(self, content: str) -> bool:
        """Whether no shot shows this, nor its subject without the rest of the sentence."""
        if any(note.kind == "prompt" and content in note.text for notes in self.notes.values() for note in notes):
            return False
        texts = {content, _RELATIONS.split(content)[0], " ".join(content.split()[:3])}
        return all(self.catalogue.tagger.presence(self.catalogue.vectors, text).max() < EXCLUDED for text in texts)

    def protagonist(self, vectors: np.ndarray) -> np.ndarray:
        """The chance that each picture shows the protagonist; zero when there is none."""
        who = self.brief.protagonist
        if who is None or self.protagonist_query is None:
            return np.zeros(len(vectors))
        if who.photo or who.seen_at:
            return photo_presence(vectors, self.protagonist_query)
        return self.catalogue.tagger.presence(vectors, who.look or who.name)

    @cached_property
    def protagonist_in_shots(self) -> np.ndarray:
        return self.protagonist(self.catalogue.vectors)

    @cached_property
    def protagonist_query(self) -> np.ndarray | None:
        who, catalogue = self.brief.protagonist, self.catalogue
        if who is None:
            return None
        if who.photo:
            return photo_query(catalogue.model, self.protagonist_photo)
        if who.seen_at:
            look = catalogue.vectors[[catalogue.shot_at(*moment).id for moment in who.seen_at]].mean(axis=0)
            return look / np.linalg.norm(look)
        return catalogue.model.embed_texts([who.look or who.name])[0]

    @cached_property
    def protagonist_photo(self) -> np.ndarray:
        assert self.brief.protagonist and self.brief.protagonist.photo
        path = Path(self.brief.protagonist.photo)
        info = probe(path)
        with FrameReader(path) as reader:
            return next(reader.frames_at([0.0])).rgb(round(448 * info.width / info.height), 448)

    def is_barred(self, vectors: np.ndarray, tags: Sequence[Tags]) -> np.ndarray:
        """Titles, credits and whatever the instruction rules out."""
        barred = np.array([self._bars_graphics and tag.graphic > GRAPHIC for tag in tags], bool)
        for exclusion in self.brief.exclusions:
            barred |= self.catalogue.tagger.presence(vectors, exclusion) > EXCLUDED
        return barred

    @cached_property
    def usable(self) -> np.ndarray:
        """For each shot of the index, whether it is worth opening."""
        usable = ~self.is_barred(self.catalogue.vectors, self.catalogue.tags)
        usable &= np.array([shot.measures.brightness > 0.02 for shot in self.catalogue.shots])
        for shot_id, notes in self.notes.items():
            usable[shot_id] &= all(note.kind != "unusable" for note in notes)
        return usable

    def caption(self, shot_id: int) -> str:
        written = [note.text for note in self.notes.get(shot_id, []) if note.kind == "caption"]
        return written[0] if written else self.catalogue.caption(shot_id)

    @cached_property
    def _bars_graphics(self) -> bool:
        """Footage that is nearly all graphics, such as a screen recording, is what its owner wants cut."""
        return not self.brief.allows_graphics and fmean(tag.graphic > GRAPHIC for tag in self.catalogue.tags) < 0.8

    def _of_all_shots(self, content: str) -> np.ndarray:
        """Relevance for each shot of the index; zero for those that cannot be used."""
        return self.relevance(content, self.catalogue.vectors, range(len(self.catalogue.shots))) * self.usable

    def _best_relevance(self, content: str) -> float:
        return float(np.sort(self.of_all_shots(content))[-3:].mean())

    def _nearest(self, content: str, limit: int) -> list[int]:
        """Shots that look like the content, from the scene index, and shots that have words written about them."""
        catalogue = self.catalogue
        if not content:
            relevance = self.of_all_shots("")
            best_of_files = [
                max((s.id for s in shots), key=relevance.__getitem__) for shots in catalogue.shots_of.values()
            ]
            return [*np.argsort(-relevance, kind="stable")[: 2 * limit].tolist(), *best_of_files[: 4 * limit]]
        queries = catalogue.model.embed_texts(list(dict.fromkeys([content, *alternatives(content)])))
        among = np.flatnonzero(self.usable).tolist()
        hits = [shot_id for query in queries for shot_id, _ in catalogue.footage.nearest(query, limit, among=among)]
        return [*hits, *sorted(self.notes, key=lambda shot_id: -self.of_all_shots(content)[shot_id])[:limit]]

    def _match(self, text: str, vectors: np.ndarray) -> np.ndarray:
        """In a whole phrase the subject drowns the setting, so the setting is also judged alone, given the subject."""
        whole = (self._standing(text, vectors) + self.catalogue.tagger.presence(vectors, text)) / 2
        parts = _RELATIONS.split(text)
        if len(parts) == 1:
            return whole
        subject, *settings = (self._match(part, vectors) for part in parts[:3])
        return 0.6 * whole + 0.4 * subject * (0.4 + 0.6 * np.mean(settings, axis=0))

    def _standing(self, text: str, vectors: np.ndarray) -> np.ndarray:
        query = self.catalogue.model.embed_texts([text])[0]
        if text not in self._best_cosines:
            self._best_cosines[text] = float(np.sort(self.catalogue.vectors @ query)[-3:].mean())
        return np.clip(1 - (self._best_cosines[text] - vectors @ query) / COSINE_SPAN, 0, 1)

    def _with_notes(self, content: str, scores: np.ndarray, shot_ids: Sequence[int]) -> np.ndarray:
        """Captions and speech that share the content's words close part of the gap to a perfect score."""
        for row, shot_id in enumerate(shot_ids):
            for note in self.notes.get(shot_id, []):
                shared = shared_terms(content, note.text)
                scores[row] += (1 - scores[row]) * shared * (1 if note.kind == "prompt" else WORDS_WEIGHT)
        return scores
