"""From a question to hits: word scores, what else is known of each document, and its passage."""

from __future__ import annotations

import time

from knowledge_graph.runtime import jsonio, lookup
from knowledge_graph.runtime.search import ranker, votes
from knowledge_graph.runtime.search.postings import Postings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from sqlite3 import Connection
    from typing import Any

    from knowledge_graph.runtime.search.usage import Usage

    # For the documents nearest in meaning: how near from 0 to 1, the cosine, and which passage.
    Nearness = Mapping[int, tuple[float, float, int]]

FADED = 0.7
HALF_LIFE = 180 * 86_400
VOTE_WEIGHT = 2.5
MEANING_WEIGHT = 0.4
CONFIDENT_COVERAGE = 0.45
CONFIDENT_SIMILARITY = 0.5
_CONFIDENT_LONE_TERM = 0.65
_BROAD_VOTE = 0.3


class Hit:
    """One document and its best passage. `score` is the sum of `parts` times each of `priors`."""

    def __init__(self, words: ranker.Scored, parts: dict[str, float], row: Sequence[Any]) -> None:
        self.words = words
        self.parts = parts
        self.priors: dict[str, float] = {}
        self.kind: str = row[0]
        self.key: str = row[1]
        self.path: str = row[2]
        self.title: str = row[3]
        self.time: float = row[4]
        self.data: dict[str, Any] = jsonio.loads(row[6])
        self.text, self.line, self.ref = "", 0, ""
        self.similarity = 0.0
        if row[5]:
            age = max(0, time.time() - self.time)
            self.priors["age"] = FADED + (1 - FADED) * 0.5 ** (age / HALF_LIFE)

    @property
    def score(self) -> float:
        score = sum(self.parts.values())
        for factor in self.priors.values():
            score *= factor
        return score

    @property
    def confidence(self) -> str:
        needed = CONFIDENT_COVERAGE if self.words.close_terms[1:] else _CONFIDENT_LONE_TERM
        in_words = self.words.coverage >= needed
        return "high" if in_words or self.similarity >= CONFIDENT_SIMILARITY else "low"


def find(
    stores: Sequence[Connection],
    question: str,
    limit: int = 8,
    labels: Sequence[Sequence[str]] = (),
    period: tuple[float, float] | None = None,
    *,
    nearness: Callable[[Postings], Nearness] | None = None,
    used: Mapping[str, Usage] | None = None,
    weights: ranker.Weights = ranker.USUAL,
) -> list[Hit]:
    """The best documents of up to four stores, best first. `Postings` explains the filters.

    Past commits vote if the first store is the project's index.
    """
    source = Postings(stores, labels, period)
    if not source.documents:
        return []
    words = ranker.words_of(question)
    shares = votes.shares(stores[0], words) if lookup.has_part(stores[0], votes.PART_NAME) else {}
    near = nearness(source) if nearness else {}
    # A vote alone brings a node in only if it is broad, and only where no filter could exclude it.
    voted = {d for d, share in shares.items() if share >= _BROAD_VOTE and not (labels or period)}
    scored = ranker.score(source, words, limit, [*shares, *near], weights)
    scored = [
        each for each in scored if each.terms or each.document in voted or each.document in near
    ]
    parts = _parts(scored, shares, near)
    # Priors are mild, so they cannot lift a document from far below.
    leading = sorted(scored, key=lambda each: -sum(parts[each.document].values()))[: limit * 2 + 4]
    columns = "kind, key, path, title, time, fades, data"
    rows = {row[0]: row[1:] for row in source.describe([e.document for e in leading], columns)}
    found = [Hit(e, parts[e.document], rows[e.document]) for e in leading if e.document in rows]
    for hit in found:
        _cite(hit, source, near)
        if used and hit.path in used:
            hit.priors["use"] = used[hit.path].lift
    return sorted(found, key=lambda hit: -hit.score)[:limit]


def _parts(
    scored: list[ranker.Scored], shares: dict[int, float], near: Nearness
) -> dict[int, dict[str, float]]:
    """By document, what its score is the sum of. Words give the best of them 1."""
    best = max((each.score for each in scored), default=0) or 1
    # Where one passage holds the whole question, history has little to add.
    answered = max((each.coverage for each in scored), default=0) ** 4
    vote_weight = VOTE_WEIGHT * (1 - 0.8 * answered)
    found = {}
    for each in scored:
        parts = found[each.document] = {name: part / best for name, part in each.parts.items()}
        parts["commits"] = vote_weight * shares.get(each.document, 0)
        if each.document in near:
            parts["meaning"] = MEANING_WEIGHT * near[each.document][0]
    return found


def _cite(hit: Hit, source: Postings, near: Nearness) -> None:
    place = hit.words.passage
    if hit.words.document in near:
        _, hit.similarity, nearest = near[hit.words.document]
        place = place if hit.words.coverage >= CONFIDENT_COVERAGE else nearest
    if passage := source.passage(place):
        hit.text, hit.line, hit.ref, hit.time, hit.priors["origin"] = passage
