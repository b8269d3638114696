"""Entries that say the same thing, or the opposite, judged by their words."""

import re
from collections.abc import Iterable
from typing import Literal

from knowledge_graph.entries.model import Entry, EntryJson
from knowledge_graph.runtime.search import terms
from knowledge_graph.runtime.search.terms import overlap

Relation = Literal["duplicate", "contradiction"]

_ALIKE = 0.6
_MOOD = frozenset(
    {"never", "always", "avoid", "must", "prefer", "use", "using", "dont", "instead", "rather"}
)
_CHINESE_MOOD = re.compile("禁止|严禁|不要|不得|不允许|避免|必须|总是|始终|应该")
_NEGATION = re.compile(
    r"\b(?:never|not|don't|dont|avoid|instead of|rather than|over)\b"
    r"|禁止|严禁|不要|不得|不允许|避免",
    re.IGNORECASE,
)
# Not `terms.root`: it takes "changes" for "changelog", and a false duplicate blocks a proposal.
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|e|s)$")


class Resemblance(EntryJson):
    relation: Relation


def relation(one: Entry, other: Entry) -> Relation | None:
    (wanted, banned), (others_wanted, others_banned) = _stance(one), _stance(other)
    agreeing = overlap(wanted, others_wanted) + overlap(banned, others_banned)
    opposing = overlap(wanted, others_banned) + overlap(banned, others_wanted)
    if overlap(wanted | banned, others_wanted | others_banned) >= _ALIKE:
        return "contradiction" if opposing > agreeing else "duplicate"
    # "Use pnpm, never npm" against "Use npm": one bans just what the other asks for.
    clash = max(overlap(wanted, others_banned), overlap(banned, others_wanted))
    return "contradiction" if clash >= _ALIKE else None


def report(entry: Entry, others: Iterable[Entry]) -> list[Resemblance]:
    """Those of `others` that `entry` repeats or contradicts, contradictions first."""
    found: list[Resemblance] = []
    for other in others:
        if other.id != entry.id and (kind := relation(entry, other)):
            found.append({**other.as_json(), "relation": kind})
    return sorted(found, key=lambda each: each["relation"] == "duplicate")[:5]


def _stance(entry: Entry) -> tuple[set[str], set[str]]:
    """The words of what a rule asks for, and of what it rules out."""
    text = entry.text.replace("’", "'")
    if not _NEGATION.search(text):
        return (set(), _words(text)) if entry.section == "prohibition" else (_words(text), set())
    wanted, banned = set(), set()
    for clause in re.split(r"[;:；：，。—→]|[.,] ", text):
        before, *after = _NEGATION.split(clause)
        wanted |= _words(before)
        banned |= _words(" ".join(after))
    return wanted, banned


def _words(text: str) -> set[str]:
    found = terms.split(_CHINESE_MOOD.sub(" ", text))
    return {_ENDING.sub("", term) for term in found if term not in _MOOD}
