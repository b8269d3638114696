"""Questions that start from an item: what is near it, what it reaches, and the way to another."""

from collections.abc import Callable, Collection
from itertools import pairwise
from typing import Any, NamedTuple

from knowledge_graph.graph.model import STATED_TYPES, Link
from knowledge_graph.graph.network import Graph, as_json, is_of
from knowledge_graph.graph.reports import Report
from knowledge_graph.runtime.project import module_of

# Everything shares a folder with something, so that says less than any other link.
_CONTAINMENT = 0.25
_FADING = 0.7
_FAINTEST = 0.05
# A co-change's strength is that of its stronger direction.
_WEAKER_WAY = 0.5
# Which way a change travels along a link: `in` is from its target to its source.
_SPREADS = {
    "imports": "in",
    "depends_on": "in",
    "builds_on": "in",
    "specializes": "in",
    "references": "in",
    "wikilink": "in",
    "part_of": "out",
    "read_before": "out",
    "co_change": "both",
    "related_to": "both",
}


class Reach(NamedTuple):
    score: float
    links: tuple[Link, ...]


def neighbors(
    graph: Graph, start: str, depth: int, direction: str, types: Collection[str]
) -> dict[str, Reach]:
    """The nearest first, and then the most strongly tied."""

    def weight(link: Link, end: str) -> float | None:
        return _closeness(link) if is_of(link, types) and link.leads(end, direction) else None

    found = _spread(graph, {start: Reach(1, ())}, depth, weight, shortest=True)
    del found[start]
    return dict(sorted(found.items(), key=lambda e: (len(e[1].links), -e[1].score, e[0])))


def impact(graph: Graph, start: str, depth: int, types: Collection[str]) -> dict[str, Reach]:
    """What a change to `start` may reach, the likeliest first."""
    around = _around(graph, start)
    # Go imports a folder, and with it each file there but the tests.
    package = module_of(start) if start.endswith(".go") and not start.endswith("_test.go") else ""

    def weight(link: Link, end: str) -> float | None:
        direction = _SPREADS.get(link.type)
        if not (direction and is_of(link, types) and link.leads(end, direction)):
            return None
        if end in around:
            # What is mined is known for each file and each module, so it needs no stand-in.
            is_written = link.type in (*STATED_TYPES, "references", "wikilink")
            return link.strength if is_written or (end, link.type) == (package, "imports") else None
        is_weaker_way = link.type == "co_change" and end == link.target
        return (
            link.strength * (1 if end == start else _FADING) * (_WEAKER_WAY if is_weaker_way else 1)
        )

    found = _spread(graph, {start: Reach(1, ()), **around}, depth, weight)
    reached = (
        (name, reach)
        for name, reach in found.items()
        if name != start and name not in around and reach.score >= _FAINTEST
    )
    return dict(sorted(reached, key=lambda e: (-e[1].score, e[0])))


def reported(graph: Graph, start: str, found: dict[str, Reach], limit: int) -> Report:
    """Each item has the links that lead to it as `via`; `context` has their other ends."""
    shown = dict(list(found.items())[:limit])
    items = [
        graph.described(name, depth=len(links), score=round(score, 3), via=as_json(links))
        for name, (score, links) in shown.items()
    ]
    links = dict.fromkeys(link for reach in shown.values() for link in reach.links)
    passed = dict.fromkeys([start, *(end for k in links for end in (k.source, k.target))])
    return {
        "start": graph.described(start),
        "context": [graph.described(name) for name in passed if name not in shown],
        "items": items,
        "links": as_json(links),
        "total": len(found),
    }


def path(graph: Graph, start: str, end: str, direction: str, types: Collection[str]) -> Report:
    """The shortest way over strong links; `items` is empty if there is none."""
    import networkx as nx

    def best(here: str, links: list[Link]) -> Link | None:
        usable = (link for link in links if is_of(link, types) and link.leads(here, direction))
        return max(usable, key=_closeness, default=None)

    def cost(here: str, _: str, edge: dict[str, Any]) -> float | None:
        link = best(here, edge["links"])
        return 1 / max(_closeness(link), 0.01) if link else None

    try:
        _, names = nx.bidirectional_dijkstra(graph.network, start, end, cost)
    except nx.NetworkXNoPath:
        names = []
    steps = (best(a, graph.network[a][b]["links"]) for a, b in pairwise(names))
    items = [graph.described(name) for name in names]
    return {"items": items, "links": as_json(filter(None, steps)), "total": len(names)}


def _closeness(link: Link) -> float:
    return _CONTAINMENT if link.type == "contains" else link.strength


def _around(graph: Graph, start: str) -> dict[str, Reach]:
    """What holds `start` and what it holds, all of which a change to it is a change to."""
    found = {start: Reach(1, ())}
    for direction in ("in", "out"):
        waiting = [start]
        for name in waiting:
            for link in graph.touching[name]:
                if link.type == "contains" and link.leads(name, direction):
                    waiting.append(link.other(name))
                    found[waiting[-1]] = Reach(_FADING, (*found[name].links, link))
    del found[start]
    return found


def _spread(
    graph: Graph,
    starts: dict[str, Reach],
    depth: int,
    weight: Callable[[Link, str], float | None],
    shortest: bool = False,
) -> dict[str, Reach]:
    """The strongest chain of at most `depth` links to each item; of the `shortest`, if asked."""
    found, edge = dict(starts), starts
    for _ in range(depth):
        reached: dict[str, Reach] = {}
        for name, (score, links) in edge.items():
            for link in graph.touching[name]:
                other = link.target if link.source == name else link.source
                if other in (found if shortest else starts):
                    continue
                if (factor := weight(link, name)) is not None:
                    rival = reached.get(other) or found.get(other)
                    if not rival or score * factor > rival.score:
                        reached[other] = Reach(score * factor, (*links, link))
        found |= (edge := reached)
    return found
