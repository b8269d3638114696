"""What the real clients' sessions do not reach, and Cursor, through the commands we install."""

import json
import subprocess

import pytest

from knowledge_graph.installer import machine, wiring
from knowledge_graph.runtime import events, faults
from knowledge_graph.runtime.hosts import HOSTS
from knowledge_graph.runtime.project import LAUNCHER
from tests.guard.support import PATH, SAFE, UNSAFE, pay_for_mistakes
from tests.hooks.support import AUTH_RULE, logged, send


def answer(project, host, event, **fields):
    payload = {"hook_event_name": event, "session_id": "s", "cwd": str(project.root), **fields}
    printed = send(project, json.dumps(payload).encode(), host)
    assert faults.last(project.project) is None
    return json.loads(printed or "{}")


def run_installed(project, host, payload):
    done = subprocess.run(
        ["sh", "-c", wiring.hook_script(host)],
        input=json.dumps(payload).encode("utf-8-sig"),  # Cursor's have a BOM on Windows.
        cwd=project.root,
        capture_output=True,
    )
    assert done.returncode == 0
    return done.stdout.decode()


def cursor(project, event, **fields):
    common = {"conversation_id": "c", "cursor_version": "3.0", "cwd": ""}
    return json.loads(
        run_installed(project, "cursor", {"hook_event_name": event, **common, **fields})
    )


def tool(name, **given):
    return {"tool_name": name, "tool_input": given}


def test_cursor_is_given_rules_and_its_failures_are_logged(taught):
    taught.run("install", "--host", "cursor")
    reading = tool("Read", file_path=str(taught.root / "auth/login.py"))
    assert AUTH_RULE in cursor(taught, "postToolUse", **reading)["additional_context"]
    assert cursor(taught, "postToolUse", **reading) == {}
    building = tool("Shell", command="sh login.py", working_directory=str(taught.root / "auth"))
    cursor(taught, "postToolUse", **building, tool_output='{"exitCode": 2, "stdout": "Broke"}')
    cursor(taught, "postToolUseFailure", **building, failure_type="permission_denied")
    assert logged(taught, events.FAILED) == [("f", "auth/login.py")]


def test_cursor_is_denied_warned_and_held(project):
    fix, _ = pay_for_mistakes(project)
    project.run("install", "--host", "cursor")
    project.run("remember", "Never edit the stubs", "--protect", "gen/**", "--enforce")
    project.run("remember", "Test tokens", "--when", "auth/**", "--run", "make test", "--enforce")
    for name in ("Write", "Delete"):
        denial = cursor(project, "preToolUse", **tool(name, file_path="gen/a.py"))
        assert denial["permission"] == "deny" and "Never edit" in denial["agent_message"]
    writing = tool("Write", file_path=PATH, content=project.read(PATH).replace(SAFE, UNSAFE))
    assert cursor(project, "preToolUse", **writing) == {}
    project.write(PATH, writing["tool_input"]["content"])
    assert f"undoes {fix}" in cursor(project, "postToolUse", **writing)["additional_context"]
    assert cursor(project, "stop", status="aborted", loop_count=0) == {}
    assert "make test" in cursor(project, "stop", status="completed")["followup_message"]


def test_what_cursor_cannot_be_told_at_a_prompt_comes_with_the_next_result(taught):
    taught.run("install", "--host", "cursor")
    assert cursor(taught, "beforeSubmitPrompt", prompt="no, we use pnpm here") == {}
    listing = tool("Shell", command="ls")
    assert "lasting instruction" in cursor(taught, "postToolUse", **listing)["additional_context"]
    assert cursor(taught, "postToolUse", **listing) == {}


@pytest.mark.parametrize("host", [host for host in HOSTS if host not in ("claude", "opencode")])
@pytest.mark.parametrize("launcher", [None, "exit 2\n", "if (\r\n", "no-such-program\n", "ours"])
def test_a_missing_or_broken_installation_ends_well_and_says_nothing(project, host, launcher):
    project.run("install", "--host", host)
    machine.pointer_file().write_text("/no/python\n/no/script\n")
    if launcher is None:
        (project.root / LAUNCHER).unlink()
    elif launcher != "ours":
        project.write(LAUNCHER, launcher)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", "/usr/bin:/bin")
        assert run_installed(project, host, tool("bash", command="ls")).strip() in ("", "{}")


@pytest.mark.parametrize("host", ["cursor", "gemini", "opencode", "qwen"])
def test_a_project_below_the_top_of_its_repository_is_found(project, host):
    inner = type(project)(project.root / "apps/my shop", git=False)
    inner.write("a.py", "")
    project.run("install", inner.root, "--host", host)
    assert "ready" in run_installed(inner, host, {"session_id": "kg-doctor"})


@pytest.mark.parametrize(
    ("host", "event"), [("gemini", "BeforeAgent"), ("qwen", "UserPromptSubmit")]
)
def test_our_own_words_are_never_taken_for_the_users(taught, host, event):
    assert answer(taught, host, event, prompt="knowledge-graph: Never use npm here.") == {}
    assert "lasting" in str(answer(taught, host, event, prompt="Never use npm here."))


def test_the_brief_before_geminis_prompt_is_not_the_users(taught):
    prompt = "<hook_context>knowledge-graph: Never use npm here.</hook_context>\n\nSay hello"
    assert answer(taught, "gemini", "BeforeAgent", prompt=prompt) == {}


def test_a_gemini_search_counts_as_reading_what_it_found(taught):
    found = {"llmContent": "Found 1 match:\n---\nFile: login.py\nL1: line\n---"}
    search = tool("grep_search", pattern="line", dir_path="auth")
    assert AUTH_RULE in str(answer(taught, "gemini", "AfterTool", **search, tool_response=found))


def test_rules_come_again_after_a_compaction_that_starts_no_session(taught):
    printing = tool("bash", command="cat auth/login.py")
    told = [AUTH_RULE in str(answer(taught, "copilot", "postToolUse", **printing)) for _ in "12"]
    answer(taught, "copilot", "preCompact")
    assert told == [True, False]
    assert AUTH_RULE in str(answer(taught, "copilot", "postToolUse", **printing))


def test_a_command_that_still_runs_in_copilot_pays_no_owed_step(project):
    project.run("remember", "Test it", "--when", "*.py", "--run", "make test", "--enforce")
    answer(project, "copilot", "postToolUse", **tool("create", path="a.py", file_text=""))
    running = {"textResultForLlm": "<command with shellId: 0 is still running after 30 seconds>"}
    answer(
        project, "copilot", "postToolUse", **tool("bash", command="make test"), toolResult=running
    )
    assert answer(project, "copilot", "agentStop")["decision"] == "block"


def test_copilot_running_an_older_claude_wiring_is_not_counted(taught):
    editing = tool("Edit", path="auth/login.py")
    payload = {"hook_event_name": "PostToolUse", "timestamp": "2026-01-01T00:00:00Z", **editing}
    assert send(taught, json.dumps(payload).encode(), env={"COPILOT_CLI": "1"}) == ""
    assert logged(taught) == []


@pytest.mark.parametrize("host", [host for host in HOSTS if host not in ("claude", "codex")])
@pytest.mark.parametrize("odd", [None, 7, "text", [1]])
def test_fields_of_an_unexpected_shape_are_no_fault(taught, host, odd):
    [event] = [event for event, step in HOSTS[host].events.items() if step == "PostToolUse"]
    [shell] = [name for name, kind in HOSTS[host].tools.items() if kind == "shell"][:1]
    fields = dict.fromkeys(("tool_input", "tool_response", "tool_output", "duration_ms"), odd)
    assert answer(taught, host, event, tool_name=shell, **fields) == {}


def test_the_server_shakes_hands_with_a_client_that_gave_up_on_its_probe(project):
    envelope = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    client = {"capabilities": {}, "clientInfo": {"name": "copilot", "version": "1"}}
    requests = [
        {"id": 1, "method": "server/discover", "params": {"_meta": envelope}},
        {"id": 2, "method": "initialize", "params": {"protocolVersion": "2025-11-25", **client}},
    ]
    lines = "".join(json.dumps({"jsonrpc": "2.0", **each}) + "\n" for each in requests)
    last = json.loads(project.spawn("mcp", stdin=lines).stdout.splitlines()[-1])
    assert last["result"]["protocolVersion"] == "2025-11-25"
