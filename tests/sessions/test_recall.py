import json
import os
import time

import pytest

from benchmarks.claude_writer import ClaudeWriter
from knowledge_graph.core import user
from tests.sandbox import Sandbox
from tests.server.support import call, connected
from tests.sessions.support import configure, found, stored_bytes

MARCH = time.mktime((2026, 3, 10, 12, 0, 0, 0, 0, -1))
DAY = 86_400


@pytest.fixture
def past(session):
    """Six sessions that all mention the cache, each in one scope."""
    session("errors", MARCH).reply("The cache raised an exception.")
    session("plans", MARCH + DAY).reply("The plan is to warm the cache.")
    session("configs", MARCH + 2 * DAY).prompt("Where are the cache settings?")
    session("decisions", MARCH + 3 * DAY).reply("We decided against a cache.")
    session("tools", MARCH + 4 * DAY).call("Bash", command="make cache")
    writer = session("files", MARCH + 5 * DAY)
    writer.call("Read", file_path=str(writer.folder / "src/cache.py"))


def test_a_hit_cites_the_turn_that_answers(project, session):
    session("other").prompt("Rename the login button")
    writer = session().prompt("The login test is flaky").reply("Looking into it.")
    writer.reply("Fixed the flaky tests by freezing the clock.")
    best, second = project.json("recall", "why was the clock frozen for the login test?")["hits"]
    assert (best["session"], second["session"]) == (writer.session, "other")
    assert best["score"] > second["score"]
    (hit,) = project.json("recall", "freezing")["hits"]
    assert (hit["turn"], hit["excerpt"]) == (3, "Fixed the flaky tests by freezing the clock.")
    assert "No past session covers this." in project.run("recall", "kubernetes").output


@pytest.mark.parametrize("scope", ["errors", "plans", "configs", "decisions", "files"])
def test_a_scope_narrows_the_search(project, past, scope):
    assert found(project, "cache", "--scope", scope) == [scope]


def test_filters_for_role_and_date(project, past):
    assert sorted(found(project, "cache", "--scope", "tools")) == ["files", "tools"]
    assert found(project, "cache", "--role", "user") == ["configs"]
    days = ("--since", "2026-03-11", "--until", "2026/3/12")
    assert sorted(found(project, "cache", *days)) == ["configs", "plans"]
    assert [s["session"] for s in project.json("sessions", *days)["sessions"]] == [
        "configs",
        "plans",
    ]
    assert "'soon' is not a date" in project.run("recall", "x", "--since", "soon", status=2).output


@pytest.mark.parametrize("question", ["don't want", "list[str]", "api/v2", "multi-agent", "缓存"])
def test_a_question_is_plain_text(project, session, question):
    session("s").prompt("I don't want list[str] in api/v2 for multi-agent runs，请清理缓存目录")
    assert found(project, f'{question} ["* NEAR(') == ["s"]


def test_each_line_of_stdin_gets_a_line_of_json(project, past):
    lines = project.run("recall", "-", stdin="warm\n\nexception\n").stdout.splitlines()
    answers = [[hit["session"] for hit in json.loads(line)["hits"]] for line in lines]
    assert answers == [["plans"], [], ["errors"]]


def test_an_agent_is_not_answered_with_its_own_question(project, session, monkeypatch):
    session("earlier").reply("The deadlock came from the pool.")
    session("asking", time.time() - 5).prompt("How did we fix the deadlock?")
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "asking")
    assert found(project, "How did we fix the deadlock?") == ["earlier"]


@pytest.mark.parametrize("tool", ["kg_recall", "kg_query"])
def test_codex_names_the_asking_session_in_each_call(project, session, tool):
    session("earlier").reply("The deadlock came from the pool.")
    session("asking", time.time() - 5).prompt("Why the deadlock?")
    project.run("refresh")

    def answer(asker):
        asked = {"name": tool, "arguments": {"question": "deadlock"}, "meta": {"sessionId": asker}}
        return connected(project, lambda client: client.call_tool(**asked)).content[0].text

    assert "the pool" in answer("asking") and "Why the deadlock" not in answer("asking")
    assert "Why the deadlock" in answer("another")


def test_a_session_is_shown_and_summarized_by_the_start_of_its_id(project, session):
    writer = session("abc1").prompt("hi").prompt("Make the importer skip blank rows")
    writer.call("Edit", file_path=str(project.root / "importer.py"), new_string="if row:")
    writer.reply("Blank rows are skipped.")
    session("abd2").prompt("Other work")
    summary = project.run("sessions", "abc", "--summary").output
    assert "Goal: Make the importer skip blank rows" in summary
    assert "Files changed: importer.py" in summary and "if row:" not in summary
    page = project.json("sessions", "abc", "--from", 3, "--limit", 1)["turns"]
    assert [turn["text"] for turn in page] == ["Edit importer.py if row:"]
    assert "the start of 2 sessions" in project.run("sessions", "ab", status=1).output
    assert "No session has the id zz" in project.run("sessions", "zz", status=1).output


def test_only_sessions_begun_in_this_project_count(project, session, tmp_path):
    project.commit("Start", {"src/a.py": ""})
    worktree = project.worktree(tmp_path / "second")
    folders = {
        "subfolder": project.root / "src",
        "worktree": worktree.root,
        "namesake": Sandbox(tmp_path / "project-src").root,
        "nested": Sandbox(project.root / "vendor").root,
    }
    for name, folder in folders.items():
        ClaudeWriter(folder, name).prompt("Tune the cache")
    assert sorted(found(worktree, "cache")) == ["subfolder", "worktree"]
    project.git("worktree", "remove", "--force", worktree.root)
    assert sorted(found(project, "cache")) == ["subfolder", "worktree"]


def test_all_projects_are_those_still_installed(project, tmp_path):
    others = {name: Sandbox(tmp_path / name) for name in ("kept", "removed")}
    for name, other in others.items():
        ClaudeWriter(other.root, name).prompt("Tune the cache")
        other.run("install")
    others["removed"].run("uninstall")
    others["kept"].write(".knowledge/config.yaml", "not: [valid")
    assert found(project, "cache") == []
    (hit,) = project.json("recall", "cache", "--all-projects")["hits"]
    assert (hit["session"], hit["project"]) == ("kept", str(others["kept"].root))


def test_a_forgotten_session_is_erased_and_never_read_again(project, session):
    writer = session().prompt("The codename is zanzibar")
    session("kept").prompt("The codename is public")
    project.run("handoff", "save", "--session", writer.session)
    project.run("refresh")
    assert b"zanzibar" in stored_bytes(project)
    project.run("sessions", "forget", writer.session[:8])
    assert b"zanzibar" not in stored_bytes(project)
    writer.prompt("Still zanzibar")
    assert found(project, "zanzibar codename") == ["kept"]
    project.run("sessions", "forget", status=2)


def test_switching_off_erases_the_index_and_keeps_the_users_settings(project, session):
    settings = "# Mine\r\nupdate_threshold: 9\r\n"
    configure(settings)
    session("s").prompt("The codename is zanzibar")
    assert found(project, "zanzibar") == ["s"]
    project.run("sessions", "off")
    project.run("refresh")
    assert b"zanzibar" not in stored_bytes(project)
    assert "switched off" in project.run("recall", "zanzibar").output
    assert "switched off" in call(project, "kg_recall", question="zanzibar")
    project.run("sessions", "on")
    assert found(project, "zanzibar") == ["s"]
    assert settings.encode() + b"transcripts: true\r\n" == user.config_file().read_bytes()


def test_an_install_reads_earlier_sessions_unless_told_not_to(project, session):
    session().prompt("The codename is zanzibar")
    assert "--no-transcripts" in project.run("install").output
    assert b"zanzibar" in stored_bytes(project)
    project.run("install", "--no-transcripts")
    assert b"zanzibar" not in stored_bytes(project)


@pytest.mark.skipif(os.name == "nt", reason="POSIX permissions")
def test_indexed_text_is_outside_the_project_and_for_its_owner_alone(project, session, home):
    session().prompt("The codename is zanzibar")
    project.run("refresh")
    files = [p for top in (home / ".local", project.root) for p in top.rglob("*") if p.is_file()]
    (holder,) = [path for path in files if b"zanzibar" in path.read_bytes()]
    assert holder.is_relative_to(home) and holder.stat().st_mode & 0o077 == 0


def test_an_agent_searches_lists_and_reads_over_mcp(project, past, session):
    reply = call(project, "kg_recall", question="cache", scope="plans", since="2026-03-01")
    assert reply.splitlines()[1:] == [
        "plans turn 1 (assistant), claude, 2026-03-11: The plan is to warm the cache."
    ]
    assert call(project, "kg_recall", limit=1).startswith("files claude, 2026-03-15")
    writer = session("long").prompt("Count to twenty for me")
    for number in range(20):
        writer.reply(f"Number {number}. " + "filler " * 2_000)
    assert "Goal: Count to twenty" in call(project, "kg_recall", session="long")
    page = call(project, "kg_recall", session="long", turn=2)
    assert "2 assistant: Number 0." in page and page.endswith("Read on with turn=10.")
    assert "not one of errors" in call(project, "kg_recall", True, question="x", scope="bugs")
    assert "is not a date" in call(project, "kg_recall", True, question="x", since="soon")


def test_a_failure_comes_with_what_fixed_it(project, session):
    writer = session().call("Bash", "KeyError: 'ttl'", True, command="pytest tests")
    assert project.json("recall", "KeyError")["hits"][0]["fix"] == ""
    writer.call("Edit", file_path=str(writer.folder / "config.py"), new_string="x = 1")
    writer.call("Bash", "5 passed", command="pytest tests")
    fix = "→ it was fixed by editing `config.py`"
    assert fix in project.run("recall", "how did we fix the KeyError").stdout
    assert fix in call(project, "kg_recall", question="KeyError")
