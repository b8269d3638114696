"""Each way to touch a file, in each kind of context, under Claude Code and Codex.

What is observed in every context must equal the table in docs/hosts.md.
"""

import json

import pytest

from knowledge_graph.runtime import faults
from tests.hooks.real import COMPACTING_TOKENS, run_claude, run_codex
from tests.hosts import table, touches
from tests.hosts.touches import COMMANDS, EDIT, MODULES, READ

SUMMARY = "<summary>Some files were touched.</summary>"


@pytest.fixture
def modules(project):
    project.commit("Start", {"CLAUDE.md": "# Project\n", ".gitignore": ".claude/worktrees/\n"})
    touches.add_modules(project)
    project.run("install")
    project.commit("Install")
    project.run("refresh")
    return project


def assert_published(host, ways, sent):
    """`sent` has a request of the main agent, a subagent, after compaction, and in a worktree."""
    published = table.column(host)
    observed = {way: [touches.giver(way, text) for text in sent] for way in ways}
    assert observed == {way: [published[way]] * 4 for way in ways}


def claude_touches(claude, root, step):
    edited = root / MODULES[EDIT] / "a.py"
    change = {"old_string": f"step{step} = 0", "new_string": f"step{step} = 1"}
    lines = [line.format(module=MODULES[way]) for way, line in COMMANDS.items()]
    return [
        claude.call("Read", file_path=str(root / MODULES[READ] / "a.py")),
        *(claude.call("Bash", command=line) for line in lines),
        claude.call("Edit", file_path=str(edited), **change),
    ]


def test_claude_code(modules, claude, home):
    root = modules.root
    task = {"description": "Touch", "prompt": "CHILD-TASK", "run_in_background": False}
    turns = [
        claude.call("Agent", **task),
        *(claude.when("CHILD-TASK", turn) for turn in claude_touches(claude, root, 0)),
        claude.when("CHILD-TASK", claude.say("Done.")),
        *claude_touches(claude, root, 1),
        claude.say("Done."),
        claude.say(SUMMARY),
        *claude_touches(claude, root, 2),
    ]
    result = run_claude(claude, home, root, turns, prompts=["go", "/compact", "again"])
    side = root / ".claude/worktrees/side"
    turns = [claude.call("EnterWorktree", name="side"), *claude_touches(claude, side, 0)]
    in_worktree = run_claude(claude, home, root, turns)

    results = result.tool_results() + in_worktree.tool_results()
    assert [block for block in results if block.get("is_error")] == []
    assert faults.last(modules.project) is None
    child, main = len(MODULES) + 1, 2 * len(MODULES) + 2
    last = [*(result.requests[i] for i in (main, child, -1)), in_worktree.requests[-1]]
    assert_published("claude", MODULES, list(map(claude.text_of, last)))


def codex_touches(codex, model, step):
    """One turn. In code mode its calls run at once, and so do their hooks."""
    lines = [line.format(module=MODULES[way]) for way, line in COMMANDS.items()]
    hunk = f"*** Update File: {MODULES[EDIT]}/a.py\n@@\n-step{step} = 0\n+step{step} = 1"
    if model == codex.DIRECT_MODEL:
        return [*map(codex.shell, lines), codex.patch(hunk)]
    calls = [f"tools.exec_command({json.dumps({'cmd': line})})" for line in lines]
    calls.append(f"tools.apply_patch({json.dumps(codex.patch(hunk)['input'])})")
    script = f'// @exec: {{"yield_time_ms": 90000}}\ntext(await Promise.all([{", ".join(calls)}]))'
    return [codex.code(script)]


@pytest.mark.parametrize("mode", ["DIRECT_MODEL", "CODE_MODE_MODEL"])
def test_codex(modules, codex, home, tmp_path, mode):
    model = getattr(codex, mode)
    task = {"task_name": "child", "message": "CHILD-TASK", "fork_turns": "none"}
    script = [
        codex.call("spawn_agent", task, "collaboration"),
        codex.turn(*codex_touches(codex, model, 0), subagent=True),
        codex.call("wait_agent", {"timeout_ms": 90_000}, "collaboration"),
        codex_touches(codex, model, 1),
        codex.turn(codex.call("list_agents", {}, "collaboration"), tokens=COMPACTING_TOKENS),
        codex.say(SUMMARY),
        codex_touches(codex, model, 2),
    ]
    options = {"model": model, "config": "features.multi_agent_v2 = true"}
    result = run_codex(codex, home, modules, script, **options)
    worktree = modules.worktree(tmp_path / "side")
    in_worktree = run_codex(codex, home, worktree, [codex_touches(codex, model, 0)], **options)

    assert faults.last(modules.project) is None
    sent = [result.model_text(index) for index in range(len(result.requests))]
    child = [text for text in sent if "step0 = 1" in text][-1]
    assert SUMMARY in sent[-1] and SUMMARY not in sent[-4]
    assert_published(
        "codex", [*COMMANDS, EDIT], [sent[-4], child, sent[-1], in_worktree.model_text()]
    )
