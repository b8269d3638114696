"""Gemini CLI: `tmp/<project>/chats/*.jsonl`, in which a message is written again as it grows."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from knowledge_graph.runtime import localfiles
from knowledge_graph.runtime.fields import blocks, first_text, mapping, mappings, seconds, text
from knowledge_graph.runtime.transcripts.rows import Row
from knowledge_graph.runtime.transcripts.turns import Origin, Turn, spoken, tool_call, with_outcome

HOST = "gemini"

_ADDED = re.compile(r"(?s)<(hook_context|session_context|state_snapshot)>.*?(?:</\1>|\Z)")
_WRAPPING = re.compile(r"\A<untrusted_context>\n|\n</untrusted_context>\Z")
# Only the lines that the host adds after a command's own output.
_STATUS = re.compile(r"(?:\n(?:Exit Code|Signal|Background PIDs|Process Group PGID): .*){1,4}\Z")


def origin(path: str, row: Row) -> Origin | None:
    session = text(row.get("sessionId"))
    if not (session and "projectHash" in row):
        return None
    folder = os.path.dirname(path)
    if row.get("kind") == "subagent":  # Its file is in a folder named for the parent.
        chats, parent = os.path.split(folder)
        return Origin(HOST, parent, started_in(chats), session)
    return Origin(HOST, session, started_in(folder))


def started_in(chats: str) -> str:
    """Where the sessions in a `chats` folder began. They do not say so themselves."""
    return os.fsdecode(
        localfiles.read(os.path.join(os.path.dirname(chats), ".project_root"))
    ).strip()


def turns(rows: Iterable[tuple[int, Row]]) -> Iterator[Turn]:
    replies: dict[str, list[Turn]] = {}  # Since the last prompt, each in its latest form.
    finished: set[str] = set()
    for offset, row in rows:
        message_id, time = text(row.get("id")), seconds(row.get("timestamp"))
        if message_id in finished:
            continue
        if row.get("type") == "gemini":
            replies[message_id] = list(_reply(row, time))
        elif row.get("type") == "user":
            # The displayed form lacks the files that an `@` brought in.
            words = _ADDED.sub("", _words(row.get("displayContent") or row.get("content")))
            for prompt in spoken("user", words, time, offset):
                yield from chain.from_iterable(replies.values())
                finished.update([message_id, *replies])
                replies.clear()
                yield prompt
    yield from chain.from_iterable(replies.values())


def _words(content: object) -> str:
    said = (text(part.get("text")) for part in blocks(content) if not part.get("thought"))
    return "\n".join(filter(None, said))


def _reply(row: Row, time: float) -> Iterator[Turn]:
    yield from spoken("assistant", _words(row.get("content")), time)
    for made in mappings(row.get("toolCalls")):
        call = tool_call(text(made.get("name")), made.get("args"), time, "")
        if made.get("status") in ("success", "error"):
            yield _outcome(call, made)
        elif made.get("status") != "cancelled":
            yield call


def _outcome(call: Turn, made: Row) -> Turn:
    answers = (mapping(part.get("functionResponse")) for part in mappings(made.get("result")))
    response = mapping(next(answers, {}).get("response"))
    output = _WRAPPING.sub("", _ADDED.sub("", first_text(response, "error", "output")).strip())
    failed = made.get("status") == "error"
    if call.action == "command" and (status := _STATUS.search(output)):
        failed = failed or bool(re.search(r"\n(?:Exit Code: -?[1-9]|Signal: \w)", status[0]))
        output = output[: status.start()].removeprefix("Output: ")
    return with_outcome(call, failed, output)
