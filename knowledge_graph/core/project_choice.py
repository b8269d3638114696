"""The project that a person or a program asks for."""

import os

from knowledge_graph.core.errors import UserError
from knowledge_graph.runtime.project import Project, find_project


def open_project(folder: str | os.PathLike[str] | None = None) -> Project:
    """The project at `folder`, else the one in KG_PROJECT_DIR or around the working folder."""
    project = Project(os.path.expanduser(folder)) if folder else find_project()
    if not os.path.isdir(project.root):
        source = "" if folder else " (from KG_PROJECT_DIR)"
        raise UserError(f"{project.root}{source} is not a folder.")
    return project
