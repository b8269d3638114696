"""Removing the local data that nothing will ask for again."""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from knowledge_graph.core import locks
from knowledge_graph.entries import candidates
from knowledge_graph.runtime import agentstate, git, userdata
from knowledge_graph.runtime.knowledge import rules
from knowledge_graph.runtime.project import Project

KEPT_CANDIDATES = 1000

_DRAFTS = (".tmp", ".tmp-journal", ".tmp-wal", ".tmp-shm", ".kg-tmp")
_DRAFT_SECONDS = 3600
_MINED = ("history", "failure", "conversation")


def tidy(project: Project) -> None:
    project.make_data_folder()  # Refuses a link that leads elsewhere.
    project.shield_data()  # Its line in git's folder may have been lost.
    if os.path.isdir(userdata.project_folder(project)):
        userdata.make_project_folder(project)  # Pairs the two, so that it follows a move.
    _remove_gone_worktrees(project)
    _remove_weakest_candidates(project)
    agentstate.remove_old(project)
    for folder in (project.data, userdata.project_folder(project)):
        _remove_drafts(Path(folder))


def _remove_gone_worktrees(project: Project) -> None:
    """Each has an index of its own, and agents make a worktree for every task."""
    folder = Path(project.data, "worktrees")
    names = set(os.listdir(folder)) if folder.is_dir() and not folder.is_symlink() else set()
    if not names or not (common := git.ask(project.root, "rev-parse", "--git-common-dir")):
        return
    gone = {name for name in names if not Path(project.root, common, "worktrees", name).exists()}
    for name in gone:
        shutil.rmtree(folder / name, ignore_errors=True)
    # A lock's name ends with its worktree's, and one worktree's name may end with another's.
    for lock in Path(project.make_data_folder(locks.FOLDER)).iterdir() if gone else ():
        owners = {name for name in names if lock.name.endswith(f"-{name}")}
        if owners and owners <= gone:
            with suppress(OSError):
                lock.unlink()


def _remove_weakest_candidates(project: Project) -> None:
    """Only those that were mined: what someone stated or imported waits for their decision."""
    if len(rules.waiting(project)) > KEPT_CANDIDATES:
        mined = [
            each
            for each in candidates.load_all(project)
            if each.entry.origin in _MINED and each.sightings
        ]
        for weak in candidates.by_score(mined)[KEPT_CANDIDATES:]:
            candidates.discard(project, weak["id"])


def _remove_drafts(top: Path) -> None:
    """A process that is killed leaves the file that it was writing."""
    oldest = time.time() - _DRAFT_SECONDS
    for folder, _, names in os.walk(top):
        for draft in (Path(folder, name) for name in names if name.endswith(_DRAFTS)):
            with suppress(OSError):
                if draft.lstat().st_mtime < oldest:
                    draft.unlink()
