"""The hooks under the real Codex client, and what passes between it and Claude Code."""

import json

import pytest

from knowledge_graph.runtime import faults
from tests.hooks.real import run_claude, run_codex
from tests.hooks.support import API_RULE, AUTH_RULE, ROOT_RULE, logged

FAILING = "echo '../api/routes.py:3: KeyError'; exit 3"
REFUSED = "*** Update File: login.py\n@@\n-no such line\n+x"
TWO_FILES = "*** Add File: new.py\n+x = 1\n*** Delete File: login.py"


@pytest.mark.parametrize("mode", ["DIRECT_MODEL", "CODE_MODE_MODEL"])
def test_work_from_a_subfolder_is_logged_and_then_signalled(installed, codex, home, mode):
    model = getattr(codex, mode)
    script = [codex.shell("cat login.py"), codex.shell(FAILING)]
    script += [codex.patch(REFUSED), codex.patch(TWO_FILES)]
    if model == codex.CODE_MODE_MODEL:
        given = [each.get("arguments") or json.dumps(each["input"]) for each in script]
        calls = [f"tools.{each['name']}({text})" for each, text in zip(script, given, strict=True)]
        script = [codex.code(f"text(await {call})") for call in calls]
    options = {"model": model, "cwd": "auth"}
    sent = run_codex(codex, home, installed, script, **options).model_text()
    assert [sent.count(rule) for rule in (AUTH_RULE, API_RULE, ROOT_RULE)] == [1, 1, 1]
    assert sorted(logged(installed)) == [
        ("f", "api/routes.py"),
        ("f", "auth/login.py"),
        ("r", "auth/login.py"),
        ("w:edit", "auth/login.py"),
        ("w:new", "auth/new.py"),
    ]
    resumed = {"args": ["resume", "--last"], "prompt": "still failing"}
    sent = run_codex(codex, home, installed, [], **options, **resumed).model_text()
    assert "The user signals that an attempt failed" in sent
    assert "Work in progress, latest edit first" not in sent  # It made those edits itself.
    sent = run_codex(codex, home, installed, [], **options).model_text()
    assert "Work in progress, latest edit first:\n- auth/new.py" in sent
    assert faults.last(installed.project) is None


@pytest.mark.parametrize("history", ["none", "all"])
def test_a_subagent_has_each_prohibition_once(installed, codex, home, history):
    task = {"task_name": "child", "message": "Look.", "fork_turns": history}
    script = [
        codex.shell("cat auth/login.py"),
        codex.call("spawn_agent", task, "collaboration"),
        codex.turn(codex.shell("cat api/routes.py # CHILD"), subagent=True),
        codex.call("wait_agent", {"timeout_ms": 90_000}, "collaboration"),
    ]
    result = run_codex(codex, home, installed, script, config="features.multi_agent_v2 = true")
    [sent] = [t for t in map(result.model_text, range(len(result.requests))) if "# CHILD" in t]
    assert [sent.count(rule) for rule in (AUTH_RULE, API_RULE, ROOT_RULE)] == [1, 1, 1]


def test_a_lesson_and_a_handoff_reach_the_other_host(installed, claude, codex, home):
    def lesson(module):
        return f"Never retry a request in {module} without a limit"

    remember = (
        f"sh .claude/skills/knowledge-graph/scripts/kg remember '{lesson('other0')}' --in other0"
    )
    turns = [claude.call("Bash", command=f"{remember} && echo more >> other2/notes.py")]
    run_claude(claude, home, installed.root, turns, prompts=["Rework the billing export"])

    arguments = {"text": lesson("other1"), "module": "other1", "user_asked": True}
    script = [
        codex.shell("cat other0/notes.py"),
        codex.mcp("knowledge-graph", "kg_remember", arguments),
        codex.shell("echo more >> other2/notes.py"),
    ]
    in_codex = run_codex(codex, home, installed, script, prompt="Migrate the invoice parser")
    assert "Rework the billing export" in in_codex.model_text(0)
    assert lesson("other0") in in_codex.model_text(1)

    turns = [claude.call("Bash", command="sed -i s/a/b/ other1/notes.py")]
    in_claude = run_claude(claude, home, installed.root, turns)
    assert in_claude.reached("Migrate the invoice parser") == [0, 1]
    assert 1 in in_claude.reached(lesson("other1"))
