import time

import pytest

from knowledge_graph.runtime.session import handoffs
from knowledge_graph.runtime.transcripts import handing
from tests.hooks.support import edit, fire
from tests.server.support import call
from tests.sessions.support import found

GOAL = "Move the importer to the new schema"
HOUR = 3_600


@pytest.fixture
def work(project, session):
    project.commit("Start", {"importer.py": ""})
    project.write("importer.py", "changed")
    writer = session().prompt(GOAL)
    writer.call("Edit", file_path=str(project.root / "importer.py"), new_string="changed")
    steps = [{"content": "Rename", "status": "completed"}, {"content": "Backfill"}]
    writer.call("TodoWrite", todos=steps).prompt("Run the tests")
    return writer.call("Bash", "E   KeyError: 'sku'\n1 failed in 0.1s", True, command="pytest")


def end(project, writer, event="SessionEnd", **fields):
    fire(project, event, session_id=writer.session, transcript_path=str(writer.path), **fields)


def save_earlier(project, monkeypatch, seconds, writer):
    then = time.time() - seconds
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: then)
        handing.save_from_hook(project.project, writer.session, str(writer.path))


@pytest.mark.parametrize("event", ["SessionEnd", "PreCompact"])
def test_a_handoff_says_where_the_work_stood(project, work, event):
    end(project, work, event)
    saved = project.json("handoff", "show")
    assert (saved["goal"], saved["requests"]) == (GOAL, [GOAL, "Run the tests"])
    assert saved["files"] == saved["uncommitted"] == ["importer.py"]
    assert saved["failed"] == [{"command": "pytest", "error": "KeyError: 'sku'", "fixed": False}]
    assert (saved["branch"], saved["head"]) == ("main", project.git("rev-parse", "HEAD"))
    assert (saved["state"], saved["todo"]) == ("failing", ["Backfill"])


def test_a_later_save_updates_the_handoff_and_keeps_its_note(project, work):
    project.run("handoff", "save", "--note", "-", stdin="The CSV path is a dead end")
    work.call("Bash", command="pytest").call("TodoWrite", todos=[{"status": "completed"}])
    end(project, work.reply("All green."))
    (saved,) = project.json("handoff", "list")["handoffs"]
    assert (saved["state"], saved["note"]) == ("uncommitted", "The CSV path is a dead end")
    assert "HEAD has since moved to " + project.commit("Done") in call(project, "kg_handoff")
    project.run("handoff", "delete", saved["id"][:4])
    assert "No handoff is saved" in project.run("handoff", "show").output


def test_an_agent_saves_its_own_session_not_a_busier_one(project, work, session, monkeypatch):
    session().prompt("Something else entirely")
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", work.session)
    assert project.json("handoff", "save")["goal"] == GOAL


def test_a_handoff_is_saved_and_read_over_mcp(project, work):
    assert "needs action" in call(project, "kg_handoff", True, note="Backfill next")
    call(project, "kg_handoff", action="save", note="Backfill next")
    shown = call(project, "kg_handoff")
    assert f"Goal: {GOAL}" in shown and "Note: Backfill next" in shown
    assert "No handoff has the id ../x" in call(project, "kg_handoff", True, id="../x")


def test_the_branch_decides_and_else_the_newest(project, work, session):
    end(project, work)
    project.git("checkout", "-q", "-b", "docs")
    end(project, session().prompt("Rewrite the install guide"))
    for branch, goal in (("main", GOAL), ("third", "Rewrite the install guide")):
        project.git("checkout", "-q", "-B", branch)
        assert project.json("handoff", "show")["goal"] == goal
    assert "not on the handoff's branch" in project.run("handoff", "show").output


def test_a_greeting_does_not_displace_real_work(project, work, session):
    end(project, work)
    end(project, session().prompt("hi").reply("Hello."))
    assert project.json("handoff", "show")["goal"] == GOAL


@pytest.mark.parametrize(("hours", "is_work"), [(1, True), (49, False)])
def test_a_quick_question_does_not_displace_recent_open_work(
    project, work, session, monkeypatch, hours, is_work
):
    question = "How does the importer find its schema?"
    save_earlier(project, monkeypatch, hours * HOUR, work)
    end(project, session().prompt(question))
    assert (GOAL if is_work else question) in handoffs.pointer(project.project)


def test_handoffs_are_kept_for_14_days_and_50_at_most(project, session, monkeypatch, home):
    save_earlier(project, monkeypatch, 14 * 24 * HOUR + 60, session("old").prompt(GOAL))
    assert project.json("handoff", "list")["handoffs"] == []
    for number in range(52):
        save_earlier(project, monkeypatch, 60 - number, session(f"s{number}").prompt(GOAL))
    kept = [each["session"] for each in project.json("handoff", "list")["handoffs"]]
    assert kept == [f"s{number}" for number in range(51, 1, -1)]
    assert len(list(home.rglob("handoffs/*"))) == 50


@pytest.mark.parametrize(("hours", "is_told"), [(47, True), (49, False)])
def test_a_new_session_is_pointed_to_a_recent_one(project, work, monkeypatch, hours, is_told):
    save_earlier(project, monkeypatch, hours * HOUR, work)
    assert (GOAL in fire(project, "SessionStart", source="startup")) == is_told
    assert GOAL not in fire(project, "SessionStart", source="resume", session_id=work.session)


def test_the_pointer_fits_in_600_bytes(project, session):
    project.git("checkout", "-q", "-b", "分支" * 40)
    end(project, session().prompt("迁移导入器" * 500))
    pointer = handoffs.pointer(project.project)
    assert len(pointer.encode()) <= 600 and "迁移" in pointer and pointer.endswith("tool.")


def test_a_missing_or_lagging_transcript_is_no_error_and_is_read_later(project, session):
    writer = session()
    edit(project, "importer.py", session_id=writer.session)
    end(project, writer, "Stop")
    end(project, writer)
    assert project.json("handoff", "show")["files"] == ["importer.py"]
    end(project, writer.prompt(GOAL), last_assistant_message="The zebra column is left.")
    assert project.json("handoff", "show")["reply"] == "The zebra column is left."
    assert found(project, "zebra") == []
    writer.reply("The zebra column is left.")
    assert found(project, "zebra") == [writer.session]


def test_a_long_transcript_gives_its_goal_and_its_end(project, work, monkeypatch):
    monkeypatch.setattr(handing, "TAIL_BYTES", 1_000)
    for number in range(30):
        work.prompt(f"Request number {number}")
    handing.save_from_hook(project.project, work.session, str(work.path))
    saved = project.json("handoff", "show")
    assert (saved["goal"], saved["requests"][-1]) == (GOAL, "Request number 29")


def test_with_reading_off_a_handoff_holds_no_conversation(project, work):
    project.run("sessions", "off")
    edit(project, "importer.py", session_id=work.session)
    end(project, work)
    saved = project.json("handoff", "show")
    assert (saved["goal"], saved["requests"], saved["files"]) == ("", [], ["importer.py"])


def test_a_damaged_handoff_hides_no_other(project, work, session, home):
    end(project, work)
    (path,) = home.rglob("handoffs/*.json")
    path.with_name("junk.json").write_text('{"id": "junk", "time": ')
    assert project.json("handoff", "show")["goal"] == GOAL


def test_an_install_that_is_not_committed_is_no_unfinished_work(project, work):
    project.run("install")
    end(project, work)
    assert project.json("handoff", "show")["uncommitted"] == ["importer.py"]
