"""Past sessions and handoffs."""

from knowledge_graph.core.errors import UnknownName, UserError
from knowledge_graph.dashboard import markdown
from knowledge_graph.dashboard.asked import Asked, Report
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.session import handoffs as stored
from knowledge_graph.sessions import catalog
from knowledge_graph.sessions.handoff import drift, named


def sessions(project: Project, asked: Asked) -> Report:
    found = catalog.listing(project, asked.end)
    total = 0
    if found["reading"]:
        with catalog.current(project) as (db, _):
            total = db.execute("SELECT count(DISTINCT session) FROM turns").fetchone()[0]
    return {**found, "sessions": found["sessions"][asked.offset :], **asked.position(total)}


def session(project: Project, asked: Asked) -> Report:
    start, limit = asked.offset + 1, asked.limit
    try:
        found = catalog.read(project, asked.name, start, limit)
    except UserError as error:
        raise UnknownName(str(error)) from error
    turns = [
        turn if turn["role"] == "tool" else {**turn, "markdown": markdown.tree(turn["text"])}
        for turn in found["turns"]
    ]
    return {**found, "turns": turns, **asked.position(found["length"])}


def handoffs(project: Project, asked: Asked) -> Report:
    return asked.page("handoffs", stored.saved(project))


def handoff(project: Project, asked: Asked) -> Report:
    try:
        found = named(project, asked.name)
    except UserError as error:
        raise UnknownName(str(error)) from error
    return {**found, "drift": drift(project, found)}
