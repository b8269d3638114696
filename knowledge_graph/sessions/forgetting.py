"""Erasing sessions, with all that was drawn from them."""

from collections.abc import Sequence

from knowledge_graph import snapshots
from knowledge_graph.core.errors import UserError
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.session import delivered_texts, handoffs
from knowledge_graph.runtime.transcripts import consent
from knowledge_graph.sessions import catalog, harvest, indexing, switch


def forget(project: Project, typed_ids: Sequence[str]) -> list[str]:
    """Erase these sessions, or all if none is named, and never read them again."""
    if not switch.is_on(project):
        raise UserError(f"Nothing is indexed. {switch.OFF}")
    with catalog.current(project) as (db, _):
        known = [row[0] for row in db.execute("SELECT DISTINCT session FROM transcripts")]
        named = [catalog.resolve(db, typed) for typed in typed_ids]
        if "" in named:
            raise catalog.unknown(typed_ids[named.index("")])
        sessions = list(dict.fromkeys(named or known))
        consent.add_forgotten(project, sessions)
        indexing.erase(project, db, sessions)
        harvest.drop_all(project)
        harvest.harvest(project, db)
    erased = list(sessions)
    for handoff in handoffs.saved(project, within=float("inf")):
        if not named or handoff["session"] in sessions:
            handoffs.delete(project, handoff["id"])
            erased.append(handoff["id"])
    delivered_texts.forget(project, erased if named else None)
    snapshots.forget(project, sessions if named else None)
    return sessions
