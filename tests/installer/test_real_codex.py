"""The wiring under the real Codex client. Its PATH never holds `kg`."""

import json
import os
import subprocess

import pytest

from knowledge_graph.installer import machine
from tests.clients.isolation import isolated
from tests.installer.support import RULE

QUIET = {"KG_BACKGROUND_REFRESH": "0"}
# On a busy machine the server can miss the first request, which is when the script calls it.
PATIENT = ["-c", "mcp_optional_startup_grace_ms=60000"]


@pytest.fixture
def codex_user(tmp_path, monkeypatch):
    """A home for Codex, whose driver will not use the one that the test itself has."""
    folder = tmp_path / "codex"
    monkeypatch.setenv("CODEX_HOME", str(folder / ".codex"))
    with monkeypatch.context() as patch:
        patch.setenv("HOME", str(folder))
        machine.link()
    return folder


def approvals(project, user):
    """What Codex saves when its user approves each hook that it lists."""
    requests = {
        "initialize": {"clientInfo": {"name": "test", "version": "1"}},
        "hooks/list": {"cwds": [str(project.root)]},
    }
    command = isolated(["env", f"HOME={user}", os.environ["CODEX_BIN"], "app-server"])
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=project.root, **pipes) as server:
        for method, params in requests.items():
            request = {"id": method, "method": method, "params": params}
            print(json.dumps(request), file=server.stdin, flush=True)
            reply = next(r for r in map(json.loads, server.stdout) if r.get("id") == method)
    return "".join(
        f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n'
        for hook in reply["result"]["data"][0]["hooks"]
    )


def verdict(project):
    return project.run("doctor", "--jq", '.checks[] | select(.name == "codex").detail').stdout


def test_hooks_server_and_skill_are_found_from_a_subfolder(installed, codex, codex_user):
    script = [
        codex.shell("cat login.py"),
        codex.mcp("knowledge-graph", "kg_read_node", {"module_path": "api"}),
    ]
    result = codex.run(
        installed.root,
        script,
        home=codex_user,
        cwd="auth",
        args=PATIENT,
        prompt="$knowledge-graph status",
        env=QUIET,
    )
    assert "`kg_read_node` before you edit" in result.model_text(0)
    assert "`kg_query` for `kg query`" in result.model_text(0)
    assert RULE not in result.model_text(0) and result.model_text(1).count(RULE) == 1
    assert RULE in str(result.tool_outputs()[-1])


def test_doctor_follows_trust_and_review_and_an_approval_outlasts_an_upgrade(
    installed, codex, codex_user
):
    def rule_arrives(**options):
        script = [codex.shell("cat auth/login.py")]
        result = codex.run(
            installed.root, script, home=codex_user, trust_hooks=False, env=QUIET, **options
        )
        return RULE in result.model_text()

    assert not rule_arrives(trust_project=False) and "does not trust" in verdict(installed)
    assert not rule_arrives() and "until you review them: SessionStart" in verdict(installed)
    approved = approvals(installed, codex_user)
    installed.write(".claude/skills/knowledge-graph/scripts/kg", "# scripts/kg, an older one\n")
    assert installed.json("install")["changes"]
    assert rule_arrives(config=approved) and "were reviewed" in verdict(installed)


def test_a_teammate_without_the_install_sees_no_error(installed, codex, tmp_path):
    clone = installed.clone(tmp_path / "clone")
    result = codex.run(clone.root, [codex.shell("cat auth/login.py")], home=tmp_path / "teammate")
    assert result.returncode == 0 and "line 0 of auth/login.py" in result.model_text()
    assert (
        clone.exists(".knowledge-graph/hinted") and "not installed here" not in result.model_text()
    )
    assert "knowledge-graph" not in result.stderr and clone.git("status", "--porcelain") == ""


def test_the_skills_writing_step_works_where_the_sandbox_cannot_write(installed, codex, codex_user):
    lesson = "Never cache a session across users"
    script = [
        codex.shell("touch written"),
        codex.mcp("knowledge-graph", "kg_remember", {"text": lesson}),
    ]
    result = codex.run(
        installed.root, script, home=codex_user, sandbox="read-only", args=PATIENT, env=QUIET
    )
    assert not installed.exists("written")
    assert lesson in installed.run("review").stdout, result.tool_outputs()
