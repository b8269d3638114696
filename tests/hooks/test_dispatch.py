"""A hook is never in the way. `send` checks the exit status and stderr of each call."""

import json
import os
import subprocess
import sys

import pytest

from knowledge_graph.runtime import events, faults
from tests.hooks.support import API_RULE, ENTRY, edit, fire, logged, read, send

# Each of these costs a hook a tenth of an interpreter start or less. Measure before adding one.
QUIET_IMPORTS = {"__future__", "_json", "gc", "io"}  # Before 3.14, Python starts with `io`.
FIRST_TOUCH_IMPORTS = QUIET_IMPORTS | {"_sqlite3", "_math_integer", "math", "zlib"}


@pytest.mark.parametrize("stdin", [b"", b"{", b"[1]", b"\xff\xfe\x00", b"[" * 100_000])
@pytest.mark.parametrize("host", ["claude", "codex"])
def test_bad_input_is_silent_and_shown_by_status(project, stdin, host):
    assert send(project, stdin, host) == ""
    assert "hook input" in project.run("status").stdout


@pytest.mark.parametrize("host", ["claude", "codex"])
@pytest.mark.parametrize("junk", [None, 7, "text", [None], {"command": 1, "file_path": []}])
def test_fields_of_the_wrong_type_do_no_harm(project, host, junk):
    fields = ("tool_input", "tool_response", "tool_calls", "cwd", "duration_ms", "transcript_path")
    for event, tool in (("PostToolUse", "Bash"), ("PostToolUse", "Edit"), ("PostToolBatch", "")):
        assert fire(project, event, host, tool_name=tool, **dict.fromkeys(fields, junk)) == ""


def test_an_unknown_argument_or_event_is_ignored(project):
    assert send(project, b'{"hook_event_name": "Invented"}', "--help", "--bad") == ""
    assert faults.last(project.project) is None


def test_a_data_folder_that_cannot_be_written_is_shown_by_status(project):
    project.write(".knowledge-graph", "a file, since permissions do not stop root")
    payload = {"hook_event_name": "PostToolUse", "tool_name": "Edit"}
    assert send(project, json.dumps(payload | {"tool_input": {"file_path": "a"}}).encode()) == ""
    assert faults.last(project.project)["where"] == "tool hook"


def test_a_damaged_index_still_lets_work_be_logged(taught):
    taught.write(".knowledge-graph/index.sqlite", "not a database" * 100)
    given = {"tool_name": "Read", "tool_input": {"file_path": "auth/login.py"}}
    assert send(taught, json.dumps({"hook_event_name": "PreToolUse"} | given).encode()) == ""
    assert logged(taught) == [("r", "auth/login.py")]
    assert "database" in faults.last(taught.project)["error"]


def test_pause_stops_capture_and_injection(taught):
    taught.run("pause")
    assert read(taught, "auth/login.py") == "" and logged(taught) == []
    taught.run("resume")
    assert API_RULE in read(taught, "auth/login.py")
    assert taught.json("status")["last_event"]


def test_what_a_refresh_starts_cannot_trigger_hooks(taught):
    assert read(taught, "auth/login.py", env={"KG_INSIDE_REFRESH": "1"}) == ""
    assert logged(taught) == []


@pytest.mark.parametrize("event", ["preToolUse", "postToolUse", "sessionStart", "PostToolUse"])
def test_cursor_payloads_are_neither_answered_nor_counted(taught, event):
    cursor = {"cursor_version": "2.4.0", "conversation_id": "c", "workspace_roots": ["."]}
    for tool, given in (("Write", {"path": "auth/login.py"}), ("Shell", {"command": "ls"})):
        assert fire(taught, event, tool_name=tool, tool_input=given, **cursor) == ""
    assert not list(events.read_all(taught.project))


@pytest.mark.skipif(sys.platform != "linux", reason="needs sparse files")
def test_a_hook_never_reads_the_whole_log(taught):
    edit(taught, "auth/login.py")
    # A hole of a terabyte takes no room, and could never be read.
    os.truncate(events.log_path(taught.project), 2**40)
    assert API_RULE in read(taught, "auth/login.py", session_id="later")
    edit(taught, "auth/login.py")
    for event in ("UserPromptSubmit", "SubagentStart", "PreCompact", "Stop"):
        fire(taught, event, prompt="that works")
    assert "auth/login.py" in fire(taught, "SessionStart", source="compact")


def imported(project, command, stdin=""):
    options = {"cwd": project.root, "capture_output": True, "text": True, "check": True}
    traced = [command[0], "-X", "importtime", *command[1:]]
    report = subprocess.run(traced, input=stdin, **options).stderr
    return {line.rpartition("|")[2].strip() for line in report.splitlines()}


@pytest.mark.parametrize(
    ("host", "event", "tool", "given"),
    [
        ("claude", "PreToolUse", "Read", {"file_path": "auth/login.py"}),
        ("claude", "PostToolUse", "Edit", {"file_path": "auth/login.py", "new_string": "x"}),
        ("claude", "PostToolUse", "Bash", {"command": "sed -n 1,9p auth/login.py"}),
        ("codex", "PostToolUse", "Bash", {"command": "cat auth/login.py"}),
        ("codex", "PostToolUse", "apply_patch", {"command": "*** Add File: auth/login.py\n+x"}),
    ],
)
def test_a_tool_hook_imports_only_what_is_pinned(taught, host, event, tool, given):
    payload = json.dumps({"hook_event_name": event, "tool_name": tool, "tool_input": given})
    bare = imported(taught, [*ENTRY[:-1], "-c", "import os"])
    first, later = (imported(taught, [*ENTRY, host], payload) - bare for _ in range(2))
    ours = ("knowledge_graph.hooks", "knowledge_graph.runtime", "knowledge_graph.quick_import")
    foreign = {name for name in first | later if not name.startswith(ours)} - {"knowledge_graph"}
    assert "_sqlite3" in first and foreign <= FIRST_TOUCH_IMPORTS
    if tool in ("Read", "Bash"):
        assert foreign & later <= QUIET_IMPORTS
    assert faults.last(taught.project) is None


@pytest.mark.skipif(sys.platform == "win32", reason="needs `subprocess` to run git")
@pytest.mark.parametrize(
    ("event", "command", "needs"),
    [
        ("PostToolUse", "sed -i s/a/b/ auth/login.py", "select"),
        ("PostToolUse", "python rewrite.py", "select"),
        ("PostToolUseFailure", "make test", "re"),
        ("SessionStart", "", "select"),
    ],
)
def test_a_hook_that_asks_git_or_reads_an_error_imports_little_more(taught, event, command, needs):
    taught.write("auth/login.py", "changed = True\n")
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "error": "KeyError: 'a'"}
    payload = json.dumps({"hook_event_name": event, **call})
    loaded = imported(taught, ENTRY, payload)
    allowed = imported(taught, [*ENTRY[:-1], "-c", f"import os, {needs}"]) | FIRST_TOUCH_IMPORTS
    assert needs in loaded
    assert {name for name in loaded - allowed if not name.startswith("knowledge_graph")} == set()
    assert faults.last(taught.project) is None
