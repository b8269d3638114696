"""Events in words."""

from knowledge_graph.cli.options import Report
from knowledge_graph.core.phrases import counted
from knowledge_graph.runtime import events
from knowledge_graph.runtime.text import tokens

_VERBS = {
    events.READ: "read",
    events.CREATED: "created",
    events.EDITED: "edited",
    events.FAILED: "failed",
    events.PASSED: "passed",
    events.MOVED: "moved",
    events.LOADED: "loaded",
    events.DELIVERED: "told",
    events.OPENED: "opened",
    events.DENIED: "denied",
    events.TOLD: "reminded",
    events.REPEATED: "repeated",
    events.CAUGHT: "kept",
}


def verb(event: Report) -> str:
    return _VERBS.get(event["e"], str(event["e"]))


def detail(event: Report) -> str:
    if event["e"] == events.DELIVERED and isinstance(event.get("tokens"), int):
        return f"{counted(event['tokens'], 'token')} at {event.get('via')}".replace("_", " ")
    return tokens.shorten(str(event.get("err") or event.get("rule") or ""), 20)
