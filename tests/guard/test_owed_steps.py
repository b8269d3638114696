"""A command that is owed after an edit."""

import pytest

from tests.guard.support import reply
from tests.hooks.support import bash, edit

RULE = "Stubs are generated from the schema"


def owe(project, *options):
    project.commit("Start", {"schema/a.proto": "a\n", "Makefile": "stubs:\n\ttouch ran\n"})
    project.run("remember", RULE, "--when", "schema/**", "--run", "make stubs", *options)
    return edit(project, "schema/a.proto", "a", "b")


def held(project, **fields):
    return reply(project, "Stop", **fields).get("reason", "")


def test_it_is_said_at_the_edit_and_holds_nothing_unless_enforced(project):
    assert "`make stubs` has to pass" in owe(project)
    assert "make stubs" not in edit(project, "schema/a.proto", "b", "c")
    assert not held(project)


def test_an_enforced_step_holds_the_turn_once_and_is_never_run_by_us(project):
    owe(project, "--enforce")
    assert not held(project, session_id="other") and not held(project, stop_hook_active=True)
    assert RULE in held(project)
    edit(project, "schema/a.proto", "b", "c")
    assert not held(project) and not project.exists("ran")
    bash(project, "make stubs")
    edit(project, "schema/a.proto", "c", "d")
    assert held(project)


@pytest.mark.parametrize(
    ("line", "outcome", "pays"),
    [
        ("cd . && make -j4 stubs && git status", {}, True),
        ("uv run make stubs", {}, True),
        ("make -n stubs", {}, False),
        ("make stubs 2>&1 | tail", {}, True),
        ("sed -i s/a/b/ schema/a.proto && make stubs", {}, True),
        ("make stubs && sed -i s/a/b/ schema/a.proto", {}, False),
        ("make stubs", {"error": "no rule"}, False),
        ("make stubs | tail", {"tool_response": {"stdout": "make: *** [stubs] Error 1"}}, False),
        ("make stubs", {"tool_response": {"backgroundTaskId": "b1"}}, False),
        ("make stubs || true", {}, False),
        ("make --dry-run stubs", {}, False),
        ("echo make stubs", {}, False),
    ],
)
def test_only_a_pass_after_the_edit_pays(project, line, outcome, pays):
    owe(project, "--enforce")
    bash(project, line, **outcome)
    assert bool(held(project)) != pays
