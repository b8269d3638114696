"""Whether a hit in the repository's own text answers a question, or only shares its subject.

Points are rounded from a logistic regression on answerable and unanswerable questions.
"""

import math
import re

from knowledge_graph.runtime.search import terms
from knowledge_graph.runtime.search.retrieval import CONFIDENT_SIMILARITY, Hit
from knowledge_graph.search import precedents, reasons

_SURE = 6.2  # points
_FIELD = 4  # so many may all answer: a commit, its comment, its changelog entry
_PURPOSE_WORDS = 3
_ONE_DECISION = 1000  # characters of diff

# Shares of the question.
_LEAST_MATCHED = 0.35
_ENOUGH_SAID = 0.4
_ENOUGH_MATCHED_FIRST = 0.5
_ENOUGH_MATCHED = 0.6
_MOST = 0.75
_NEARLY_ALL = 0.9

_NEAR_BEST = 0.8

_NAME = re.compile(r"(?<=\s)(?=\w*?[A-Z_0-9])\w+")
# Nobody chose 0 or 1 from among other values.
_NUMBER = re.compile(r"(?<![\w.-])(?:[2-9]|[0-9]{2,})(?![\w-]|\.[0-9])")
_ALTERNATIVE = re.compile(r"\b(?:rather than|instead of|and not)\b(.+)", re.IGNORECASE)
_DENIAL = re.compile(r"n['’]t\b|\b(?:no|not|never|cannot)\b", re.IGNORECASE)
_ABSENT = re.compile(
    r"\b(?:(?:is|are) there no|can(?:['’]t|not)|(?:is|are)n['’]t there"
    r"|(?:not|\w+n['’]t)\b.*? (?:have|support|offer|provide|accept))\b(.+)",
    re.IGNORECASE,
)
_ASKS_NAME = re.compile(
    r"\b(?:is|are|was|were)\b.*(?<! a)(?<! the) (?:called|named) "
    r"(?!(?:in|on|with|from|by|before|after|when|inside|twice|at|for|first|last|again|only)\b)\w"
    r"|\bname of\b.*\bcomes? from\b",
    re.IGNORECASE,
)
_NAMING = re.compile(
    r"\b(?:renam\w+|naming|named (?:after|for)|(?:called|name[ds]?)\b[^.]* (?:because|so))\b",
    re.IGNORECASE,
)
_INTRODUCES = re.compile(r"(?:\S+: )?(?:add|feat|impl|introd|initial|expose)", re.IGNORECASE)


def note_leads(hits: list[Hit]) -> None:
    """Tell each how far it is ahead of the field, from 0 to 1. Many texts share a mere subject."""
    field = hits[_FIELD].score if len(hits) > _FIELD else 0
    for hit in hits:
        hit.data["lead"] = min(1, hit.score / field - 1) if field else 1


def answers(hit: Hit, best: Hit, question: str) -> bool:
    """Whether `hit` deserves high confidence. `best` is the first of its list."""
    if precedents.is_one(hit):
        return True
    values = _values(question)
    if not set(values) <= set(hit.words.terms):
        return False
    if not reasons.asks_why(question):
        return _stands_out(hit, best) and _share_said(hit) >= _ENOUGH_SAID
    if reasons.is_chore(hit) or reasons.matched(hit) < _LEAST_MATCHED:
        return False
    if values and not _explains_value(hit, values[0]):
        return False
    if not (reasons.gives_reason(hit) or (hit is best and _states_purpose(hit))):
        return False
    if _misses_the_point(hit, question):
        return False
    return _is_explicit(hit) or _signs(hit) - _doubts(hit, question) >= _SURE


def is_beside_the_point(entry: Hit, rival: Hit, question: str) -> bool:
    """Whether a rule or note that holds many words of a why-question lacks those that matter.

    A few nodes cannot tell rare words from common ones. The repository, where `rival` lies, can.
    """
    if not reasons.asks_why(question) or entry.similarity >= CONFIDENT_SIMILARITY:
        return False
    held = entry.words.close_terms
    share = sum(rival.words.shares.get(term, 0) for term in held)
    return share < _ENOUGH_MATCHED_FIRST or not set(_values(question)) <= set(held)


def _misses_the_point(hit: Hit, question: str) -> bool:
    """Code shows neither what was left out nor why a name was chosen, so the words must."""
    if _ASKS_NAME.search(question):
        return not _NAMING.search(hit.text)
    if not (absent := _ABSENT.search(question)):
        return False
    rarest = max(_telling(hit, absent[1]), key=hit.words.shares.__getitem__, default="")
    return bool(rarest) and terms.root(rarest) not in _said(hit)


def _signs(hit: Hit) -> float:
    points: float = 2.5 * hit.data.get("lead", 1) + 1.7 * math.log1p(len(hit.words.terms))
    # A question ends with what it is after, more often than not.
    last = [term for term in hit.words.shares if not reasons.is_loose(term)][-1:]
    points += 0.5 * any(terms.root(term) in _said(hit) for term in last)
    if hit.kind == "commit":
        # The reason for a small change is the reason for each line of it, in whatever words.
        points -= 0.3 * math.log(max(2 * hit.data["size"] / reasons.SMALL_DIFF, 0.25))
        # A new feature's message says what it is for, and seldom why a detail is as it is.
        points -= 0.6 * bool(_INTRODUCES.match(hit.title))
        return points + 2.1 * bool(hit.data.get("shipped"))
    if hit.data.get("words"):  # A remark to whoever changes the code.
        return points + 3.1
    return points + 2.1 * bool(hit.kind == "changelog" or reasons.CAUSE.search(hit.text))


def _doubts(hit: Hit, question: str) -> float:
    """Points against, for each thing in the question that the hit does not speak of."""
    points = 0.0
    names = [split[-1] for name in _NAME.findall(question) if (split := terms.split(name))]
    if any(name in hit.words.shares and name not in hit.words.terms for name in names):
        points += 0.9
    if alternative := _ALTERNATIVE.search(question):
        new = set(_telling(hit, alternative[1])) - set(terms.split(question[: alternative.start()]))
        points += 0.8 * bool(new and _said(hit).isdisjoint(map(terms.root, new)))
    if numbers := _NUMBER.findall(question):
        points += 0.5 if _is_about(hit, numbers) else 3
    if foreign := [term for term in hit.words.unknown if not reasons.is_loose(term)]:
        # The asker's own word for something, or else a thing that the repository never heard of.
        is_sought = _telling(hit, question)[-1:] == foreign[-1:]
        points += 0.6 + 1.3 * is_sought + 1.1 * bool(alternative or _DENIAL.search(question))
    return points


def _is_about(hit: Hit, numbers: list[str]) -> bool:
    """It names them, or it explains so little code that it can hardly be about anything else."""
    if set(numbers) <= set(_NUMBER.findall(hit.text)):
        return True
    is_narrow = hit.data["size"] <= _ONE_DECISION if hit.kind == "commit" else hit.data.get("words")
    return bool(is_narrow) and reasons.matched(hit) >= _MOST


def _explains_value(hit: Hit, value: str) -> bool:
    """Many texts state a value. Few say why it is that one."""
    if hit.kind == "doc":
        sentences = re.split(r"(?<=[.!?])\s|\n\n", hit.text)
        return any(reasons.CAUSE.search(each) and value in each for each in sentences)
    is_discussed = hit.data.get("words", 0) >= reasons.EXPLAINING_WORDS and value in hit.text
    return is_discussed or bool(reasons.CAUSE.search(hit.text))


def _states_purpose(hit: Hit) -> bool:
    """A commit that made just what is asked about, and whose subject says what that was for."""
    new = set(map(terms.root, terms.split(hit.title))) - set(map(terms.root, hit.words.shares))
    is_whole = reasons.matched(hit) >= _NEARLY_ALL
    return hit.kind == "commit" and is_whole and len(new) >= _PURPOSE_WORDS


def _stands_out(hit: Hit, best: Hit) -> bool:
    if hit is best:
        return reasons.matched(hit) >= _ENOUGH_MATCHED_FIRST
    is_near = hit.score >= _NEAR_BEST * best.score
    return _is_explicit(hit) or (is_near and reasons.matched(hit) >= _ENOUGH_MATCHED)


def _is_explicit(hit: Hit) -> bool:
    return _share_said(hit) >= _NEARLY_ALL and bool(reasons.CAUSE.search(hit.text))


def _values(question: str) -> list[str]:
    """The numbers that can be looked up: one digit is no term."""
    return [number for number in _NUMBER.findall(question) if len(number) > 1]


def _telling(hit: Hit, part: str) -> list[str]:
    """The terms that were searched for in this part of the question, less the loose ones."""
    return [t for t in terms.split(part) if t in hit.words.shares and not reasons.is_loose(t)]


def _said(hit: Hit) -> set[str]:
    """The roots of the words that a reader is shown."""
    return set(map(terms.root, terms.split(f"{hit.title} {hit.text}")))


def _share_said(hit: Hit) -> float:
    said = _said(hit)
    return sum(share for term, share in hit.words.shares.items() if terms.root(term) in said)
