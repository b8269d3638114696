"""Claude Code's PowerShell tool, and our hook commands as PowerShell runs them."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from knowledge_graph.installer import machine
from knowledge_graph.runtime import events, faults
from knowledge_graph.runtime.hosts import HOSTS
from tests.clients.isolation import DEFAULT_PATH
from tests.hooks.support import API_RULE, AUTH_RULE, logged
from tests.sessions.support import turns

PROBE = json.dumps({"session_id": "kg-doctor", "hook_event_name": "PostToolUse"})
# For each host, the key of the command that it gives to PowerShell.
KEYS = {
    "claude": "powershell",
    "codex": "commandWindows",
    "copilot": "powershell",
    "gemini": "command",
    "qwen": "command",
    "cursor": "command",
}


def test_claude_codes_powershell_tool_is_seen_like_the_shell(taught, claude, pwsh, home):
    taught.commit("Add", {"gen/a b.py": "a = 1\n", "check.sh": "echo 'KeyError: zebra'; exit 1\n"})
    taught.run("install")
    taught.run("remember", "Never force a push", "--command", "git push --force", "--enforce")
    taught.run("remember", "Never edit stubs", "--protect", "gen/**", "--enforce")
    lines = [
        r"cat auth/login.py",
        r"'b = 2' | Add-Content -Path .\api\routes.py",
        "sh check.sh",
        "$out = & 'git' push `\n --force",
        r"Set-Content -Val x -LiteralPath 'gen\a b.py'",
        "Write-Output 'git push --force'",
    ]
    env = {
        "CLAUDE_CODE_USE_POWERSHELL_TOOL": "1",
        "KG_BACKGROUND_REFRESH": "0",
        "PATH": f"{DEFAULT_PATH}:{pwsh.parent}",
    }
    script = [claude.call("PowerShell", command=line) for line in lines]
    options = {"allowed_tools": ["PowerShell"], "home": home, "env": env, "timeout": 240}
    result = claude.run(taught.root, script, **options)

    told = [claude.text_of(block) for block in result.tool_results()]
    assert "Never force a push" in told[3] and "Never edit stubs" in told[4]
    assert not result.tool_results()[5].get("is_error") and taught.read("gen/a b.py") == "a = 1\n"
    heard = claude.text_of(result.requests[3])
    assert (heard.count(AUTH_RULE), heard.count(API_RULE)) == (1, 1)
    assert logged(taught, events.READ, events.EDITED, events.FAILED)[:3] == [
        (events.READ, "auth/login.py"),
        (events.EDITED, "api/routes.py"),
        (events.FAILED, "check.sh"),
    ]
    assert faults.last(taught.project) is None
    assert ("tool", f"$ {lines[1]}") in turns(taught, result.session_id)
    assert "api/routes.py" in taught.run("sessions", result.session_id, "--summary").output


def first_command(project, host):
    hooks = json.loads(project.read(HOSTS[host].hook_files[0]))["hooks"]
    entry = next(iter(hooks.values()))[0]
    return entry.get("hooks", [entry])[0][KEYS[host]]


@pytest.mark.parametrize("host", KEYS)
def test_a_hook_command_runs_under_powershell_and_never_blocks(project, pwsh, host):
    project.run("install", "--host", host)
    line = [pwsh, "-NoProfile", "-NonInteractive", "-Command", first_command(project, host)]

    def answer():
        env = os.environ | {"PATH": os.defpath}
        options = {"cwd": project.root, "env": env, "capture_output": True, "text": True}
        done = subprocess.run(line, input=PROBE, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    # Claude Code's entries are for Copilot CLI here, in which they are to do nothing.
    assert ("knowledge-graph: ready" in answer()) == (host != "claude")
    broken = Path.home() / "broken.py"
    broken.write_text("raise SystemExit(2)\n")
    machine.pointer_file().write_text(f"{machine.pointed_at()[0]}\n{broken}\n")
    assert answer().strip() in ("", "{}")
    machine.pointer_file().unlink()
    assert answer().strip() in ("", "{}")
