"""The settings of Claude Code that say which nodes it skips, and where it keeps its memory."""

from __future__ import annotations

import os
import sys

from knowledge_graph.runtime import localfiles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from knowledge_graph.runtime.project import Project

_MANAGED = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": "C:/Program Files/ClaudeCode",
}
_MAX_BYTES = 5_000_000


def excludes(project: Project) -> list[str]:
    """The globs of `claudeMdExcludes`. Those of all layers count."""
    shared = [project.path(f".claude/{name}") for name in ("settings.json", "settings.local.json")]
    found = []
    for listed in _values("claudeMdExcludes", [*_own_files(), *shared]):
        if isinstance(listed, list):
            found += [glob for glob in listed if isinstance(glob, str)]
    return found


def is_excluded(excluding: list[str], path: str) -> bool:
    """A glob must match all of the absolute `path`, so one that is relative matches nothing."""
    if not excluding:
        return False
    from knowledge_graph.runtime import globs

    path = path.replace(os.sep, "/").lstrip("/")
    folder = path.rpartition("/")[0]
    for glob in excluding:
        if not (os.path.isabs(glob) or glob.startswith("**")) or len(glob) > globs.MAX_LENGTH:
            continue
        # Our own globs also match what lies in a folder that they name.
        reaches_down = glob.endswith(("/**", ".md"))
        if globs.matches(glob, path) and (reaches_down or not globs.matches(glob, folder)):
            return True
    return False


def memory_folder() -> str:
    """`autoMemoryDirectory`, if it is set. A project's own settings may not send us elsewhere."""
    for folder in _values("autoMemoryDirectory", _own_files()):
        if isinstance(folder, str) and (os.path.isabs(folder) or folder.startswith("~/")):
            return os.path.expanduser(folder)
    return ""


def _own_files() -> list[str]:
    """The settings that no repository can write, the strongest first."""
    managed = _MANAGED.get(sys.platform, "/etc/claude-code")
    user = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
    return [os.path.join(managed, "managed-settings.json"), os.path.join(user, "settings.json")]


def _values(key: str, files: list[str]) -> list[object]:
    found = []
    for file in filter(os.path.isfile, files):
        data = localfiles.read(os.path.realpath(file), first=_MAX_BYTES)
        if key.encode() in data:
            found.append(localfiles.parse_object(data).get(key))
    return found
