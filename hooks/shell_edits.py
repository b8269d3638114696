"""What a shell command changed, read from the working tree."""

import os

from knowledge_graph.runtime import git
from knowledge_graph.runtime.guard import worktree
from knowledge_graph.runtime.guard.hunks import Hunk
from knowledge_graph.runtime.project import Project

from .edits import Changes

_GIT_SECONDS = 1.5


def find(project: Project, written: list[tuple[Project, str]], since: float) -> Changes:
    """How the files `written`, and those saved after `since` if given, differ from HEAD."""
    checkouts = {home.root: home for home in [*(home for home, _ in written), project]}
    found = []
    for root, checkout in checkouts.items():
        paths = [path for home, path in written if home.root == root]
        try:
            found.append((checkout, _changed(checkout, paths, since) if paths or since else []))
        except git.GitError:
            continue  # No repository, no commit yet, or too slow a tree.
    return found


def _changed(checkout: Project, paths: list[str], since: float) -> list[Hunk]:
    def is_ours(path: str) -> bool:
        full = checkout.path(path)
        return path in paths or (os.path.exists(full) and 0 < since < os.path.getmtime(full))

    root, named = checkout.root, worktree.literal(paths)
    tracked = worktree.diff(root, "HEAD", "--", *([] if since else named), timeout=_GIT_SECONDS)
    # Searching the whole tree for new files would cost more than all the rest.
    unexplained = worktree.literal(sorted(set(paths) - {hunk.path for hunk in tracked}))
    new = worktree.untracked(root, unexplained, _GIT_SECONDS) if unexplained else []
    if new and not since:
        # A new file may be one that was deleted elsewhere, and whose lines have then only moved.
        tracked = worktree.diff(root, "HEAD", "--", timeout=_GIT_SECONDS)
    return worktree.as_added(root, new) + [
        hunk
        for hunk in tracked
        if is_ours(hunk.path) or (new and not os.path.exists(checkout.path(hunk.path)))
    ]
