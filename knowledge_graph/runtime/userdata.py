"""The user's data folder, for what must never lie in a project. Hooks need to find it too."""

from __future__ import annotations

import os
import sys

from knowledge_graph.runtime import jsonio, localfiles
from knowledge_graph.runtime.project import DATA_FOLDER, Project

NAME = "knowledge-graph"
PROJECTS = "projects"
# A project's data folder and its folder here name each other, so the pair outlasts a move. They
# also share a random key, which a cloned repository that ships the first file cannot know.
LINK_FILE = ".own.json"
OWNER_FILE = "owner.json"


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
    name = _name_of(project)
    path = make_folder(PROJECTS, name, *parts)
    try:
        _pair(project, name)
    except OSError:  # One of the two is read-only, as in a sandbox. The next refresh pairs them.
        pass
    return path


def root_of(name: str) -> str:
    """Where the project with this folder was last seen; nothing if the two were never paired."""
    return _owner(name)[1]


def make_folder(*parts: str) -> str:
    """Create the data folder, or one inside it, for the owner alone, and return its path."""
    for depth in range(len(parts) + 1):
        path = os.path.join(folder(), *parts[:depth])
        os.makedirs(path, mode=0o700, exist_ok=True)
    return path


def _name_of(project: Project) -> str:
    """The folder that the project is paired with, else one named for its path."""
    name, key = link = _link(project.main_root)
    if name and key:
        owners_key, root = _owner(name)
        # While the first project is still in its place, this one is a copy and was not moved.
        if key == owners_key and (_is_same(root, project.main_root) or _link(root) != link):
            return name

    import zlib

    path = os.path.normcase(project.main_root)
    name = f"{os.path.basename(path)[:40]}-{zlib.crc32(os.fsencode(path)):08x}"
    while (root := root_of(name)) and not _is_same(root, project.main_root):
        name += "+"  # It went with a project that was moved away from here.
    return name


def _pair(project: Project, name: str) -> None:
    key, root = _owner(name)
    is_linked = _link(project.main_root) == (name, key)
    if (is_linked and root == project.main_root) or not os.path.isdir(project.main_root):
        return
    key = key or os.urandom(16).hex()
    link = jsonio.dumps({"version": 1, "name": name, "key": key})
    owner = jsonio.dumps({"version": 1, "root": project.main_root, "key": key})
    localfiles.replace(os.path.join(project.make_data_folder(), LINK_FILE), link)
    localfiles.replace(os.path.join(folder(), PROJECTS, name, OWNER_FILE), owner)


def _link(root: str) -> tuple[str, str]:
    """The name and key that the project at `root` holds."""
    text = localfiles.read(os.path.join(root, DATA_FOLDER, LINK_FILE), first=4096)
    stored = localfiles.parse_object(text)
    name, key = str(stored.get("name", "")), str(stored.get("key", ""))
    is_plain = name.isprintable() and name.strip(".") and name == os.path.basename(name)
    return (name, key) if is_plain else ("", "")


def _owner(name: str) -> tuple[str, str]:
    """The key and root that the folder `name` holds."""
    stored = localfiles.read_json(os.path.join(folder(), PROJECTS, name, OWNER_FILE))
    return str(stored.get("key", "")), str(stored.get("root", ""))


def _is_same(first: str, second: str) -> bool:
    """A moved project may have left a link in its old place."""
    return first == second or (
        os.path.exists(first) and os.path.exists(second) and os.path.samefile(first, second)
    )
