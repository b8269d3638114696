"""A project that the last release installed works with this one."""

import json

import pytest

from benchmarks.claude_writer import ClaudeWriter
from knowledge_graph.installer import machine
from tests.installer.support import fire
from tests.sandbox import Sandbox

RULE = "Never compare tokens with the equality operator"


def test_hooks_and_commands_work_before_and_after_the_project_is_upgraded(
    project, released_kg, released_source
):
    project.commit("Start", {"auth/login.py": "x = 1\n"})
    released_kg(project, "install")
    released_kg(project, "remember", RULE, "--in", "auth", "--pattern", "== token", "--enforce")
    released_kg(project, "remember", "Prefer short sessions", "--candidate")
    assert machine.pointed_at()[1].startswith(released_source.as_posix())
    write = {"file_path": str(project.root / "auth/new.py"), "content": "ok = given == token\n"}

    for upgrade in (("install", "--no-project"), ("install",)):
        project.run(*upgrade)
        assert machine.pointed_at() == machine.this_installation()
        assert "deny" in fire(project, "PreToolUse", tool_name="Write", tool_input=write).stdout
        assert RULE in project.json("query", "compare tokens")["hits"][0]["excerpt"]
        assert "Prefer short sessions" in project.run("review").output
        assert project.json("status")["last_fault"] is None
    project.run("doctor")


def test_all_that_the_release_stored_opens_whole_after_a_clean_and_a_move(project, released_kg):
    project.commit("Start", {"auth/login.py": "x = 1\n"})
    released_kg(project, "install")
    released_kg(project, "remember", RULE, "--in", "auth")
    released_kg(project, "remember", "Prefer short sessions", "--candidate")
    released_kg(project, "note", "add", "Mine", "--personal", stdin="Zeppelins are slow.")
    read = {"file_path": str(project.root / "auth/login.py")}
    fire(project, "PreToolUse", tool_name="Read", tool_input=read)
    writer = ClaudeWriter(project.root).prompt("About zebras").call("Read", **read)
    released_kg(project, "handoff", "save", "--note", "Count the stripes")
    released_kg(project, "snapshot", "create")
    project.commit("Install")
    released_kg(project, "refresh")
    questions = {
        ("events",): "events",
        ("handoff", "list"): "handoffs",
        ("snapshot", "list"): "snapshots",
        ("sessions", writer.session): "turns",
    }
    before = [json.loads(released_kg(project, *q, "--json"))[key] for q, key in questions.items()]
    assert all(before)
    released_kg(project, "pause")
    writer.path.unlink()

    project.run("install")
    project.commit("Upgrade")
    project.git("clean", "-fdx")
    project = Sandbox(project.root.rename(project.root.with_name("renamed")), git=False)

    assert project.json("status")["paused"]
    project.run("resume")
    assert [project.json(*q)[key] for q, key in questions.items()] == before
    assert "Prefer short sessions" in project.run("review").output
    assert RULE in project.run("query", "compare tokens").output
    assert "Zeppelins" in project.run("query", "zeppelin").output


def test_one_hook_is_enough_to_shield_the_releases_pause(project, released_kg):
    released_kg(project, "install")
    released_kg(project, "pause")
    project.commit("Install")
    machine.link()
    fire(project, "SessionStart")
    project.git("clean", "-fdx")
    assert project.json("status")["paused"]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "cp1252"])
def test_a_rule_that_the_release_added_to_a_windows_node_opens(project, released_kg, encoding):
    """To Windows-1252 it appended UTF-8."""
    project.commit("Start", {"auth/CLAUDE.md": "- Never brew café here\n".encode(encoding)})
    text = "Never retry → naïve duplicates"
    rule = json.loads(released_kg(project, "remember", text, "--in", "auth", "--json"))
    assert project.json("why", rule["id"])["entries"][0]["text"] == text
    assert "café" in project.run("query", "brew").output
    project.run("withdraw", rule["id"], "--reason", "Over")
