"""The Codex adapter, on payloads shaped like the client's."""

import json

import pytest

from hooks import patches
from knowledge_graph.runtime import events
from tests.hooks.support import API_RULE, AUTH_RULE, ROOT_RULE, fire, logged

PATCH = """*** Begin Patch
*** Add File: api/new: one.py
+z = 1
*** Update File: api/old.py
*** Move to: api/renamed.py
@@ def f():
 keep
-x = 1
+*** Add File: not/a/file.py
*** Delete File: api/legacy.py
*** End Patch
"""


def call(project, tool, text, **fields):
    given = {"tool_name": tool, "tool_input": {"command": text}, "tool_use_id": "c1"}
    return fire(project, "PostToolUse", "codex", **given | fields)


def rollout(project, *payloads):
    rows = (json.dumps({"payload": payload}, separators=(",", ":")) for payload in payloads)
    project.write("../rollout.jsonl", "\n".join(rows) + "\n")
    return {"transcript_path": str(project.root.parent / "rollout.jsonl")}


def ran(status, output="", call="c1"):
    return {"item": {"id": call, "aggregated_output": output, "exit_code": status}}


def test_a_patch_writes_each_of_its_files(project):
    call(project, "apply_patch", PATCH)
    assert logged(project) == [
        ("w:new", "api/new: one.py"),
        ("w:edit", "api/old.py"),
        ("w:new", "api/renamed.py"),
        ("w:edit", "api/legacy.py"),
    ]
    assert patches.changes(PATCH)[:2] == [
        ("api/new: one.py", "", "z = 1\n"),
        ("api/renamed.py", "keep\nx = 1\n", "keep\n*** Add File: not/a/file.py\n"),
    ]


def test_the_modules_own_rules_come_before_related_ones(taught):
    said = call(taught, "Bash", "cat login.py", cwd=str(taught.root / "auth"))
    assert 0 < said.index(AUTH_RULE) < said.index(ROOT_RULE) < said.index(API_RULE)


@pytest.mark.parametrize(("start", "is_given"), [(".", True), ("auth", False)])
def test_an_agents_file_is_given_only_below_the_start_folder(taught, start, is_given):
    taught.git("mv", "auth/CLAUDE.md", "auth/AGENTS.md")
    taught.git("mv", "CLAUDE.md", "AGENTS.md")
    taught.run("refresh")
    where = rollout(taught, {"cwd": str(taught.root / start)})
    said = call(taught, "Bash", "cat auth/login.py", **where)
    assert (AUTH_RULE in said) == is_given and ROOT_RULE not in said


@pytest.mark.parametrize(
    ("command", "item", "has_failed"),
    [
        ("make", ran(2), True),
        ("make", ran(-1), True),
        ("make", ran(2, "long " * 200_000), True),
        ("make", ran(0, '"exit_code":1,'), False),
        ("make", ran(None), False),
        ("make", ran(2, call="another"), False),
        ("cd src && rg absent", ran(1), False),
        ("rg --bad", ran(2), True),
    ],
    ids=range(8),
)
def test_a_failure_is_known_from_the_rollout(project, command, item, has_failed):
    call(project, "Bash", command, **rollout(project, item))
    assert logged(project) == [("f", "")] * has_failed


@pytest.mark.parametrize(
    "reason",
    [
        "Failed to find expected lines in {}:\nno such line",
        "Failed to find context 'def f' in {}",
        "Failed to read file to update {}: No such file or directory (os error 2)",
    ],
)
def test_a_refused_patch_is_logged_once_even_across_a_compaction(project, reason):
    output = "apply_patch verification failed: " + reason.format(project.root / "a b.py")
    where = rollout(project, {"type": "custom_tool_call_output", "call_id": "p", "output": output})
    for event in ("Stop", "PreCompact", "SessionStart", "Stop"):
        fire(project, event, "codex", source="compact", **where)
    assert logged(project) == [("f", "a b.py")]


def test_nothing_is_said_or_counted_where_codex_does_not_listen(project):
    assert fire(project, "PreCompact", "codex") == ""
    assert logged(project, events.DELIVERED) == []
