"""Every question that the graph answers, asked the same way by the CLI, MCP and the dashboard."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from knowledge_graph.core import config
from knowledge_graph.core.errors import UnknownName, UserError
from knowledge_graph.graph import inference, loading, tidying, walks
from knowledge_graph.graph.model import KINDS, TYPES, chosen
from knowledge_graph.graph.network import Graph, as_json, is_of
from knowledge_graph.graph.reports import Report
from knowledge_graph.runtime.project import Project

LIMIT = 20
MAX_DEPTH = 10
DIRECTIONS = ("both", "out", "in")
RANKINGS = ("pagerank", "degree")

# How many names each takes, at least and at most.
ACTIONS = {
    "neighbors": (1, 1),
    "path": (2, 2),
    "impact": (1, 1),
    "hubs": (0, 0),
    "bridges": (0, 0),
    "communities": (0, 0),
    "islands": (0, 0),
    "duplicates": (0, 1),
    "conflicts": (0, 1),
    "suggest": (0, 1),
    "inferred": (0, 1),
    "stated": (0, 1),
    "export": (0, 0),
}
_DEPTHS = {"neighbors": 1, "impact": 3}


@dataclass(frozen=True)
class Question:
    action: str
    names: Sequence[str] = ()
    depth: int | None = None  # 1 for neighbors, and 3 for impact
    direction: str = "both"
    types: Collection[str] = ()
    kinds: Collection[str] = ()
    by: str = "pagerank"
    inferred: bool = False  # whether inferred links count as well
    as_of: str = ""
    limit: int = LIMIT


def ask(project: Project, question: Question) -> Report:
    """A report with `action`, `items`, `links`, `total` and `notices`. Raises UserError."""
    question = _checked(question)
    if question.as_of:
        from knowledge_graph.graph import past

        graph = past.as_of(project, question.as_of)
    else:
        graph = loading.current(project)
    if question.inferred or question.action == "inferred":
        graph = _with_inferred(project, graph)
    try:
        names = [graph.find(_relative(project, name)) for name in question.names]
    except UnknownName as error:
        then = f"{graph.notices[0]} " if question.as_of and graph.notices else ""
        raise UnknownName(f"{then}{error}", error.nearest) from error
    return {"action": question.action, **_answer(graph, question, names), "notices": graph.notices}


def miscounted(action: str, names: Sequence[str]) -> str:
    """What is wrong with the number of names, if anything."""
    fewest, most = ACTIONS[action]
    wanted = ("no name", "one name" if fewest else "at most one name", "two names")[most]
    return "" if fewest <= len(names) <= most else f"{action} takes {wanted}, not {len(names)}."


def _checked(question: Question) -> Question:
    action = chosen(question.action, tuple(ACTIONS), "question for the graph")
    if problem := miscounted(action, question.names):
        raise UserError(problem)
    depth = _DEPTHS.get(action, 1) if question.depth is None else question.depth
    if not 1 <= depth <= MAX_DEPTH or question.limit < 1:
        raise UserError(f"depth must be from 1 to {MAX_DEPTH}, and limit at least 1.")
    return replace(
        question,
        action=action,
        depth=depth,
        direction=chosen(question.direction, DIRECTIONS, "direction"),
        types={chosen(name, TYPES, "type of link") for name in question.types},
        kinds={chosen(name, KINDS, "kind of item") for name in question.kinds},
        by=chosen(question.by, RANKINGS, "ranking"),
    )


def _relative(project: Project, name: str) -> str:
    return (os.path.isabs(name) and project.relative(name)) or name


def _with_inferred(project: Project, graph: Graph) -> Graph:
    found = inference.infer(graph.links, inference.parse(config.load(project)["composition_rules"]))
    cut = [f"Inference stopped at {len(found):,} links."] * (len(found) == inference.MAX_LINKS)
    return replace(graph, links=[*graph.links, *found], notices=[*graph.notices, *cut])


def _answer(graph: Graph, asked: Question, names: list[str]) -> Report:
    if asked.action == "path":
        return walks.path(graph, names[0], names[1], asked.direction, asked.types)
    if asked.action in _DEPTHS:
        return _walked(graph, asked, names[0])
    if asked.action == "export":
        kept = [n for n, item in graph.items.items() if not asked.kinds or item.kind in asked.kinds]
        links = as_json(graph.among(kept, asked.types))
        return {"items": list(map(graph.described, kept)), "links": links, "total": len(kept)}
    if ACTIONS[asked.action][1]:
        return _listed(graph, asked, names)
    return _analysed(graph, asked)


def _walked(graph: Graph, asked: Question, start: str) -> Report:
    if asked.action == "impact":
        found = walks.impact(graph, start, asked.depth or 1, asked.types)
    else:
        found = walks.neighbors(graph, start, asked.depth or 1, asked.direction, asked.types)
    if asked.kinds:
        found = {
            name: each for name, each in found.items() if graph.items[name].kind in asked.kinds
        }
    report = walks.reported(graph, start, found, asked.limit)
    if asked.action == "neighbors":
        # An item may be tied to the start in several ways, and `via` has only the strongest.
        shown = {item["id"] for item in report["items"]}
        direct = (k for k in graph.touching[start] if k.other(start) in shown)
        more = as_json(
            k for k in direct if is_of(k, asked.types) and k.leads(start, asked.direction)
        )
        report["links"] = list({tuple(k.values()): k for k in (*report["links"], *more)}.values())
    return report


def _listed(graph: Graph, asked: Question, names: list[str]) -> Report:
    if asked.action == "stated":
        links = sorted(graph.stated, key=lambda link: link.valid_from, reverse=True)
    elif asked.action == "inferred":
        links = [link for link in graph.links if link.origin == "inferred"]
    elif asked.action == "suggest":
        links = tidying.suggestions(graph)
    else:
        links = (tidying.conflicts if asked.action == "conflicts" else tidying.duplicates)(graph)
    named = (link for link in links if {link.source, link.target}.issuperset(names))
    return graph.of_links([link for link in named if is_of(link, asked.types)], asked.limit)


def _analysed(graph: Graph, asked: Question) -> Report:
    from knowledge_graph.graph import analyses  # NetworkX and NumPy load slowly.

    if asked.action == "islands":
        return analyses.islands(graph, asked.kinds, asked.types, asked.limit)
    links = analyses.selected(graph, asked.kinds, asked.types)
    if asked.action == "hubs":
        return analyses.hubs(graph, links, asked.by, asked.limit)
    if asked.action == "bridges":
        return analyses.bridges(graph, links, asked.limit)
    return analyses.communities(graph, links, asked.limit)
