"""Questions about the graph's shape. Containment is left out: it would make folders the answer."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

import networkx as nx
import numpy as np

from knowledge_graph.graph.model import SYMMETRIC, Link
from knowledge_graph.graph.network import Graph, as_json, is_of
from knowledge_graph.graph.reports import LinkReport, Report
from knowledge_graph.runtime.project import module_of

_DAMPING = 0.85
_ROUNDS = 60
# Exact betweenness walks every link from every item. Past this many steps, starts are sampled.
_STEPS = 2_000_000
_FEWEST_STARTS = 12
_LOUVAIN_LINKS = 30_000
_CUT_OFF_SHARE = 0.2
_MEMBERS = 50


def selected(graph: Graph, kinds: Collection[str], types: Collection[str]) -> list[Link]:
    """The links of these types, between items of these kinds."""
    inside = {name for name, item in graph.items.items() if not kinds or item.kind in kinds}
    return [
        link
        for link in graph.links
        if (link.type in types if types else link.type != "contains")
        if link.source in inside and link.target in inside
    ]


_HIDDEN = re.compile(r"(?:^|/)\.[^/]")


def hubs(graph: Graph, links: list[Link], by: str, limit: int) -> Report:
    """What most depends on, by `pagerank`, or what has most links, by `degree`."""
    degree = Counter(end for link in links for end in (link.source, link.target))
    rank = _pagerank(list(degree), links)
    scores = degree if by == "degree" else rank
    best = sorted(degree, key=lambda name: (-scores[name], -rank[name], name))[:limit]
    items = [graph.described(n, pagerank=round(rank[n], 6), degree=degree[n]) for n in best]
    return {"items": items, "links": _between(best, links), "total": len(degree)}


def bridges(graph: Graph, links: list[Link], limit: int) -> Report:
    """The items that most shortest paths run through, each with what it joins."""
    network = _weighted(links)
    starts = max(_FEWEST_STARTS, _STEPS // (network.number_of_edges() + len(network) + 1))
    sample = starts if starts < len(network) else None
    share = nx.betweenness_centrality(network, k=sample, seed=0)
    ranked = sorted((name for name in share if share[name] > 0), key=lambda n: (-share[n], n))
    cuts = set(nx.articulation_points(network))
    items = [
        graph.described(
            name,
            betweenness=round(share[name], 6),
            reason=_joins(graph, network, name, name in cuts),
        )
        for name in ranked[:limit]
    ]
    shown = _between(ranked[:limit], links)
    return {"items": items, "links": shown, "total": len(ranked), "estimated": bool(sample)}


def communities(graph: Graph, links: list[Link], limit: int) -> Report:
    """Groups that are linked more among themselves than to the rest, the largest first."""
    network = _weighted(links)
    if not network.size("weight"):
        found = []
    elif network.number_of_edges() <= _LOUVAIN_LINKS:
        found = nx.community.louvain_communities(network, seed=0)
    else:
        found = list(
            nx.community.fast_label_propagation_communities(network, weight="weight", seed=0)
        )
    degree = dict(network.degree(weight="weight"))
    groups = [sorted(group, key=lambda name: (-degree[name], name)) for group in found]
    return _grouped(graph, [group for group in groups if group[1:]], links, limit)


def islands(graph: Graph, kinds: Collection[str], types: Collection[str], limit: int) -> Report:
    """Groups with no link to the main body. A file or rule counts as one with its module."""
    own = [
        k for k in graph.links if k.type == "contains" and graph.items[k.target].kind != "module"
    ]
    links = [link for link in graph.links if link.type != "contains" and is_of(link, types)]
    ties = selected(graph, kinds, types) if kinds else [*own, *links]
    network: nx.Graph[str] = nx.Graph((link.source, link.target) for link in ties)
    listed = kinds or ("module", "note")
    network.add_nodes_from(n for n, item in graph.items.items() if item.kind in (kinds or ["note"]))
    parts = sorted(map(sorted, nx.connected_components(network)), key=lambda e: (-len(e), e))
    has_body = parts and parts[0][1:]
    groups = [
        [n for n in part if graph.items[n].kind in listed] for part in parts[bool(has_body) :]
    ]
    # Hidden folders hold the settings of tools, which are never linked to anything.
    shown = [group for group in groups if not all(map(_HIDDEN.search, group))]
    return _grouped(graph, shown, links, limit)


def _pagerank(names: list[str], links: list[Link]) -> dict[str, float]:
    """By power iteration, as NetworkX's own would bring in SciPy."""
    if not names:
        return {}
    place = {name: number for number, name in enumerate(names)}
    flows = [(place[link.source], place[link.target], link.strength) for link in links]
    flows += [(place[k.target], place[k.source], k.strength) for k in links if k.type in SYMMETRIC]
    sources, targets, weights = map(np.array, zip(*flows, strict=True))
    size = len(names)
    shares = weights / np.maximum(np.bincount(sources, weights, size), 1e-12)[sources]
    rank = np.full(size, 1 / size)
    for _ in range(_ROUNDS):
        passed = _DAMPING * np.bincount(targets, rank[sources] * shares, size)
        rank = passed + (1 - passed.sum()) / size
    return dict(zip(names, rank.tolist(), strict=True))


def _weighted(links: list[Link]) -> nx.Graph[str]:
    weights: dict[tuple[str, str], float] = {}
    for link in links:
        pair = min(link.source, link.target), max(link.source, link.target)
        weights[pair] = weights.get(pair, 0) + link.strength
    network: nx.Graph[str] = nx.Graph()
    network.add_weighted_edges_from((*pair, weight) for pair, weight in weights.items())
    return network


def _joins(graph: Graph, network: nx.Graph[str], name: str, is_cut: bool) -> str:
    """What would be cut off without it, if that is much; else where its neighbours lie."""
    near = sorted(network[name], key=lambda other: (-len(network[other]), other))
    if is_cut:
        (_, main), (size, apart) = _sides(network, name, near)[:2]
        if size >= _CUT_OFF_SHARE * len(near):
            return f"the only way from {main} to {apart}" + f" and {size - 1} more" * (size > 1)
    places = Counter(module_of(n) if graph.items[n].kind == "file" else n for n in near)
    *first, last = [place for place, _ in places.most_common(3)] if len(places) > 1 else near[:3]
    return f"{len(near)} neighbours, joining {', '.join(first)} and {last}"


def _sides(network: nx.Graph[str], cut: str, near: list[str]) -> list[tuple[int, str]]:
    """The size of each piece that is left without `cut`, with a neighbour in it; largest first."""
    seen, sides = {cut}, []
    for first in near:
        if first not in seen:
            before, edge = len(seen), {first}
            while edge:
                seen |= edge
                edge = set().union(*(network.neighbors(name) for name in edge)) - seen
            sides.append((len(seen) - before, first))
    return sorted(sides, key=lambda side: -side[0])


def _grouped(graph: Graph, groups: Sequence[list[str]], links: list[Link], limit: int) -> Report:
    ordered = sorted(groups, key=lambda g: (-len(g), graph.items[g[0]].kind != "note", g[0]))
    ordered = ordered[:limit]
    members = {name: number for number, group in enumerate(ordered) for name in group[:_MEMBERS]}
    return {
        "groups": [{"size": len(group), "members": group[:_MEMBERS]} for group in ordered],
        "items": [graph.described(name, group=number) for name, number in members.items()],
        "links": _between(members, links),
        "total": len(groups),
    }


def _between(names: Iterable[str], links: list[Link]) -> list[LinkReport]:
    inside = set(names)
    return as_json(link for link in links if link.source in inside and link.target in inside)
