"""Hooks say nothing that the agent knows, or that does not concern the file in hand."""

import json

import pytest

from tests.hooks.support import API_RULE, bash, edit, fire, read, send
from tests.tasks.support import together


def start(project, source="startup", **fields):
    return fire(project, "SessionStart", source=source, **fields)


def test_an_edit_is_told_to_new_sessions_and_after_a_compaction_only(taught):
    start(taught)
    taught.write("auth/login.py", "changed\n")
    edit(taught, "auth/login.py")
    assert start(taught, "resume") == ""
    assert "auth/login.py" in start(taught, session_id="new")
    assert "auth/login.py" in start(taught, "compact")


@pytest.mark.parametrize("modules", [["auth"], ["other0"], ["."], ["other0", "other1"]])
def test_our_own_changes_are_not_listed_as_uncommitted_work(taught, modules):
    places = [word for module in modules for word in ("--in", module)]
    rule = taught.json("remember", "Keep handlers small", *places)
    assert start(taught) == ""
    taught.commit("Add a rule")
    taught.run("withdraw", rule["id"], "--reason", "Obvious")
    taught.write("auth/login.py", "changed\n")
    assert start(taught, session_id="new").endswith("Uncommitted on main:\n- M auth/login.py")


def test_the_users_own_words_in_a_node_are_listed(taught):
    taught.run("remember", "Keep handlers small", "--in", "auth")
    taught.write("auth/CLAUDE.md", "Sessions last an hour.\n" + taught.read("auth/CLAUDE.md"))
    assert "M auth/CLAUDE.md" in start(taught)


def test_a_neighbour_gives_only_rules_for_all_of_it_or_for_the_companion(taught):
    taught.commit("Export", {"api/export.py": "def stream_rows():\n    pass\n"})
    taught.write("api/CLAUDE.md", taught.read("api/CLAUDE.md") + "- Never sort in export.py.\n")
    for text in ("Never buffer in `stream_rows`", "Never block in `api/routes.py`"):
        taught.run("remember", text, "--in", "api")
    taught.run("remember", "Never write a header twice", "--in", "api/export.py")
    taught.run("refresh")
    said = read(taught, "auth/login.py")
    assert API_RULE in said and "Never block" in said and said.count("Never") == 2


def test_a_mined_rule_waits_for_its_file(project):
    project.commit("Start", {"auth/other.py": ""})
    together(project, "auth/token.py", "api/views.py")
    project.run("init")
    assert "When changing" not in bash(project, "sed -i s/a/b/ auth/other.py")
    assert "When changing `token.py`" in bash(project, "sed -i s/a/b/ auth/token.py")
    assert bash(project, "sed -i s/a/b/ auth/token.py") == ""


def test_a_companion_that_the_agent_has_opened_is_not_named(taught):
    taught.write("api/first.py", "")
    read(taught, "api/first.py")
    read(taught, "api/routes.py")
    assert "api/routes.py" not in read(taught, "auth/login.py")


def test_a_files_own_test_is_not_named(project):
    for number in range(10):
        project.change("shop/cart.py", "tests/test_cart.py", "web/basket.js")
        project.change(f"other{number % 3}/notes.py")
    project.run("refresh")
    said = read(project, "shop/cart.py")
    assert "web/basket.js" in said and "test_cart" not in said


@pytest.mark.parametrize("path", ["shop/cart.py", "tests/test_cart.py"])
def test_neither_a_test_nor_its_code_is_called_forgotten(project, path):
    for number in range(12):
        project.change("shop/cart.py", "tests/test_cart.py")
        project.change(f"other{number % 3}/notes.py")
    project.run("refresh")
    project.write(path, "changed\n")
    assert "forgotten" in project.run("check").output
    edit(project, path)
    stop = {"hook_event_name": "Stop", "session_id": "s", "cwd": str(project.root)}
    assert "forgotten" not in send(project, json.dumps(stop).encode())


def test_manifests_and_lock_files_are_not_named(project):
    for number in range(10):
        project.change("shop/cart.js", "package.json", "bun.lock", "web/basket.js")
        project.change(f"other{number % 3}/notes.py")
    project.run("refresh")
    said = read(project, "shop/cart.js")
    assert "web/basket.js" in said and "package.json" not in said and "bun.lock" not in said
    assert read(project, "bun.lock", session_id="another") == ""


def test_a_test_that_has_the_files_name_in_its_own_is_not_named(project):
    for number in range(10):
        project.change("shop/cart.py", "tests/test_shop_cart_total.py", "web/basket.js")
        project.change(f"other{number % 3}/notes.py")
    project.run("refresh")
    said = read(project, "shop/cart.py")
    assert "web/basket.js" in said and "test_shop" not in said


def test_a_skills_steps_are_no_rules_for_whoever_edits_it(project):
    skill = ".agents/skills/review"
    project.commit("Start", {f"{skill}/SKILL.md": "- Never edit a file.\n", f"{skill}/run.sh": ""})
    project.run("refresh")
    assert read(project, f"{skill}/run.sh") == ""
