"""Trying what we need of this machine's SQLite and git."""

import re
import sqlite3
from contextlib import closing

from knowledge_graph.core.errors import UserError
from knowledge_graph.runtime import git
from knowledge_graph.runtime.guard import hunks
from knowledge_graph.runtime.project import Project

OLDEST_SQLITE = "3.34"
OLDEST_GIT = "2.30"

# Builds of SQLite can leave each of these out.
_SQLITE_FEATURES = {
    "FTS5": "CREATE VIRTUAL TABLE probe USING fts5(text, tokenize = 'porter ascii')",
    "JSON functions": "SELECT value FROM json_each('[1]')",
    "window functions": "SELECT row_number() OVER ()",
}


def check_sqlite() -> None:
    needed = f"Install with a Python that has SQLite {OLDEST_SQLITE} or later, with FTS5 and JSON."
    if _numbers(sqlite3.sqlite_version) < _numbers(OLDEST_SQLITE):
        raise UserError(f"this Python's SQLite, {sqlite3.sqlite_version}, is too old. {needed}")
    with closing(sqlite3.connect(":memory:")) as db:
        for feature, statement in _SQLITE_FEATURES.items():
            try:
                db.execute(statement)
            except sqlite3.OperationalError as error:
                raise UserError(f"this Python's SQLite lacks {feature}. {needed}") from error


def check_ownership(project: Project) -> None:
    """Git's refusal protects the user, so it is theirs to lift."""
    try:
        git.run(project.root, "rev-parse", "--git-dir")
    except git.GitError as error:
        if "safe.directory" in str(error):
            raise UserError(
                f"git reports dubious ownership: {project.git_root} belongs to another account. "
                "If you trust it, run `git config --global --add safe.directory` with that path."
            ) from error


def check_git(project: Project) -> None:
    """A project with no repository needs no git."""
    if not project.git_root:
        return
    needed = f"Install git {OLDEST_GIT} or later."
    try:
        version = git.run(project.root, "version").strip()
        if _numbers(version) < _numbers(OLDEST_GIT):
            raise UserError(f"{version} is too old to read the history with. {needed}")
        if git.head(project.root):
            git.run(project.root, *hunks.git_arguments("log", "-n0", "-m", "--first-parent"))
    except git.GitError as error:
        raise UserError(f"the history cannot be read ({error}). {needed}") from error


def limits(project: Project) -> list[str]:
    """What keeps an install that otherwise works from using all of the history."""
    try:
        check_git(project)
    except UserError as error:
        return [str(error)]
    return [f"{git.PARTIAL}. {git.PARTIAL_REMEDY}"] if git.is_partial(project.root) else []


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:2]]
