"""How much indexing a question waits for. The rest is left to a refresh, and the answer says so."""

import sqlite3

from knowledge_graph.core import index
from knowledge_graph.mining import ancestry, history, patches
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.upkeep import background
from knowledge_graph.search import commit_source, patch_source, text_source

# Each is about half a second's work.
MAX_HISTORY = 3000
MAX_PATCHES = 300
MAX_FILES = 200


def history_is_ready(project: Project, db: sqlite3.Connection, is_patient: bool) -> bool:
    """Bring the list of commits up to date, unless that is long work which a refresh will do."""
    parts = (commit_source.PART, ancestry.PART)
    if ancestry.is_far_behind(project, db, MAX_HISTORY):
        if index.is_being_updated(project, history.PART, *parts):
            return False
        if not is_patient and background.is_allowed(project):
            return False
    with index.current(project, *parts):
        return True


def commits_left(project: Project, db: sqlite3.Connection, commits: sqlite3.Connection) -> str:
    """Read the new commits if they are few. Otherwise, words for what is missing."""
    reader = patch_source.reader(project, commits)
    joined = ancestry.joined_since(db, reader.name)
    lacking = 0
    # The oldest are read last, so a long backlog shows at once.
    for name in reversed(joined):
        lacking += not reader.knows(name)
        if lacking > MAX_PATCHES:
            return "older commits"
    if joined:
        patches.feed(project, db, [reader])
    return ""


def files_left(project: Project, texts: sqlite3.Connection) -> str:
    """Read the changed files if they are few. Otherwise, words for what is missing."""
    waiting = text_source.note_changes(project, texts)
    if waiting > MAX_FILES:
        return f"the docs and comments of {waiting:,} files"
    if waiting:
        text_source.read_changes(project, texts)
    return ""


def notice(project: Project, left: list[str]) -> str:
    """Also starts the refresh that it speaks of."""
    missing = " and ".join(left)
    if not background.is_allowed(project):
        return f"Still to be indexed, and so not searched: {missing}. `kg refresh` finishes it."
    background.start(project)
    return f"Still being indexed, and so not searched: {missing}. Ask again in a moment."
