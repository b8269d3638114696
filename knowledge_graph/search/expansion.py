"""The neighbours of a search's best hits, as further hits."""

import sqlite3
from collections.abc import Iterator

from knowledge_graph.entries import nodes
from knowledge_graph.graph import loading
from knowledge_graph.graph.model import ENTRY_KINDS, Item, Link
from knowledge_graph.graph.network import Graph
from knowledge_graph.runtime.knowledge import rules
from knowledge_graph.runtime.project import Project
from knowledge_graph.search.answers import HitReport

_EXPANDED = 3


def neighbours(
    project: Project, db: sqlite3.Connection, hits: list[HitReport], limit: int
) -> list[HitReport]:
    """At most `limit`, each with the link that led to it as `via`. They score below every hit."""
    graph = loading.current(project)
    found: dict[str, HitReport] = {}
    for hit in hits[:_EXPANDED]:
        for item, link in _around(graph, hit):
            score = hits[-1]["score"] * link.strength * hit["score"] / (hits[0]["score"] or 1)
            if new := _as_hit(db, item, link, score):
                found[new["id"]] = max(found.get(new["id"], new), new, key=lambda e: e["score"])
    known = {hit[key] for hit in hits for key in ("id", "path")}
    fresh = (each for each in found.values() if each["id"] not in known)
    return sorted(fresh, key=lambda each: -each["score"])[:limit]


def _around(graph: Graph, hit: HitReport) -> Iterator[tuple[Item, Link]]:
    """A hit in a node stands for the node's module too."""
    in_node = hit["kind"] in ("rule", "node")
    names = [hit["id"], *[hit["path"], nodes.module_of_node(hit["path"])] * in_node]
    for name in dict.fromkeys(names):
        for link in graph.touching.get(name, ()):
            item = graph.items[link.other(name)]
            if link.type != "contains" and item.status in ("", "admitted"):
                yield item, link


def _as_hit(db: sqlite3.Connection, item: Item, link: Link, score: float) -> HitReport | None:
    """A place with nothing written about it counts only if someone stated the link."""
    is_entry = item.kind in ENTRY_KINDS
    hit: HitReport = {
        "id": item.id,
        "kind": item.kind,
        "path": item.path,
        "line": item.line or 1,
        "excerpt": item.label if is_entry else link.reason or link.sentence,
        "score": round(score, 3),
        "confidence": "low",
        "via": link.as_json(),
    }
    if item.kind == "module" and (found := rules.nodes_of(db, item.id)):
        return hit | {"id": found[0], "kind": "node", "path": found[0]}
    return hit if is_entry or link.origin == "stated" else None
