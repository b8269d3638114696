"""How the project is doing: its status, what agents were given, and how well prediction works."""

from __future__ import annotations

import os

from knowledge_graph.core import index
from knowledge_graph.dashboard import entry_api
from knowledge_graph.dashboard.asked import Asked, Report
from knowledge_graph.mining import backtest as replayed
from knowledge_graph.runtime import events
from knowledge_graph.runtime.project import Project
from knowledge_graph.tasks import status


def summary(project: Project, _: Asked) -> Report:
    found = status.report(project)
    return {**found, "name": os.path.basename(project.root), "warnings": status.warnings(found)}


def injections(project: Project, asked: Asked) -> Report:
    given = status.deliveries(project)
    known = entry_api.everything(project) if given else {}
    shown = [_injection(event, known) for event in given[::-1][asked.offset : asked.end]]
    return {"injections": shown, **status.cost(given), **asked.position(len(given))}


def backtest(project: Project, _: Asked) -> replayed.Report:
    with index.current(project, replayed.PART) as db:
        return replayed.report(project, db)


def _injection(event: events.Event, known: dict[str, Report]) -> Report:
    ids = event["ids"] if isinstance(event.get("ids"), dict) else {}
    return {
        "time": event["t"],
        "session": str(event.get("s", "")),
        "moment": str(event.get("via", "")),
        "path": event["p"],
        "tokens": event["tokens"],
        "entries": [{"id": each, "text": known.get(each, {}).get("text", "")} for each in ids],
    }
