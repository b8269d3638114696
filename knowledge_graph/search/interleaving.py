"""One list from the hits in rules and notes, and those in the repository's own text."""

from itertools import chain, pairwise, zip_longest

from knowledge_graph.search import reasons
from knowledge_graph.search.answers import HitReport

_GOVERNING = 3


def combined(question: str, known: list[HitReport], found: list[HitReport]) -> list[HitReport]:
    """Each list keeps its order. Their scores do not compare, so none may top the one before it."""
    if not (known and found):
        return known or found
    first = _through_last_answer(known)
    second = _through_last_answer(found)
    if reasons.asks_why(question):
        second = max(second, _GOVERNING)
    elif not (second and reasons.is_question(question)):
        # A task or a few keywords: the nodes that govern it matter most, whatever their words.
        first = max(first, _GOVERNING)
    rest = chain.from_iterable(zip_longest(known[first:], found[second:]))
    hits = [*known[:first], *found[:second], *filter(None, rest)]
    for before, hit in pairwise(hits):
        if hit["score"] > before["score"]:
            if "explain" in hit:
                hit["explain"]["times"]["place"] = round(before["score"] / hit["score"], 3)
            hit["score"] = before["score"]
    return hits


def _through_last_answer(hits: list[HitReport]) -> int:
    return max((n for n, hit in enumerate(hits, 1) if hit["confidence"] == "high"), default=0)
