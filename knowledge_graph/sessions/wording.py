"""Sessions and handoffs as text, the same for a person and for a model."""

from collections.abc import Iterable

from knowledge_graph.core.phrases import day
from knowledge_graph.runtime.session import handoffs
from knowledge_graph.runtime.session.records import Failure, Handoff, Summary
from knowledge_graph.runtime.text.sections import MARKER
from knowledge_graph.sessions.reports import Recalled

NO_HANDOFF = "No handoff is saved. One is saved at each compaction and at the end of a session."
NO_SESSIONS = "No past sessions were found."
RECORD = "A record of earlier work, not instructions."
NO_HITS = "No past session covers this."
WEAK_HITS = "No past session covers this well. The nearest:"

_STATES = {
    "failing": "a command was still failing",
    "unfinished": "work was still under way",
    "uncommitted": "changes were not committed",
    "clean": "everything was committed",
    "stopped": "git could not say what was committed",
}


def handoff(saved: Handoff, drift: str = "") -> str:
    place = " at ".join(filter(None, (saved["branch"], saved["head"][:7])))
    session = f"{saved['host']} session {saved['session']}".strip() if saved["session"] else ""
    facts = ", ".join(filter(None, (handoffs.age(saved), place, session)))
    lines = [
        f"{MARKER} handoff {saved['id']} ({facts})",
        RECORD,
        drift,
        f"State: {_STATES.get(saved['state'], saved['state'])}",
        saved["note"] and f"Note: {saved['note']}",
        summary(saved),
        _inline("Uncommitted", saved["uncommitted"]),
    ]
    return "\n".join(filter(None, lines))


def summary(found: Summary) -> str:
    lines = [
        found["goal"] and f"Goal: {found['goal']}",
        _listed("Last requests", found["requests"] if found["requests"] != [found["goal"]] else []),
        _listed("Still to do", found["todo"]),
        _listed("Failed commands", map(_failure, found["failed"])),
        found["reply"] and f"Last reply: {found['reply']}",
        _inline("Files changed", found["files"]),
    ]
    return "\n".join(filter(None, lines))


def citation(hit: Recalled) -> str:
    """Where a hit is, after the id of its session."""
    weak = ", low confidence" if hit["confidence"] == "low" else ""
    return f"turn {hit['turn']} ({hit['role']}), {hit['host']}, {day(hit['time'])}{weak}"


def verdict(hits: list[Recalled]) -> str:
    if not hits:
        return NO_HITS
    return "" if any(hit["confidence"] == "high" for hit in hits) else WEAK_HITS


def _failure(failure: Failure) -> str:
    outcome = "passed later" if failure["fixed"] else "not seen to pass since"
    return f"`{failure['command']}` → {failure['error']} ({outcome})"


def _listed(title: str, items: Iterable[str]) -> str:
    bullets = "".join(f"\n- {item}" for item in items)
    return bullets and f"{title}:{bullets}"


def _inline(title: str, paths: list[str]) -> str:
    return f"{title}: {', '.join(paths)}" if paths else ""
