"""Locks between processes. The system frees one whose holder is killed."""

import os
from typing import TYPE_CHECKING

from knowledge_graph.runtime.project import Project

if TYPE_CHECKING:
    from filelock import BaseFileLock

FOLDER = "locks"
FOREVER = -1


def at(path: str, seconds: float = FOREVER, reentrant: bool = False) -> "BaseFileLock":
    """Taking it raises `filelock.Timeout`, a TimeoutError, once `seconds` have passed."""
    from filelock import FileLock  # Slow to import, and a run that only reads needs no lock.

    return FileLock(path, timeout=seconds, is_singleton=reentrant)


def of_project(
    project: Project, name: str, seconds: float = FOREVER, reentrant: bool = False
) -> "BaseFileLock":
    """One lock for all worktrees."""
    return at(os.path.join(project.make_data_folder(FOLDER), name), seconds, reentrant)


def of_checkout(project: Project, name: str, seconds: float = FOREVER) -> "BaseFileLock":
    return of_project(project, f"{name}-{project.worktree}", seconds)
