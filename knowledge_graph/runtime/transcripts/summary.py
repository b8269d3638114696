"""What a session came to, worked out from its turns with no model."""

from collections.abc import Iterable

from knowledge_graph.runtime.commands import diagnostics
from knowledge_graph.runtime.session.records import Failure, Summary
from knowledge_graph.runtime.text import tokens
from knowledge_graph.runtime.transcripts.turns import OPEN_STEP, Turn

LAST_REQUESTS = 3
LAST_FAILURES = 5
MAX_FILES = 40
MAX_STEPS = 10

# "hi" or "go on" says nothing about what the session was for.
_LEAST_GOAL_TOKENS = 4


def summarize(turns: Iterable[Turn]) -> Summary:
    """`turns` are as `keeping.kept` gives them."""
    summary = Summary(goal="", requests=[], files=[], failed=[], todo=[], reply="")
    for turn in turns:
        if turn.role == "user":
            _add_request(summary, tokens.shorten(turn.text, 100))
        elif turn.role == "tool":
            _add_call(summary, turn)
        summary["reply"] = turn.text if turn.role == "assistant" else ""
    summary["reply"] = tokens.shorten(summary["reply"], 200)
    return summary


def is_goal(request: str) -> bool:
    return tokens.estimate(request) >= _LEAST_GOAL_TOKENS


def _add_request(summary: Summary, request: str) -> None:
    if not summary["goal"] or (is_goal(request) and not is_goal(summary["goal"])):
        summary["goal"] = request
    summary["requests"] = [*summary["requests"], request][-LAST_REQUESTS:]


def _add_call(summary: Summary, turn: Turn) -> None:
    if turn.action in ("edit", "command") and not turn.failed:
        summary["files"] = list(dict.fromkeys([*turn.paths, *summary["files"]]))[:MAX_FILES]
    if turn.action == "command" and turn.failed is not None:
        _add_outcome(summary, turn)
    elif turn.action == "plan" and turn.text.startswith("["):
        steps = (line for line in turn.text.splitlines() if line.startswith(OPEN_STEP))
        summary["todo"] = [tokens.shorten(s.removeprefix(OPEN_STEP), 30) for s in steps][:MAX_STEPS]


def _add_outcome(summary: Summary, turn: Turn) -> None:
    command = tokens.shorten(turn.text, 40)
    if turn.failed:
        others = [failure for failure in summary["failed"] if failure["command"] != command]
        latest = Failure(command=command, error=_gist(turn.error), fixed=False)
        summary["failed"] = [*others, latest][-LAST_FAILURES:]
        return
    for failure in summary["failed"]:
        failure["fixed"] |= failure["command"] == command


def _gist(error: str) -> str:
    found = diagnostics.problems(error)
    return tokens.shorten(found[0].text if found else error, 50)
