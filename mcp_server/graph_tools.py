"""Questioning the graph."""

from knowledge_graph.core.phrases import items_in
from knowledge_graph.graph import diagrams, questions, wording
from knowledge_graph.graph.model import chosen
from knowledge_graph.runtime.project import Project

from .binding import READS, Tool, capped


def kg_graph(
    project: Project,
    action: str,
    name: str = "",
    to: str = "",
    depth: int = 0,
    direction: str = "both",
    type: str = "",
    kind: str = "",
    as_of: str = "",
    format: str = "text",
    limit: int = questions.LIMIT,
) -> str:
    """Links between modules, files, rules and notes. action: impact (what a change to name may
    reach), neighbors, path (name to to), hubs, bridges, communities, islands, duplicates,
    conflicts, suggest, inferred, stated, export. name: path, id or note title. direction: in, out.
    as_of: date or commit. format: mermaid, dot, graphml."""
    form = chosen(format, ("text", *diagrams.FORMATS), "format")
    question = questions.Question(
        action,
        [each for each in (name, to) if each],
        depth or None,
        direction,
        types=items_in(type),
        kinds=items_in(kind),
        as_of=as_of,
        limit=limit,
    )
    report = questions.ask(project, question)
    if form == "text" and report["action"] != "export":
        lines = [*report["notices"][:3], *wording.lines(report)]
        return capped(lines, "More was left out. Filter by type or kind.")
    diagram = diagrams.FORMATS.get(form, diagrams.mermaid)(report)
    # Half a diagram would not parse.
    is_whole = capped(diagram.split("\n")) == diagram
    return diagram if is_whole else "Too large for a reply. Lower limit, or run `kg graph` itself."


TOOLS: tuple[Tool, ...] = ((kg_graph, READS),)
