"""The one ranker: BM25 for each field of a document, plus BM25 for its best passage."""

from __future__ import annotations

from math import log

from knowledge_graph.runtime.search import terms
from knowledge_graph.runtime.search.postings import (
    DOCUMENT_SHIFT,
    FIELD_SHIFT,
    FIELDS,
    MAX_LENGTH,
    NAME,
    TEXT,
    Postings,
    posting,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

K1, B = 1.2, 0.75
FIELD_NAMES = ("text", "name", "files")
FIELD_WEIGHTS = (0.5, 1.0, 0.5)
PASSAGE_WEIGHT = 0.5
MAX_TERMS = 32
CANDIDATES = 50
_EVERYDAY = 0.3  # what a word such as `add` counts towards covering a question


class Weights:
    """What each field counts, in the order of FIELDS, and what the best passage does.

    `words` holds the terms that count more or less than their rarity says.
    """

    def __init__(
        self,
        fields: tuple[float, float, float],
        passage: float,
        words: dict[str, float] | None = None,
    ) -> None:
        self.words = words or {}
        self.fields = fields
        self.passage = passage


USUAL = Weights(FIELD_WEIGHTS, PASSAGE_WEIGHT)


class Scored:
    """How well one document's words match: `parts` add up to `score`."""

    def __init__(self, document: int) -> None:
        self.document = document
        self.parts = dict.fromkeys((*FIELD_NAMES, "passage"), 0.0)
        self.score = 0.0
        self.terms: list[str] = []
        self.passage = posting(document, TEXT)
        # The terms in that passage or in the name, and their share of the question by rarity.
        self.close_terms: list[str] = []
        self.coverage = 0.0
        self.name_terms: list[str] = []
        self.shares: dict[str, float] = {}  # of every term in the question, matched or not
        self.unknown: list[str] = []  # the terms that no document holds


class _Term:
    """A term's postings: all of them, or the newest if it is too common to read in full."""

    def __init__(self, word: str, source: Postings, weight: float = 1) -> None:
        self.word = word
        self.found, share = source.newest([word], 500 + source.passages // 100)
        self.is_common, self.is_unknown = share < 1, not self.found
        self.total = len(self.found) / share
        self.counts = _tally([found >> FIELD_SHIFT for found in self.found])
        fields = [place & 3 for place in self.counts]
        self.rarity = [weight * _rarity(fields.count(f) / share, source.documents) for f in FIELDS]
        self.passage_rarity = weight * _rarity(self.total, source.passages)
        self.importance = self.passage_rarity * (_EVERYDAY if word in terms.EVERYDAY else 1)

    def narrow(self, source: Postings, documents: set[int]) -> None:
        # Looking a term up in one document is slow, so only those not yet read are looked at.
        unread = source.older_than(self.found, documents) if self.is_common else set()
        read = documents - unread
        self.found = [found for found in self.found if found >> DOCUMENT_SHIFT in read]
        self.found += source.within(self.word, unread, self.total)
        self.counts = _tally([found >> FIELD_SHIFT for found in self.found])


def words_of(question: str) -> list[str]:
    return list(dict.fromkeys(terms.split(question)))[:MAX_TERMS]


def score(
    source: Postings,
    words: list[str],
    wanted: int,
    also: Iterable[int] = (),
    weights: Weights = USUAL,
) -> list[Scored]:
    """At least the best `wanted` documents that hold any of `words`, and those in `also`."""
    asked = _distinct([_Term(word, source, weights.words.get(word, 1)) for word in words])
    chosen = _candidates(source, asked, CANDIDATES + wanted, weights).union(also)
    sizes = {row[0]: row[1:] for row in source.describe(chosen, "text_size, name_size, files_size")}
    scored = {document: Scored(document) for document in sizes}
    for term in asked:
        term.narrow(source, set(scored))
        for place, count in term.counts.items():
            each, field = scored[place >> 2], place & 3
            length = sizes[each.document][field] * source.documents / source.sizes[field]
            gain = weights.fields[field] * term.rarity[field] * _saturated(count, length)
            each.parts[FIELD_NAMES[field]] += gain
            if term.word not in each.terms:
                each.terms.append(term.word)
    _score_passages(source, asked, scored, weights.passage)
    _measure_coverage(asked, scored)
    for each in scored.values():
        each.score = sum(each.parts.values())
    return sorted(scored.values(), key=lambda each: (-each.score, each.document))


def _distinct(asked: list[_Term]) -> list[_Term]:
    """`session` and `sessions` are one term to the index, and must count once."""
    kept: list[_Term] = []
    for term in asked:
        if not any(term.word[:4] == k.word[:4] and term.found == k.found for k in kept):
            kept.append(term)
    return kept


def _candidates(source: Postings, asked: list[_Term], wanted: int, weights: Weights) -> set[int]:
    """The likeliest documents, by a score that leaves out lengths and so needs no look-up."""
    rough: dict[int, float] = {}
    for term in asked:
        gains = [w * rarity for w, rarity in zip(weights.fields, term.rarity, strict=True)]
        gains[TEXT] += weights.passage * term.passage_rarity
        for place, count in term.counts.items():
            gain = gains[place & 3] * count / (count + 0.2)
            rough[place >> 2] = rough.get(place >> 2, 0) + gain
    chosen = set(sorted(rough, key=rough.__getitem__, reverse=True)[:wanted])
    common = sorted((t for t in asked if t.is_common), key=lambda t: -t.passage_rarity)
    # Old documents that hold only common terms were not read. Those that hold several matter.
    for size in {min(len(common), 2), min(len(common), 4)} - {0, 1}:
        together, _ = source.newest([term.word for term in common[:size]], wanted // 3)
        chosen.update(found >> DOCUMENT_SHIFT for found in together)
    return chosen


def _score_passages(
    source: Postings, asked: list[_Term], scored: dict[int, Scored], weight: float
) -> None:
    held: dict[int, float] = {}
    for term in asked:
        for found in term.found:
            if found >> FIELD_SHIFT & 3 == TEXT:
                held[found] = held.get(found, 0) + term.passage_rarity
    for found in sorted(held):
        each = scored[found >> DOCUMENT_SHIFT]
        length = (found & MAX_LENGTH) * source.passages / source.sizes[TEXT]
        # A passage counts a term once however long it is, so its length matters less.
        gain = weight * held[found] * _saturated(1, length, B / 3)
        if gain > each.parts["passage"]:
            each.parts["passage"], each.passage = gain, found


def _measure_coverage(asked: list[_Term], scored: dict[int, Scored]) -> None:
    whole = sum(term.importance for term in asked)
    shares = {term.word: term.importance / whole for term in asked}
    unknown = [term.word for term in asked if term.is_unknown]
    for each in scored.values():
        each.shares, each.unknown = shares, unknown
    for term in asked:
        found = set(term.found)
        for each in scored.values():
            if is_named := each.document << 2 | NAME in term.counts:
                each.name_terms.append(term.word)
            if is_named or each.passage in found:
                each.close_terms.append(term.word)
                each.coverage += shares[term.word]


def _rarity(holders: float, total: int) -> float:
    """Lucene's IDF, which unlike FTS5's own stays above zero in a store of two documents."""
    return log((total + 1) / (min(max(holders, 1), total) + 0.5))


def _saturated(count: int, relative_length: float, b: float = B) -> float:
    return count * (K1 + 1) / (count + K1 * (1 - b + b * relative_length))


def _tally(values: Iterable[int]) -> dict[int, int]:
    counts: dict[int, int] = {}
    try:
        # What `Counter` counts with, without the time that `collections` takes to import.
        from _collections import _count_elements  # type: ignore[import-not-found]
    except ImportError:
        from collections import Counter

        return Counter(values)
    _count_elements(counts, values)
    return counts
