"""Entries that say the same thing, or the opposite, judged by their words."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from knowledge_graph.entries.model import Entry, EntryJson
from knowledge_graph.runtime.knowledge import stances
from knowledge_graph.runtime.search.terms import overlap

Relation = Literal["duplicate", "contradiction"]

_ALIKE = 0.6
_SAME = 0.8
_OPPOSITES = (
    *(("before", "after"), ("above", "below"), ("inside", "outside"), ("first", "last")),
    *(("with", "without"), ("more", "less"), ("most", "least"), ("true", "false")),
    *(("enable", "disable"), ("include", "exclude"), ("lowercase", "uppercase")),
)
_NUMBER = re.compile(r"(?<![\w.#-])\d+(?:[.,]\d+)*")
_CODE = re.compile(r"`([^`]+)`")
_CHOICE = re.compile(r"(?i)\W*(?:always )?(?:use|prefer) (.{1,60}?) (?:for|to|in|as|when) (.+)")


class Resemblance(EntryJson):
    relation: Relation


@dataclass(frozen=True)
class Wording:
    """What is compared of a text."""

    wanted: set[str]
    banned: set[str]
    words: set[str]  # both of those
    poles: set[str]  # its words among the opposites, most of which search leaves out
    numbers: set[str]
    code: set[str]
    choice: set[str]  # "tabs" in "Use tabs for indentation"
    purpose: set[str]  # and "indentation"


def relation(one: Entry, other: Entry) -> Relation | None:
    return between(wording(one), wording(other))


def wording(entry: Entry) -> Wording:
    return _wording(entry.text, entry.section == "prohibition")


def between(one: Wording, other: Wording) -> Relation | None:
    if _chooses_otherwise(one, other):
        return "contradiction"
    if overlap(one.words - one.numbers, other.words - other.numbers) < _ALIKE:
        # "Use pnpm, never npm" against "Use npm": one bans just what the other asks for.
        clash = max(overlap(one.wanted, other.banned), overlap(one.banned, other.wanted))
        return "contradiction" if clash >= _ALIKE else None
    if _each_has_more(one.code, other.code):
        return None  # The same said of different things.
    agreeing = overlap(one.wanted, other.wanted) + overlap(one.banned, other.banned)
    opposing = overlap(one.wanted, other.banned) + overlap(one.banned, other.wanted)
    # "Never push before testing" agrees with "Push after testing".
    if (opposing > agreeing) != _has_opposites(one.poles, other.poles):
        return "contradiction"
    if _each_has_more(one.numbers, other.numbers):
        return "contradiction" if len(one.numbers ^ other.numbers) == 2 else None
    return "duplicate"


def report(entry: Entry, others: Iterable[Entry]) -> list[Resemblance]:
    """Those of `others` that `entry` repeats or contradicts, contradictions first."""
    found: list[Resemblance] = []
    for other in others:
        if other.id != entry.id and (kind := relation(entry, other)):
            found.append({**other.as_json(), "relation": kind})
    return sorted(found, key=lambda each: each["relation"] == "duplicate")[:5]


@lru_cache(4096)
def _wording(text: str, is_prohibition: bool) -> Wording:
    wanted, banned = stances.of(text, is_prohibition)
    spelled = set(re.findall(r"[a-z]+", text.lower()))
    chosen = None if banned else _CHOICE.match(text)
    return Wording(
        wanted,
        banned,
        wanted | banned,
        poles={word for pair in _OPPOSITES for word in pair if word in spelled},
        numbers=set(_NUMBER.findall(text)),
        code=set(_CODE.findall(text)),
        choice=stances.of(chosen[1])[0] if chosen else set(),
        purpose=stances.of(chosen[2])[0] if chosen else set(),
    )


def _chooses_otherwise(one: Wording, other: Wording) -> bool:
    if not _each_has_more(one.choice, other.choice):
        return False
    return overlap(one.purpose, other.purpose) >= _SAME and one.poles == other.poles


def _each_has_more(one: set[str], other: set[str]) -> bool:
    return not (one <= other or other <= one)


def _has_opposites(one: set[str], other: set[str]) -> bool:
    for first, second in _OPPOSITES if _each_has_more(one, other) else ():
        if {first, second} <= one ^ other and (first in one) != (second in one):
            return True
    return False
