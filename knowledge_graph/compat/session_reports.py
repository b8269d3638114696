"""What `sessions.catalog` offered before its reports were typed."""

from knowledge_graph.runtime.project import Project
from knowledge_graph.sessions import catalog


def report(projects: list[Project], problems: list[str], **found: object) -> dict[str, object]:
    return {**found, **catalog.remarks(projects, problems)}
