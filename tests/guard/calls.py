"""Calls that are about to be made, as each host reports them, and what the hook answers."""

from knowledge_graph.runtime import faults
from tests.guard.support import reply


def before(project, tool, given, host="claude", **fields):
    """The reason for a denial and the advice; either may be empty."""
    answer = reply(project, "PreToolUse", host, tool_name=tool, tool_input=given, **fields)
    assert faults.last(project.project) is None
    output = answer.get("hookSpecificOutput", {})
    return output.get("permissionDecisionReason", ""), output.get("additionalContext", "")


def denial(project, command, **fields):
    return before(project, "Bash", {"command": command}, **fields)[0]


def advice(project, command, **fields):
    return before(project, "Bash", {"command": command}, **fields)[1]


def write_denial(project, path, content="x\n"):
    return before(project, "Write", {"file_path": str(project.root / path), "content": content})[0]
