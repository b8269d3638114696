"""Links that follow from others, by the composition rules in the settings."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from knowledge_graph.core.errors import UserError
from knowledge_graph.graph.model import SYMMETRIC, TYPES, Link, chosen

MAX_LINKS = 20_000
MAX_CHAIN = 6

_RULE = re.compile(r"([\w-]+)\s*\+\s*([\w-]+)\s*=\s*([\w-]+)")

Rule = tuple[str, str, str]


def parse(written: Sequence[str]) -> list[Rule]:
    rules = []
    for text in written:
        if not (parts := _RULE.fullmatch(text[:200])):
            raise UserError(
                f"composition_rules: {text[:80]!r} must look like `part_of + part_of = part_of`."
            )
        first, second, result = (
            chosen(p, TYPES, "type for composition_rules") for p in parts.groups()
        )
        rules.append((first, second, result))
    return rules


def infer(links: Sequence[Link], rules: Sequence[Rule]) -> list[Link]:
    """Up to MAX_LINKS new links, those of the shortest chains first."""
    used = {name for rule in rules for name in rule[:2]}
    given = [way for link in links if link.type in used for way in _ways(link)]
    known = {way[:3] for link in links for way in _ways(link)}
    leaving, entering = defaultdict(list), defaultdict(list)
    for link in given:
        leaving[link.source, link.type].append((link, link.sentence))
        entering[link.target, link.type].append((link, link.sentence))

    def compositions(link: Link, chain: str) -> Iterator[Link]:
        for first, second, result in rules:
            for after, text in leaving[link.target, second] if link.type == first else ():
                yield _composed(link, after, result, f"{chain}, and {text}")
            for before, text in entering[link.source, first] if link.type == second else ():
                yield _composed(before, link, result, f"{text}, and {chain}")

    found: list[Link] = []
    latest = [(link, link.sentence) for link in given]
    for _ in range(MAX_CHAIN - 1):
        before = len(found)
        for link in (new for each in latest for new in compositions(*each)):
            if link.source != link.target and link[:3] not in known:
                known.update(way[:3] for way in _ways(link))
                found.append(link)
                if len(found) == MAX_LINKS:
                    return found
        latest = [(way, link.reason) for link in found[before:] for way in _ways(link)]
    return found


def _ways(link: Link) -> tuple[Link, ...]:
    if link.type in SYMMETRIC:
        return link, link._replace(source=link.target, target=link.source)
    return (link,)


def _composed(first: Link, second: Link, link_type: str, reason: str) -> Link:
    """It holds while both do."""
    strength = first.strength * second.strength
    start = max(first.valid_from, second.valid_from)
    end = min(filter(None, (first.valid_until, second.valid_until)), default="")
    return Link(first.source, link_type, second.target, strength, "inferred", reason, start, end)
