"""What a session is made of, whichever host ran it."""

import os
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from knowledge_graph.runtime.commands import diagnostics, powershell, runs
from knowledge_graph.runtime.fields import first_text, mapping, mappings, text
from knowledge_graph.runtime.session.signals import typed

Role = Literal["user", "assistant", "tool"]
Action = Literal["", "command", "read", "edit", "plan", "other"]

_ACTIONS: dict[Action, str] = {
    "command": "bash shell powershell exec_command shell_command run_terminal_cmd"
    " run_shell_command",
    "read": "read read_file readfile view",
    "edit": "edit multiedit write notebookedit strreplace delete apply_patch applypatch patch"
    " create replace write_file notebook_edit",
    "plan": "todowrite taskcreate exitplanmode update_plan createplan write_todos todo_write",
}
_ACTION_OF = {tool: action for action, tools in _ACTIONS.items() for tool in tools.split()}
_PATH_KEYS = ("file_path", "filePath", "notebook_path", "path", "target_file")
_NEW_TEXT_KEYS = (
    "new_string",
    "newString",
    "new_source",
    "content",
    "contents",
    "new_str",
    "file_text",
)
_FOLDER_KEYS = ("workdir", "working_directory", "dir_path", "directory")
_PATCH_HEADS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")
_MAX_PIPELINE_CHARS = 2_000

OPEN_STEP = "[ ] "


class Origin(NamedTuple):
    """Whose transcript a file is."""

    host: str
    session: str
    folder: str  # where the session started; empty if the transcript does not say
    agent: str = ""  # set for a subagent, whose work is part of its parent's session
    branch: str = ""


class Turn(NamedTuple):
    """Something a person typed, something the model said, or a tool call with its outcome."""

    role: Role
    text: str  # for a tool call: the command, the new text, the plan or the arguments
    time: float = 0  # seconds; 0 if unknown
    tool: str = ""
    action: Action = ""
    paths: tuple[str, ...] = ()
    failed: bool | None = None  # None where the transcript has no outcome
    error: str = ""
    folder: str = ""  # where a command ran
    restart: int = 0  # on a prompt: the byte from which reading gives this turn and all later ones


def spoken(role: Role, words: str, time: float, restart: int = 0) -> Iterator[Turn]:
    """The turn for a message, unless it is blank or a host put it into the user's mouth."""
    if said := typed(words) if role == "user" else words.strip():
        yield Turn(role, said, time, restart=restart)


def tool_call(tool: str, arguments: object, time: float, folder: str) -> Turn:
    """A call as yet without an outcome. Hosts name their tools and arguments much alike."""
    action = _ACTION_OF.get(tool.lower(), "other")
    given = {"input": arguments} if isinstance(arguments, str) else mapping(arguments)
    paths = [path] if (path := first_text(given, *_PATH_KEYS)) else []
    if action == "command":
        said, paths = command_line(given.get("command") or given.get("cmd")), []
        folder = os.path.join(folder, first_text(given, *_FOLDER_KEYS))
    elif action == "edit":
        patch = first_text(given, "input", "patchText", "patch")
        said, paths = first_text(given, *_NEW_TEXT_KEYS) or added(patch), paths or _patched(patch)
    elif action == "plan":
        said = _plan(given)
    else:
        values = (value for value in given.values() if isinstance(value, str) and value != path)
        said = " ".join(values)
    absolute = tuple(os.path.join(folder, path) for path in paths)
    return Turn("tool", said, time, tool, action, absolute, folder=folder)


def with_outcome(call: Turn, failed: bool, output: str) -> Turn:
    """What a call printed is kept only if it failed: the rest is files' text, or our own."""
    failed = failed or (call.action == "command" and _failed_unseen(call, output))
    return call._replace(failed=failed, error=output if failed else "")


def _failed_unseen(call: Turn, output: str) -> bool:
    """`pytest | tail` ends well however the tests went."""
    is_piped = "|" in call.text and len(call.text) < _MAX_PIPELINE_CHARS
    is_hidden = is_piped and runs.hides_status(in_posix(call.tool, call.text))
    return is_hidden and bool(diagnostics.problems(output, guess=False))


def in_posix(tool: str, command: str) -> str:
    """A command is kept as it was typed, and parsed as a POSIX line."""
    return powershell.as_posix(command) if tool.lower() == "powershell" else command


def command_line(command: object) -> str:
    """What was run, given as one text or as the arguments of a shell."""
    if not isinstance(command, list):
        return text(command)
    words = [text(word) for word in command]
    return words[-1] if len(words) > 2 and words[-2] in ("-c", "-lc") else " ".join(words)


def added(diff: str) -> str:
    return "\n".join(line[1:] for line in diff.splitlines() if line[:1] == "+" != line[1:2])


def _patched(patch: str) -> list[str]:
    heads = (line for line in patch.splitlines() if line.startswith(_PATCH_HEADS))
    return [head.partition(": ")[2].strip() for head in heads]


def _plan(given: dict[str, Any]) -> str:
    steps = [
        ("[x] " if step.get("status") in ("completed", "cancelled") else OPEN_STEP)
        + first_text(step, "content", "step", "description")
        for step in mappings(given.get("todos") or given.get("plan"))
    ]
    return "\n".join(steps) or first_text(given, "plan", "subject")
