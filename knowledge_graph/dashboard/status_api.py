"""How the project is doing: its status, what agents were given, and how well prediction works."""

from __future__ import annotations

import os

from knowledge_graph.core import index
from knowledge_graph.dashboard import entry_api
from knowledge_graph.dashboard.asked import Asked, Report
from knowledge_graph.mining import backtest as replayed
from knowledge_graph.runtime import events
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.session import delivered_texts
from knowledge_graph.runtime.text import masking
from knowledge_graph.tasks import injections as delivered
from knowledge_graph.tasks import recap, status


def summary(project: Project, _: Asked) -> Report:
    found = status.report(project)
    return {**found, "name": os.path.basename(project.root), "warnings": status.warnings(found)}


def recent(project: Project, asked: Asked) -> recap.Report:
    return recap.report(project, asked.number("days", recap.WEEK, 1, recap.MAX_DAYS))


def injections(project: Project, asked: Asked) -> Report:
    given = delivered.latest(project)
    known = entry_api.everything(project) if given else {}
    texts = delivered_texts.by_key(project)
    shown = [_injection(event, known, texts) for event in given[::-1][asked.offset : asked.end]]
    return {"injections": shown, **delivered.cost(given), **asked.position(len(given))}


def backtest(project: Project, _: Asked) -> replayed.Report:
    with index.current(project, replayed.PART) as db:
        return replayed.report(project, db)


def _injection(event: events.Event, known: dict[str, Report], texts: dict[str, str]) -> Report:
    ids = event["ids"] if isinstance(event.get("ids"), dict) else {}
    return {
        "time": event["t"],
        "session": str(event.get("s", "")),
        "moment": str(event.get("via", "")),
        "path": event["p"],
        "tokens": event["tokens"],
        "text": masking.mask(texts.get(str(event.get("key")), "")),
        "entries": [{"id": each, "text": known.get(each, {}).get("text", "")} for each in ids],
        "changed": [each for each in ids if known.get(each, {}).get("digest") != ids[each]],
    }
