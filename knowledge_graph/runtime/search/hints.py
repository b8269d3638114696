"""Whether a prompt clearly matches one node, note or skill. Mostly it does not."""

from __future__ import annotations

from knowledge_graph.runtime.search import retrieval, terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Sequence
    from sqlite3 import Connection

    from knowledge_graph.runtime.search.retrieval import Hit

_COMPARED = 4
_MIN_VOTE = 1.0
_MIN_LEAD = 0.8
_MIN_COVERAGE = 0.45
_FEW_TERMS, _MANY_TERMS = 3, 4
_MAX_RIVAL = 0.55


def clear_match(stores: Sequence[Connection], question: str, retired: Container[str]) -> Hit | None:
    """The one document that stands out, by its words or by past commits and its words together."""
    by_title: dict[str, Hit] = {}
    for hit in retrieval.find(stores, question, _COMPARED):
        # Left out before the comparison, as it would be a close rival to its own successor.
        if hit.key in retired or hit.ref in retired or "superseded" in hit.data:
            continue
        # The root's node is always loaded, and speaks of everything.
        if hit.kind != "node" or not _is_root(hit.path):
            # A skill or node that is copied for each host is no rival to itself.
            by_title.setdefault(hit.title, hit)
    hits = list(by_title.values())
    best = _by_words(hits) or _by_history(hits) if hits else None
    return best if best and not _may_be_talk(best) else None


def _may_be_talk(hit: Hit) -> bool:
    """Some rule holds any two plain words. A prompt of so few must use the document's own name."""
    is_short = not terms.names_subject(list(hit.words.shares), _FEW_TERMS)
    return is_short and not terms.names_subject(hit.words.name_terms, 1)


def _is_root(path: str) -> bool:
    return "/" not in path.removeprefix(".claude/")


def _by_history(hits: list[Hit]) -> Hit | None:
    best = hits[0]
    lead = best.score - (hits[1].score if hits[1:] else 0)
    is_clear = best.parts["commits"] >= _MIN_VOTE and lead >= _MIN_LEAD
    return best if is_clear and terms.names_subject(best.words.terms) else None


def _by_words(hits: list[Hit]) -> Hit | None:
    best = max(hits, key=lambda hit: hit.words.score)
    is_skill = "skill" in best.data
    # Commits vote only for modules, so nothing else is held to compete with their vote.
    if best.kind == "node" and not is_skill:
        rival = max((hit.score for hit in hits if hit is not best), default=0) / best.score
    else:
        rival = max((h.words.score for h in hits if h is not best), default=0) / best.words.score
    # A skill is for what its description says, whatever else its text mentions.
    close = best.words.name_terms if is_skill else best.words.close_terms
    covers = best.words.coverage >= _MIN_COVERAGE or terms.names_subject(close, _MANY_TERMS)
    return best if covers and terms.names_subject(close) and rival <= _MAX_RIVAL else None
