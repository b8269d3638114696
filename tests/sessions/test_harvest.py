import pytest

from knowledge_graph.lifecycle import recurring_errors
from knowledge_graph.sessions import harvest, statements
from tests.hooks import support as hooks
from tests.sessions.support import KEY, harvested, lessons, stored_bytes

MISSING = "Traceback:\nE   ModuleNotFoundError: No module named 'yaml'\n1 failed in 0.21s"


def correct(writer, text="that's wrong, use pnpm instead of npm"):
    return writer.prompt("Add the date library").reply("I ran npm install.").prompt(text)


def repair(writer, path="db/pool.py", error=MISSING):
    writer.prompt("Make the tests pass")
    writer.call("Bash", error, True, command="pytest -q 2>&1 | tail")
    writer.call("Edit", file_path=str(writer.folder / path), new_string="import json")
    return writer.call("Bash", "1 passed", command=f"cd {writer.folder} && pytest -q")


@pytest.mark.parametrize(
    ("prompt", "lesson"),
    [
        ("that's wrong, use X", "Use X"),
        ("That’s wrong. Use `uv run`, not plain pip.", "Use `uv run`, not plain pip"),
        ("No, we use tabs in Makefiles", "We use tabs in Makefiles"),
        ("nope - don't mock the database", "Don't mock the database"),
        ("Wrong, migrations belong in db/versions", "Migrations belong in db/versions"),
        ("please never edit generated files!", "Never edit generated files"),
        ("不对，应该用 pnpm", "应该用 pnpm"),
        ("what's wrong with X?", None),
        ("is that wrong, should we use X", None),
        ("no, use X?", None),
        ("No, thanks", None),
        ("no, don't commit yet", None),
        ("no, keep it", None),
        ("never mind the warning", None),
        ("that's wrong", None),
        ("use the debugger to find out", None),
        ('the test expects "that\'s wrong, use X"', None),
        ("2026-03-01 12:00:01 ERROR that's wrong, use X", None),
        ("Error: wrong type. Use int instead of str", None),
        ("see this:\n```\nthat's wrong, use X\n```", None),
        ("the log\nline one\nNo, use --force to overwrite\nNever retry after this\ndone", None),
    ],
)
def test_only_a_correction_is_one(prompt, lesson):
    assert statements.corrections(prompt, is_reply=True) == ([lesson] if lesson else [])


def test_a_correction_waits_for_review_and_changes_no_tracked_file(project, session):
    writer = correct(session())
    (candidate,) = harvested(project)
    assert (candidate["text"], candidate["origin"]) == ("Use pnpm instead of npm", "conversation")
    assert candidate["context"]["session"] == writer.session
    assert project.git("status", "--porcelain") == ""
    project.run("admit", candidate["id"])
    assert "Use pnpm instead of npm" in project.read("CLAUDE.md")
    correct(session())
    assert lessons(project) == []


def test_a_lesson_counts_once_for_each_time_it_was_taught(project, session):
    first = correct(session(start=1.7e9))
    correct(session(start=1.7e9))  # A fork: the same turns at the same times.
    harvested(project)
    first.prompt("Now write the changelog")
    correct(session())
    (candidate,) = harvested(project)
    assert (candidate["recurrence"], candidate["sessions"]) == (2, 2)


def test_a_withdrawn_lesson_stays_away(project, session):
    correct(session())
    project.run("withdraw", harvested(project)[0]["id"], "--reason", "We moved back")
    correct(session())
    assert lessons(project) == []


def test_decisions_are_the_users_or_come_with_a_reason(project, session):
    project.write("db/pool.py", "")
    writer = session().prompt("We decided to keep one connection in db/pool.py. Should we cache?")
    writer.reply("I chose a short name.\n- I went with **SQLite** because it needs no server.")
    assert {each["text"]: each["module"] for each in harvested(project)} == {
        "We decided to keep one connection in db/pool.py": "db",
        "I went with SQLite because it needs no server": ".",
    }


def test_a_failure_is_paired_with_the_edit_that_fixed_it(project, session):
    project.write("db/pool.py", "")
    repair(session(), error=f"OSError: {project.root}/db/schema.sql is empty at line 3")
    repair(session(start=1.7e9), error="OSError: db/schema.sql is empty at line 9")
    (candidate,) = harvested(project)
    assert candidate["text"] == (
        "If `pytest -q` fails with `OSError: db/schema.sql is empty at line 3`"
        " → it was fixed by editing `db/pool.py`"
    )
    assert (candidate["module"], candidate["origin"], candidate["sessions"]) == ("db", "failure", 2)


def test_a_typo_is_no_lesson(project, session):
    project.write("db/pool.py", "")
    repair(session(), error="SyntaxError: invalid syntax")
    assert harvested(project) == []


@pytest.mark.parametrize(
    ("commands", "remedy"),
    [
        (["uv run pytest a.py"], "run `uv run pytest a.py` instead"),
        (["ls", "uv sync", "pytest a.py"], "it was fixed by running `uv sync`"),
        (["pytest a.py"], None),
        (["ruff a.py"], None),
        (["uv sync"], None),
    ],
)
def test_a_command_can_be_the_fix(project, session, commands, remedy):
    writer = session().prompt("Run the tests").call("Bash", MISSING, True, command="pytest a.py")
    for command in commands:
        writer.call("Bash", command=command)
    failure = "If `pytest a.py` fails with `ModuleNotFoundError: No module named 'yaml'`"
    assert lessons(project) == ([f"{failure} → {remedy}"] if remedy else [])


def test_an_error_that_hooks_saw_too_is_one_candidate(project, session):
    project.write("db/pool.py", "")
    for _ in range(2):
        same = {"session_id": repair(session()).session}
        hooks.bash(project, "pytest -q", MISSING, **same)
        hooks.edit(project, "db/pool.py", "import yaml", "import json", **same)
        hooks.bash(project, "pytest -q", **same)
        (candidate,) = harvested(project)
    assert candidate["sessions"] == 2
    assert [each.entry.id for each in recurring_errors.found(project.project)] == [candidate["id"]]


def test_a_pipe_does_not_hide_a_failure(project, session):
    writer = session().prompt("Make the tests pass")
    writer.call("Bash", MISSING, command="pytest a.py | tail")
    writer.call("Bash", MISSING, command="cat old.log | tail")
    writer.call("Bash", command="uv sync").call("Bash", MISSING, command="pytest a.py | tail")
    assert lessons(project) == []
    writer.call("Bash", command="uv add pyyaml").call("Bash", "9 passed", command="pytest | tail")
    (lesson,) = lessons(project)
    assert lesson.endswith("fixed by running `uv add pyyaml`")


def test_what_we_injected_is_never_learned_again(project, session):
    project.commit("Start", {"CLAUDE.md": "- Never edit generated files.\n"})
    rule, choice = "Never log tokens", "I chose Redis because it is shared."
    writer = session().prompt("Speed up the login page").reply("Looking.")
    writer.row("attachment", attachment={"type": "hook_additional_context", "content": [rule]})
    writer.prompt(f"<system-reminder>\n{rule}\n</system-reminder>")
    writer.prompt(rule, isMeta=True).prompt(rule, isCompactSummary=True)
    writer.prompt(f"knowledge-graph: Prohibitions:\n- {rule}")
    writer.prompt("Never edit generated files")
    writer.reply("I chose a salted digest because the rule asks for one.")
    writer.call("mcp__knowledge-graph__kg_recall", choice, question="cache").reply(choice)
    writer.prompt("And the queue?")
    writer.call("Bash", command='sh "/a b/knowledge-graph/scripts/kg" recall q').reply(choice)
    assert lessons(project) == []
    writer.prompt("Go on").reply(choice)
    assert lessons(project) == [choice[:-1]]


def test_a_lesson_with_a_secret_is_left_out(project, session):
    correct(session(), f"no, use the token {KEY}")
    assert lessons(project) == []


def test_the_queue_is_short_and_refills_after_a_review(project, session, monkeypatch):
    monkeypatch.setattr(harvest, "MAX_WAITING", 2)
    for age, tool in enumerate(["ruff", "mypy", "black"]):
        correct(session(start=1.7e9 - age * 100), f"no, use {tool}")
    assert lessons(project) == ["Use mypy", "Use ruff"]
    project.run("withdraw", harvested(project)[0]["id"], "--reason", "Not here")
    assert "Use black" in lessons(project)


def test_lessons_leave_with_their_session(project, session):
    forgotten = correct(session(), "no, use zanzibar")
    deleted = correct(session(), "no, use mypy")
    correct(session(), "no, use ruff")
    project.run("remember", "Keep handlers thin", "--candidate")
    assert len(lessons(project)) == 4
    project.run("sessions", "forget", forgotten.session)
    assert b"zanzibar" not in stored_bytes(project)
    deleted.path.unlink()
    assert lessons(project) == ["Keep handlers thin", "Use mypy", "Use ruff"]
    project.run("sessions", "off")
    assert lessons(project) == ["Keep handlers thin"]


def test_a_correction_in_other_words_counts_as_the_same_and_comes_first(project, session):
    correct(session(), "never edit generated files")
    correct(session(), "no, we use pnpm here")
    correct(session(), "I told you to use pnpm")
    first, second = harvested(project)
    assert "pnpm" in first["text"] and (first["sessions"], second["sessions"]) == (2, 1)


def test_a_correction_that_became_a_local_rule_is_not_proposed_again(project, session):
    said = "no, we use pnpm here"
    hooks.prompt(project, said)
    project.run("remember", "Install packages with pnpm, never with npm", "--said", said)
    correct(session(), said)
    assert harvested(project) == []
