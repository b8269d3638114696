"""Copilot CLI: `session-state/<session>/events.jsonl`, which holds its subagents' events too."""

import re
from collections.abc import Iterable, Iterator

from knowledge_graph.runtime.fields import mapping, seconds, text
from knowledge_graph.runtime.transcripts.rows import Row
from knowledge_graph.runtime.transcripts.turns import Origin, Turn, spoken, tool_call, with_outcome

HOST = "copilot"

# The host ends a command's output with its status, and then with what hooks said.
_TRAILER = re.compile(r"\n<shellId: |\n\nTool \"[^\"\n]+\" \w+\. Additional guidance from ")


def origin(path: str, row: Row) -> Origin | None:
    data = mapping(row.get("data"))
    if row.get("type") != "session.start" or not text(data.get("sessionId")):
        return None
    context = mapping(data.get("context"))
    folder, branch = text(context.get("cwd")), text(context.get("branch"))
    return Origin(HOST, data["sessionId"], folder, "", branch)


def turns(rows: Iterable[tuple[int, Row]]) -> Iterator[Turn]:
    waiting: dict[str, Turn] = {}
    for offset, row in rows:
        kind, data, time = row.get("type"), mapping(row.get("data")), seconds(row.get("timestamp"))
        call_id = text(data.get("toolCallId"))
        if kind == "user.message" and _is_typed(row, data):
            # What is typed while a tool runs is no place to read on from: its result would be lost.
            yield from spoken("user", text(data.get("content")), time, 0 if waiting else offset)
        elif kind == "assistant.message":
            yield from spoken("assistant", text(data.get("content")), time)
        elif kind == "tool.execution_start":
            waiting[call_id] = tool_call(
                text(data.get("toolName")), data.get("arguments"), time, ""
            )
        elif kind == "tool.execution_complete" and (call := waiting.pop(call_id, None)):
            yield from _outcome(call, data)
        elif kind in ("abort", "session.resume"):
            yield from waiting.values()
            waiting.clear()
    yield from waiting.values()


def _is_typed(row: Row, data: Row) -> bool:
    """Skills, parent agents and the autopilot send user messages too."""
    is_automatic = row.get("agentId") or data.get("isAutopilotContinuation")
    return not is_automatic and text(data.get("source")) in ("", "user")


def _outcome(call: Turn, data: Row) -> Iterator[Turn]:
    error = mapping(data.get("error"))
    if error.get("code") == "rejected":  # The user declined it.
        return
    output = text(error.get("message")) or text(mapping(data.get("result")).get("content"))
    failed = data.get("success") is False or mapping(data.get("shellExecution")).get("exitCode")
    yield with_outcome(call, bool(failed), _TRAILER.split(output, maxsplit=1)[0])
