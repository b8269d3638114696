"""What a refresh does with transcripts."""

import sqlite3
import time

from knowledge_graph.catalog.rule_index import PART as ENTRIES
from knowledge_graph.core import index
from knowledge_graph.runtime.project import Project
from knowledge_graph.sessions import indexing, switch


def _read(project: Project, _: sqlite3.Connection) -> None:
    if switch.is_on(project):
        with indexing.opened(project) as db:
            indexing.update(project, db)


def _state(project: Project, main: sqlite3.Connection) -> str:
    """Changes with the turns, and when a review has made room for more candidates."""
    if not switch.is_on(project):
        return "off"
    with indexing.opened(project) as db:
        latest, transcripts = db.execute(
            "SELECT (SELECT max(id) FROM turns), (SELECT count(*) FROM transcripts)"
        ).fetchone()
    return f"{latest} {transcripts} {latest and index.fingerprint_of(main, ENTRIES)}"


def _harvest(project: Project, _: sqlite3.Connection) -> None:
    from knowledge_graph.sessions import harvest  # It loads slowly.

    if switch.is_on(project):
        with indexing.opened(project) as db:
            harvest.harvest(project, db)
    else:
        harvest.drop_all(project)


# It runs every time: finding out whether a transcript has changed is most of its work.
READING = index.Part("sessions", "", lambda project, db: str(time.time_ns()), _read)
HARVESTING = index.Part("harvest", "", _state, _harvest, needs=(ENTRIES,))
