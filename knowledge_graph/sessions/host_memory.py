"""Where Claude Code keeps the memory files that it writes for a project."""

import os
from pathlib import Path

from knowledge_graph.runtime.project import Project


def projects_folder() -> Path:
    host = Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser().absolute()
    return host / "projects"


def folder_of(project: Project) -> Path | None:
    """The usual place, if just one folder there can be this project's."""
    folders = list(projects_folder().glob("*/memory"))
    if not folders:
        return None
    from knowledge_graph.sessions import ownership  # Slow to load.

    wanted = ownership.slug(project.main_root)
    found = [folder for folder in folders if ownership.slug(folder.parent.name) == wanted]
    return found[0] if len(found) == 1 else None
