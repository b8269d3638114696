"""Entries that repeat or contradict one another, and notes that might be linked."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from knowledge_graph.entries import similar
from knowledge_graph.entries.model import Entry
from knowledge_graph.graph import note_links
from knowledge_graph.graph.model import Link
from knowledge_graph.graph.network import Graph
from knowledge_graph.runtime.project import lineage
from knowledge_graph.runtime.search import terms

_SAME_NOTE = 0.8
# A rule is compared with the few that share most of its rarest words, so that time stays linear.
_RARE_WORDS = 8
_HOLDERS = 30
_PARTNERS = 6


def duplicates(graph: Graph) -> list[Link]:
    notes = (link for link in graph.likenesses if link.strength >= _SAME_NOTE)
    return _open(graph, [*_rule_pairs(graph, "duplicate", "similar"), *notes])


def conflicts(graph: Graph) -> list[Link]:
    """Those that someone stated, and then those that the words suggest."""
    said = [link for link in graph.links if link.type == "contradicts"]
    return _open(graph, [*said, *_rule_pairs(graph, "contradiction", "contradicts")])


def suggestions(graph: Graph) -> list[Link]:
    """For each note that nobody has linked, the notes that share most of its words."""
    ties = (link for link in graph.links if link.type != "similar")
    linked = {end for link in ties for end in (link.source, link.target)}
    found = (link for link in graph.likenesses if not {link.source, link.target} <= linked)
    return _open(graph, [link._replace(type="related_to") for link in found])


def _rule_pairs(graph: Graph, relation: str, link_type: str) -> Iterator[Link]:
    rules = [rule for rule in graph.rules if not rule.is_skill_step]
    wordings = [similar.wording(rule) for rule in rules]
    for first, second in _meetings(rules, [each.words for each in wordings]):
        rule, other = rules[first], rules[second]
        # Mined rules share most of their words.
        if rule.id == other.id or rule.origin == other.origin == "history":
            continue
        if similar.between(wordings[first], wordings[second]) == relation:
            words, others = wordings[first].words, wordings[second].words
            shared = [w for w in note_links.words_of(rule.text) if terms.stem(w) in words & others]
            reason = f"both speak of {', '.join(shared[:4])}"
            yield Link(rule.id, link_type, other.id, terms.overlap(words, others), "words", reason)


def _meetings(rules: Sequence[Entry], words: list[set[str]]) -> Iterator[tuple[int, int]]:
    """Positions of rules worth comparing: in one module, or in one below the other."""
    frequency = Counter(word for each in words for word in each)
    above = [lineage(rule.module) for rule in rules]
    holders: dict[tuple[str, str], list[int]] = defaultdict(list)
    # Parents go first, and like wordings side by side.
    for at in sorted(range(len(rules)), key=lambda at: (len(above[at]), sorted(words[at]))):
        shared = [word for word in words[at] if frequency[word] > 1]
        near: Counter[int] = Counter()
        for word in sorted(shared, key=lambda word: (frequency[word], word))[:_RARE_WORDS]:
            for module in above[at]:
                near.update(holders.get((module, word), [])[: -_HOLDERS - 1 : -1])
        yield from ((at, partner) for partner, _ in near.most_common(_PARTNERS))
        for word in shared:
            holders[rules[at].module, word].append(at)


def _open(graph: Graph, links: list[Link]) -> list[Link]:
    """Each pair once, less those that were settled by superseding or withdrawing one of the two."""
    found: dict[frozenset[str], Link] = {}
    for link in sorted(links, key=lambda link: (link.origin != "stated", -link.strength)):
        ends = frozenset((link.source, link.target))
        if all(graph.items[end].status in ("", "admitted") for end in ends):
            found.setdefault(ends, link)
    return list(found.values())
