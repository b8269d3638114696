"""Handoffs on request: saving one now, and choosing the one to read."""

import time

from knowledge_graph.core.errors import UserError
from knowledge_graph.runtime import git
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.session import handoffs
from knowledge_graph.runtime.session.records import Handoff
from knowledge_graph.runtime.transcripts import handing
from knowledge_graph.runtime.transcripts.turns import Origin
from knowledge_graph.sessions import catalog, discovery, indexing, switch
from knowledge_graph.sessions.discovery import Source


def save(
    project: Project, session: str = "", goal: str = "", note: str = "", asking: str = ""
) -> Handoff:
    """Save the handoff of `session`, else of the one `asking`, else of the one last active here."""
    source = _source(project, session, asking) if switch.is_on(project) else None
    origin = source.origin if source else Origin("", session or asking, project.root)
    handoff = handing.build(project, origin, source.turns() if source else (), goal, note)
    handoffs.save(project, handoff)
    return handoff


def find(project: Project, typed_id: str = "") -> Handoff | None:
    """The handoff named, else this branch's newest, else the newest of all."""
    return named(project, typed_id) if typed_id else handoffs.latest(project)


def named(project: Project, typed_id: str) -> Handoff:
    """The handoff whose id, or whose session's id, starts with `typed_id`."""
    saved = handoffs.saved(project)
    by_id = {each["id"]: each for each in saved}
    by_session = {each["session"]: each for each in reversed(saved)}  # The newest of each.
    for known, whose in ((by_id, "handoffs"), (by_session, "sessions")):
        if found := catalog.completed(typed_id, known, whose):
            return known[found]
    raise UserError(f"No handoff has the id {typed_id}. `kg handoff list` lists them.")


def drift(project: Project, handoff: Handoff) -> str:
    """How the checkout has moved on since; nothing if it has not."""
    branch, head = handoffs.current_branch(project), git.head(project.root)
    if branch != handoff["branch"]:
        return f"This checkout is on {branch or 'a detached HEAD'}, not on the handoff's branch."
    if head != handoff["head"] and head:
        return f"HEAD has since moved to {head[:7]}, so some of this may be done."
    return ""


def _source(project: Project, session: str, asking: str) -> Source | None:
    with indexing.opened(project) as db:
        found = discovery.discover(project, db).sources.values()
    sources = [source for source in found if not source.origin.agent]
    ids = [source.origin.session for source in sources]
    wanted = catalog.completed(session, ids, "sessions") if session else asking
    named = [source for source in sources if source.origin.session == wanted]
    if session and not named:
        raise catalog.unknown(session)
    oldest = time.time() - handoffs.POINTER_SECONDS
    here = [s for s in sources if s.time > oldest and _is_here(project, s.origin.folder)]
    return max(named or here, key=lambda source: source.time, default=None)


def _is_here(project: Project, folder: str) -> bool:
    place = project.locate(folder)
    return place is not None and place[0].root == project.root
