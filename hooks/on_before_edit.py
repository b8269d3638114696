"""An edit is about to be made. In a project with no check, this leaves at once."""

from __future__ import annotations

from knowledge_graph.runtime.guard import checks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from knowledge_graph.runtime.project import Project

    from .context import Context


def handle(context: Context) -> None:
    targets: dict[str, tuple[Project, list[str]]] = {}
    for checkout, path in filter(None, map(context.locate, context.facts.targets)):
        targets.setdefault(checkout.root, (checkout, []))[1].append(path)
    for checkout, paths in targets.values():
        if in_force := checks.in_force(checkout, paths):
            from . import edit_checks

            edit_checks.judge(context, checkout, paths, in_force)
