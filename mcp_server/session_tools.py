"""Past sessions and handoffs."""

from typing import Literal

from knowledge_graph.core import dates
from knowledge_graph.core.errors import UserError
from knowledge_graph.core.phrases import day, items_in
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.text import tokens
from knowledge_graph.sessions import catalog, handoff, recall, switch, wording
from knowledge_graph.sessions.scopes import SCOPES

from .binding import READS, WRITES, Tool, capped

_MAX_HITS = 30
# Together with a summary, these fit in one reply.
_PAGE_TURNS = 8
_TURN_TOKENS = 250


def kg_recall(
    project: Project,
    question: str = "",
    limit: int = 8,
    scope: str = "",
    role: str = "",
    since: str = "",
    until: str = "",
    session: str = "",
    turn: int = 0,
) -> str:
    """Search past sessions. scope: errors, plans, configs, tools, files, decisions.
    since: date or 2w. session: summarize it, or read from turn."""
    if not switch.is_on(project):
        return switch.OFF
    if session:
        return _read(project, session, turn)
    try:
        period = dates.period(since, until)
    except ValueError as error:
        raise UserError(f"{error}.") from error
    limit = max(1, min(limit, _MAX_HITS))
    if not question.strip():
        return _listing(project, limit, period)
    filters = recall.Filters(_among(scope, SCOPES), _among(role, recall.ROLES), period)
    with recall.opened(project) as sessions:
        report = sessions.ask(question, limit, filters)
    hits = [
        " → ".join(filter(None, (f"{e['short']} {wording.citation(e)}: {e['excerpt']}", e["fix"])))
        for e in report["hits"]
    ]
    lines = [wording.verdict(report["hits"]) or wording.RECORD, *hits, *report["problems"][:3]]
    return capped(lines, "More hits were left out. Narrow the question, the scope or the dates.")


def kg_handoff(
    project: Project, action: Literal["show", "save"] = "show", note: str = "", id: str = ""
) -> str:
    """Show where an earlier session stopped, or save this one's state with a note of next steps."""
    if action == "save":
        # Not `asking_session`: the id in Claude Code's variable goes stale after /clear.
        saved = handoff.save(project, note=note, asking=catalog.caller.get())
        return f"Saved handoff {saved['id']}."
    if note:
        raise UserError('Nothing was saved: a note needs action="save".')
    found = handoff.find(project, id)
    return wording.handoff(found, handoff.drift(project, found)) if found else wording.NO_HANDOFF


def _among(written: str, known: tuple[str, ...]) -> list[str]:
    chosen = items_in(written.lower())
    if unknown := [word for word in chosen if word not in known]:
        raise UserError(f"{unknown[0]} is not one of {', '.join(known)}.")
    return chosen


def _listing(project: Project, limit: int, period: dates.Period) -> str:
    lines = [
        f"{each['short']} {each['host']}, {day(each['ended'])}: {each['goal']}"
        for each in catalog.listing(project, limit, period)["sessions"]
    ]
    return "\n".join(lines) or wording.NO_SESSIONS


def _read(project: Project, session: str, start: int) -> str:
    found = catalog.read(project, session, max(1, start), _PAGE_TURNS)
    lines = [f"{found['short']} has {found['length']} turns. {wording.RECORD}"]
    if start < 1:
        return "\n".join([*lines, wording.summary(found["summary"])])
    for each in found["turns"]:
        lines.append(f"{each['turn']} {each['role']}: {tokens.shorten(each['text'], _TURN_TOKENS)}")
    if start + _PAGE_TURNS <= found["length"]:
        lines.append(f"Read on with turn={start + _PAGE_TURNS}.")
    return "\n".join(lines)


TOOLS: tuple[Tool, ...] = ((kg_recall, READS), (kg_handoff, WRITES))
