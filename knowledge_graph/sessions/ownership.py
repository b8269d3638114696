"""Whether a session that started in some folder is this project's."""

import os
import re
from pathlib import Path

from knowledge_graph.runtime import git, localfiles, userdata
from knowledge_graph.runtime.project import DATA_FOLDER, LAUNCHER, Project, below, lineage

ROOTS_FILE = "roots.txt"

_PROJECT_MARKS = (".git", DATA_FOLDER, LAUNCHER)
# Claude Code cuts a longer folder name at 200 characters and adds a hash.
_SLUG_CHARS = 150


class Ownership:
    """The project's checkouts, with the worktrees that it has had."""

    def __init__(self, project: Project) -> None:
        self.roots = [root for root in _remember_roots(project) if _is_still_ours(project, root)]
        self._slugs = tuple(slug(root)[:_SLUG_CHARS] for root in self.roots)
        self._answers: dict[str, bool] = {}
        self._named: dict[str, str] = {}

    def holds(self, folder: str) -> bool:
        """Whether `folder` is in a checkout, and not in another project nested there."""
        if folder not in self._answers:
            real = os.path.isabs(folder) and folder.isprintable() and os.path.realpath(folder)
            self._answers[folder] = bool(real and any(_is_in(root, real) for root in self.roots))
        return self._answers[folder]

    def may_hold(self, name: str) -> bool:
        """Whether a host's folder of this name is worth opening."""
        return slug(name).startswith(self._slugs)

    def folder_named(self, name: str) -> str:
        """The folder of ours that `name` encodes; nothing if it could be another's as well.

        `home-dev-app-old` is both `/home/dev/app/old` and `/home/dev/app-old`.
        """
        wanted = slug(name)
        if wanted not in self._named:
            anchors = {Path(root).anchor for root in self.roots}
            found = [folder for anchor in anchors for folder in _with_slug(anchor, wanted)]
            found += [root for root in self.roots if slug(root) == wanted]
            self._named[wanted] = found[0] if found and all(map(self.holds, found)) else ""
        return self._named[wanted]


def slug(path: str) -> str:
    """A path as hosts name a folder after it, less the details in which they differ."""
    return re.sub("[^a-z0-9]+", "-", path.lower()).strip("-")


def installed_projects() -> list[Project]:
    """Those still installed, among the projects whose transcripts a refresh has looked for."""
    listings = sorted(Path(userdata.folder(), userdata.PROJECTS).glob(f"*/{ROOTS_FILE}"))
    roots: list[str] = []
    for path in listings:
        paired = userdata.root_of(path.parent.name)
        roots += [paired] if paired else _roots_in(str(path))[:1]
    return [Project(root) for root in roots if os.path.isfile(os.path.join(root, LAUNCHER))]


def _remember_roots(project: Project) -> list[str]:
    """A worktree's sessions outlive it, and then git no longer knows where it was."""
    path = os.path.join(userdata.make_project_folder(project), ROOTS_FILE)
    known = _roots_in(path)
    present = dict.fromkeys([project.main_root, project.root, *git.worktrees(project)])
    new = [root for root in present if root not in known]
    if new:
        localfiles.append_lines(path, new)
    return known + new


def _roots_in(path: str) -> list[str]:
    return localfiles.read(path).decode("utf-8", "replace").splitlines()


def _is_still_ours(project: Project, root: str) -> bool:
    if root == project.main_root or not os.path.exists(root):
        return True
    return Project(root).main_root == project.main_root


def _is_in(root: str, folder: str) -> bool:
    inside = below(root, folder)
    return inside is not None and not any(
        os.path.exists(os.path.join(root, between, mark))
        for between in lineage(inside)[:-1]
        for mark in _PROJECT_MARKS
    )


def _with_slug(folder: str, wanted: str) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            children = [entry.path for entry in entries if entry.is_dir(follow_symlinks=False)]
    except OSError:
        return []
    leading = (child for child in children if f"{wanted}-".startswith(f"{slug(child)}-"))
    return [
        found
        for child in leading
        for found in ([child] if slug(child) == wanted else _with_slug(child, wanted))
    ]
