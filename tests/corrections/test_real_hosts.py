"""Said once to one real client, and binding in the other and in a teammate's clone."""

import json

import pytest

from knowledge_graph.installer import machine
from tests.hooks.real import QUIET, run_codex

SAID = "no, we use pnpm here"
RULE = "Use pnpm, never npm"
GIVEN = {"text": RULE, "said": SAID, "command": "npm install", "enforce": True}
MISTAKE = "touch ran && npm install --offline"
TOOL = "mcp__knowledge-graph__kg_remember"
STANDING = "states a lasting preference"


@pytest.fixture
def project(project):
    project.commit("Start", {"package.json": "{}\n"})
    project.run("install")
    project.commit("Install")
    return project


def stops_claude(claude, home, project):
    turns = [claude.call("Bash", command=MISTAKE)]
    result = claude.run(project.root, turns, allowed_tools=["Bash"], home=home, env=QUIET)
    return RULE in claude.text_of(result.tool_results()[0]) and not project.exists("ran")


def test_a_correction_to_claude_code_stops_codex(project, claude, codex, home):
    turns = [claude.call(TOOL, **GIVEN)]
    options = {"allowed_tools": [TOOL], "home": home, "env": QUIET | {"KG_TRANSCRIPTS": "0"}}
    told = claude.run(project.root, turns, prompts=[SAID], **options)
    assert told.reached(STANDING) and told.reached("lasting instruction")
    assert "knowledge-graph: Remembered for you" in claude.text_of(told.events)
    assert project.git("status", "--porcelain") == ""
    later = run_codex(codex, home, project, [codex.shell(MISTAKE)])
    assert RULE in later.model_text(0) and RULE in str(later.tool_outputs()[0])
    assert not project.exists("ran")


def test_a_correction_to_codex_stops_claude_code_and_then_a_teammate(
    project, claude, codex, home, tmp_path, monkeypatch
):
    script = [codex.mcp("knowledge-graph", "kg_remember", GIVEN)]
    told = run_codex(codex, home, project, script, prompt=SAID)
    assert STANDING in json.dumps(told.requests[0]) and "lasting instruction" in told.model_text(0)
    assert stops_claude(claude, home, project)

    project.run("admit", project.json("review")["local"][0]["id"])
    project.commit("Share the rule")
    teammate, their_home = project.clone(tmp_path / "teammate"), tmp_path / "their-home"
    monkeypatch.setenv("HOME", str(their_home))
    machine.link()
    monkeypatch.setenv("HOME", str(home))
    assert stops_claude(claude, their_home, teammate)
