"""Entries that say the same thing, or the opposite, judged by their words."""

from collections.abc import Iterable
from typing import Literal

from knowledge_graph.entries.model import Entry, EntryJson
from knowledge_graph.runtime.knowledge import stances
from knowledge_graph.runtime.search.terms import overlap

Relation = Literal["duplicate", "contradiction"]

_ALIKE = 0.6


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


def _stance(entry: Entry) -> stances.Stance:
    return stances.of(entry.text, entry.section == "prohibition")
