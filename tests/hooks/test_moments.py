"""The hooks around a session: its start, compaction, subagents and the end of a turn."""

import time

from knowledge_graph.runtime.session import brief
from knowledge_graph.runtime.text import tokens
from tests.hooks.support import (
    API_RULE,
    AUTH_RULE,
    ROOT_RULE,
    bash,
    edit,
    fire,
    read,
    waiting_for_refresh,
)

REFRESHING = {"KG_BACKGROUND_REFRESH": "1"}


def test_a_clean_start_says_nothing(taught):
    assert fire(taught, "SessionStart", source="startup") == ""


def test_the_brief_has_the_work_the_uncommitted_files_and_the_failures(taught):
    taught.write("auth/draft.py", "")
    edit(taught, "auth/login.py")
    bash(taught, "make test", "KeyError: 'ttl'")
    said = fire(taught, "SessionStart", source="startup", session_id="next")
    assert "- auth/login.py" in said and "?? auth/draft.py" in said and "KeyError: 'ttl'" in said
    assert fire(taught, "SessionStart", source="resume", session_id="next") == ""


def test_a_resumed_session_hears_only_the_sections_that_changed(taught):
    taught.write("auth/draft.py", "")
    assert "auth/draft.py" in fire(taught, "SessionStart", source="startup")
    bash(taught, "make test", "KeyError: 'ttl'")
    assert fire(taught, "SessionStart", source="resume") == ""
    taught.write("api/by_hand.py", "")
    said = fire(taught, "SessionStart", source="resume")
    assert "api/by_hand.py" in said and "KeyError" not in said


def test_committed_work_is_no_longer_in_progress(taught, monkeypatch):
    for path in ("auth/login.py", "api/routes.py"):
        taught.write(path, "edited")
        edit(taught, path)
    monkeypatch.setenv("GIT_COMMITTER_DATE", f"@{int(time.time()) + 5} +0000")
    taught.git("commit", "-am", "Finish")
    assert fire(taught, "SessionStart", source="startup", session_id="next") == ""
    taught.write("api/routes.py", "edited again")
    assert brief.build(taught.project, names=["work"]).split("\n")[1:] == ["- api/routes.py"]


def test_the_brief_keeps_to_its_budget(taught):
    for number in range(12):
        path = f"{'deep/' * 30}file{number}.py"
        taught.write(path, "")
        taught.git("add", path)
        edit(taught, path)
    assert 500 < tokens.estimate(fire(taught, "SessionStart")) <= 800


def test_compaction_saves_the_work_and_brings_back_the_rules_once(taught):
    assert API_RULE in edit(taught, "auth/login.py")
    guidance = fire(taught, "PreCompact")
    assert "prohibition" in guidance and "error pattern" in guidance
    assert "auth/login.py" in brief.snapshot(taught.project)
    assert API_RULE in fire(taught, "SessionStart", source="compact")
    again = read(taught, "auth/login.py")
    assert "api/routes.py" in again and API_RULE not in again


def test_a_subagent_is_told_again_after_its_own_compaction(taught):
    assert API_RULE in read(taught, "auth/login.py", agent_id="child")
    fire(taught, "PreCompact", agent_id="child")
    assert API_RULE in read(taught, "auth/login.py", agent_id="child")


def test_a_subagent_gets_the_prohibitions_of_the_project_and_the_working_set(taught):
    edit(taught, "auth/login.py")
    said = fire(taught, "SubagentStart", agent_id="child")
    assert ROOT_RULE in said and AUTH_RULE in said and API_RULE not in said
    assert AUTH_RULE not in bash(taught, "sed -i s/a/b/ auth/login.py", agent_id="child")


def test_stop_refreshes_only_once_enough_was_written(taught):
    env = REFRESHING | {"KG_REFRESH_THRESHOLD": "2"}
    edit(taught, "auth/login.py")
    assert fire(taught, "Stop", env=env) == ""
    assert not taught.exists(".knowledge-graph/refresh-started")
    edit(taught, "api/routes.py")
    with waiting_for_refresh(taught):
        assert fire(taught, "Stop", env=env) == ""
    assert "edited with" in taught.json("predict", "auth/login.py")["files"][0]["evidence"]


def test_the_background_refresh_stops_at_its_time_limit(taught):
    taught.change("auth/login.py")
    taught.spawn("refresh", "--background", env=REFRESHING | {"KG_REFRESH_TIME_LIMIT": "0"})
    assert "stopped after 0 s" in taught.run("status").stdout


def test_our_own_install_is_not_news_for_a_session(project):
    project.commit("Start", {"a.py": "", "lib/b.py": ""})
    project.run("install")
    project.write("lib/CLAUDE.md", "- A rule, as `--init` writes one\n")
    assert fire(project, "SessionStart") == ""
    project.write("a.py", "changed")
    assert fire(project, "SessionStart", session_id="next").endswith("on main:\n- M a.py")
    project.commit("Install")
    project.write("AGENTS.md", "Our own words")
    assert "M AGENTS.md" in fire(project, "SessionStart", session_id="later")


def test_a_failure_leaves_the_brief_once_its_command_passes(taught):
    bash(taught, "pytest auth | tail -5", "KeyError: 'ttl'")
    bash(taught, "make lint", "ValueError: bad indent")
    edit(taught, "auth/login.py")
    bash(taught, "pytest")
    for start in ({"session_id": "next"}, {"source": "compact"}):
        said = fire(taught, "SessionStart", **start)
        assert "bad indent" in said and "KeyError" not in said
    bash(taught, "pytest auth", "KeyError: 'ttl'")
    assert "KeyError" in fire(taught, "SessionStart", session_id="later")


def test_the_preview_of_the_brief_says_when_no_agent_gets_it(taught):
    assert "Paused" not in taught.run("brief").stdout
    taught.run("pause")
    assert taught.run("brief").stdout.startswith("Paused")
