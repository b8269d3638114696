"""Qwen Code: `projects/<folder>/chats/<session>.jsonl`, with calls and results in separate rows."""

from collections.abc import Iterable, Iterator

from knowledge_graph.runtime.fields import first_text, mapping, mappings, seconds, text
from knowledge_graph.runtime.transcripts.rows import Row
from knowledge_graph.runtime.transcripts.turns import Origin, Turn, spoken, tool_call, with_outcome

HOST = "qwen"

_PROMPT_CONTEXT = "<qwen:"
# A hook's words follow a result with no mark, and ours open so.
_OUR_CONTEXT = "\n\nknowledge-graph:"


def origin(path: str, row: Row) -> Origin | None:
    """Its rows open like Claude Code's, but a message has `parts`."""
    session, folder = text(row.get("sessionId")), text(row.get("cwd"))
    if not (session and folder and ("systemPayload" in row or _parts(row))):
        return None
    agent = text(row.get("agentId")) if row.get("isSidechain") else ""
    return Origin(HOST, session, folder, agent, text(row.get("gitBranch")))


def turns(rows: Iterable[tuple[int, Row]]) -> Iterator[Turn]:
    waiting: dict[str, Turn] = {}
    for offset, row in rows:
        time = seconds(row.get("timestamp"))
        if row.get("type") == "assistant":
            yield from _reply(row, time, waiting)
        elif row.get("type") == "tool_result":
            yield from _results(row, waiting)
        elif row.get("type") == "user":
            for prompt in spoken("user", _prompt(row), time, offset):
                yield from waiting.values()
                waiting.clear()
                yield prompt
    yield from waiting.values()


def _parts(row: Row) -> list[Row]:
    return mappings(mapping(row.get("message")).get("parts"))


def _prompt(row: Row) -> str:
    """Notifications and goals are written as user rows too, each with a subtype of its own."""
    is_person = row.get("provenance") in (None, "real_user") or row.get("isSidechain")
    if not is_person or row.get("subtype") not in (None, "mid_turn_user_message"):
        return ""
    parts = (text(part.get("text")) for part in _parts(row))
    own = "\n".join(part for part in parts if not part.startswith(_PROMPT_CONTEXT))
    return text(mapping(row.get("systemPayload")).get("displayText")) or own


def _reply(row: Row, time: float, waiting: dict[str, Turn]) -> Iterator[Turn]:
    for part in _parts(row):
        if made := mapping(part.get("functionCall")):
            name, given = text(made.get("name")), made.get("args")
            if name == "tool_call":  # How it calls a tool that it had to search for.
                name, given = text(mapping(given).get("name")), mapping(given).get("arguments")
            waiting[text(made.get("id"))] = tool_call(name, given, time, text(row.get("cwd")))
        elif not part.get("thought"):
            yield from spoken("assistant", text(part.get("text")), time)


def _results(row: Row, waiting: dict[str, Turn]) -> Iterator[Turn]:
    result = mapping(row.get("toolCallResult"))
    for part in _parts(row):
        answer = mapping(part.get("functionResponse"))
        call = waiting.pop(text(answer.get("id")), None)
        if call and result.get("status") != "cancelled":
            response = mapping(answer.get("response"))
            printed = text(mapping(result.get("resultDisplay")).get("output"))
            output = printed or first_text(response, "error", "output").partition(_OUR_CONTEXT)[0]
            yield with_outcome(call, result.get("status") == "error" or "error" in response, output)
