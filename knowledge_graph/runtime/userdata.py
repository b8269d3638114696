"""The user's data folder, for what must never lie in a project. Hooks need to find it too."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from knowledge_graph.runtime.project import Project

NAME = "knowledge-graph"
PROJECTS = "projects"


def folder() -> str:
    usual = {"win32": "~/AppData/Local", "darwin": "~/Library/Application Support"}
    chosen = os.environ.get("LOCALAPPDATA" if os.name == "nt" else "XDG_DATA_HOME", "").strip()
    base = chosen or os.path.expanduser(usual.get(sys.platform, "~/.local/share"))
    return os.path.normpath(os.path.join(base, NAME))


def skill_folders() -> list[str]:
    """Where the hosts keep the user's own skills."""
    home = os.path.expanduser("~")
    claude = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.join(home, ".claude")
    codex = os.environ.get("CODEX_HOME") or os.path.join(home, ".codex")
    return [os.path.join(host, "skills") for host in (claude, codex, os.path.join(home, ".agents"))]


def project_folder(project: Project) -> str:
    """The place of a project, and of all its worktrees, in the user's data folder."""
    return os.path.join(folder(), PROJECTS, _name_of(project))


def make_project_folder(project: Project, *parts: str) -> str:
    return make_folder(PROJECTS, _name_of(project), *parts)


def make_folder(*parts: str) -> str:
    """Create the data folder, or one inside it, for the owner alone, and return its path."""
    for depth in range(len(parts) + 1):
        path = os.path.join(folder(), *parts[:depth])
        os.makedirs(path, mode=0o700, exist_ok=True)
    return path


def _name_of(project: Project) -> str:
    import zlib

    root = os.path.normcase(project.main_root)
    return f"{os.path.basename(root)[:40]}-{zlib.crc32(os.fsencode(root)):08x}"
