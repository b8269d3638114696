"""The questions of `kg graph`, as JSON or as a diagram."""

from starlette.responses import PlainTextResponse, Response

from knowledge_graph.core.errors import UserError
from knowledge_graph.core.files import printable
from knowledge_graph.dashboard.asked import Asked, Report
from knowledge_graph.graph import diagrams, questions, reports
from knowledge_graph.runtime.project import Project

_LISTS_OF_LINKS = ("duplicates", "conflicts", "suggest", "inferred", "stated")


def answer(project: Project, asked: Asked) -> Report | Response:
    formats = asked.each("format", ["json", *diagrams.FORMATS])
    if asked.name in questions.ACTIONS and (
        problem := questions.miscounted(asked.name, asked.each("name"))
    ):
        raise UserError(f"{problem} Give each as name=… after the question mark.")
    question = questions.Question(
        asked.name or "export",
        asked.each("name"),
        depth=asked.number("depth", 1) if asked.text("depth") else None,
        direction=asked.text("direction") or "both",
        types=asked.each("type"),
        kinds=asked.each("kind"),
        by=asked.text("by") or "pagerank",
        inferred=asked.is_set("inferred"),
        as_of=asked.text("as_of"),
        limit=asked.end,
    )
    found = questions.ask(project, question)
    if formats and formats[0] in diagrams.FORMATS:
        return PlainTextResponse(printable(diagrams.FORMATS[formats[0]](found)))
    return _paged(found, asked)


def _paged(found: reports.Report, asked: Asked) -> Report:
    """The list that answers the question is cut; the others describe what is in it."""
    if found["action"] == "path":
        return dict(found)
    page = slice(asked.offset, asked.end)
    if found["action"] in _LISTS_OF_LINKS:
        found["links"] = found["links"][page]
    elif "groups" in found:
        found["groups"] = found["groups"][page]
    else:
        found["items"] = found["items"][page]
    if found["action"] == "export":
        shown = {item["id"] for item in found["items"]}
        found["links"] = [link for link in found["links"] if link["source"] in shown]
    return {**found, **asked.position(found["total"])}
