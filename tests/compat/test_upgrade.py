"""A project that the last release installed works with this one."""

from knowledge_graph.installer import machine
from tests.installer.support import fire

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
