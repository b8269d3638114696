"""What hooks gave agents, and the tokens that it cost."""

from __future__ import annotations

from collections import Counter
from typing import TypedDict

from knowledge_graph.core.phrases import counted
from knowledge_graph.eventlog import folded
from knowledge_graph.runtime import events
from knowledge_graph.runtime.project import Project


class Cost(TypedDict):
    tokens: int
    times: int
    sessions: int
    since: int | None
    by_moment: dict[str, int]


def latest(project: Project) -> list[events.Event]:
    """Oldest first."""
    given = folded.latest(project, events.DELIVERED)
    return [event for event in given if isinstance(event.get("tokens"), int)]


def cost(given: list[events.Event]) -> Cost:
    by_moment: Counter[str] = Counter()
    for event in given:
        by_moment[str(event.get("via", ""))] += event["tokens"]
    return {
        "tokens": by_moment.total(),
        "times": len(given),
        "sessions": len({str(event.get("s")) for event in given}),
        "since": given[0]["t"] if given else None,
        "by_moment": dict(by_moment.most_common()),
    }


def worded(given: Cost) -> str:
    if not given["times"]:
        return "nothing yet"
    return f"{counted(given['tokens'], 'token')} in {counted(given['sessions'], 'session')}"
