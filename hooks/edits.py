"""What a tool call changed, or is about to, as hunks in each checkout."""

from knowledge_graph.runtime.guard import hunks
from knowledge_graph.runtime.guard.hunks import Hunk
from knowledge_graph.runtime.project import Project

from .context import Context

Changes = list[tuple[Project, list[Hunk]]]


def of_tool(context: Context) -> Changes:
    """All files of one patch stay together, so that code moved between them cancels out."""
    found: dict[str, tuple[Project, list[Hunk]]] = {}
    for edit in context.facts.edits():
        if place := context.locate(edit.path):
            checkout, path = place
            changed = hunks.between(path, edit.old, edit.new)
            found.setdefault(checkout.root, (checkout, []))[1].extend(changed)
    return list(found.values())
