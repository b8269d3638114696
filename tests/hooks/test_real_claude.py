"""Every hook under the real Claude Code client, judged by what the model was sent."""

import pytest

from knowledge_graph.runtime import events, faults
from knowledge_graph.runtime.session import brief
from tests.hooks.real import run_claude
from tests.hooks.support import API_RULE, AUTH_RULE, ROOT_RULE, bash, logged, waiting_for_refresh


@pytest.fixture
def session(installed, claude, home):
    def run(*turns, folder=".", **options):
        result = run_claude(claude, home, installed.root / folder, turns, **options)
        assert faults.last(installed.project) is None
        return result

    return run


@pytest.fixture
def read_login(installed, claude):
    return claude.call("Read", file_path=str(installed.root / "auth/login.py"))


def test_a_read_brings_related_rules_once_and_nothing_the_host_loaded(session, claude, read_login):
    result = session(read_login, claude.call("Bash", command="cat auth/login.py"))
    assert result.reached(API_RULE) == [1, 2]
    sent = claude.text_of(result.requests[-1])
    assert [sent.count(rule) for rule in (API_RULE, AUTH_RULE, ROOT_RULE)] == [1, 1, 1]
    assert "[api/CLAUDE.md:2]" in sent and "- api/routes.py: in 10 of" in sent


def test_work_and_failures_are_logged_and_brief_the_next_session(
    session, installed, claude, read_login
):
    login = str(installed.root / "auth/login.py")
    # The client kills its async hooks when it exits, so the last call lasts until they have logged.
    awaited = ("String to replace", '"i","p":"CLAUDE.md"', '"i","p":"auth/CLAUDE.md"')
    logs = " && ".join(f"grep -qF '{text}' .knowledge-graph/{events.LOG_FILE}" for text in awaited)
    installed.write(".git/wait.sh", f"until {logs}; do sleep .1; done\n")
    session(
        read_login,
        claude.call("Edit", file_path=login, old_string="no such text", new_string="x"),
        claude.call("Edit", file_path=login, old_string="line 0 ", new_string="first "),
        claude.call("Write", file_path=str(installed.root / "auth/new.py"), content="x\n"),
        claude.call("Bash", command="echo 'api/routes.py:3: KeyError API_KEY=abcd1234efgh'; false"),
        claude.call("Bash", command="grep nothing other0/notes.py"),
        claude.call("Bash", command="sh .git/wait.sh"),
    )
    assert sorted(logged(installed)) == [
        ("f", "api/routes.py"),
        ("f", "auth/login.py"),
        ("r", "auth/login.py"),
        ("r", "other0/notes.py"),
        ("w:edit", "auth/login.py"),
        ("w:new", "auth/new.py"),
    ]
    assert {("i", "CLAUDE.md"), ("i", "auth/CLAUDE.md")} <= set(logged(installed, events.LOADED))
    opening = claude.text_of(session().requests[0])
    assert "Work in progress, latest edit first:\n- auth/new.py\n- auth/login.py" in opening
    assert "?? auth/new.py" in opening and "String to replace not found" in opening
    assert "KeyError" in opening and "abcd1234efgh" not in opening
    assert "From an earlier session:" in opening


def test_compaction_is_guided_and_followed_by_the_rules(session, installed, claude, read_login):
    turns = [read_login, claude.say("Read."), claude.say("<summary>Short.</summary>"), read_login]
    result = session(*turns, prompts=["look", "/compact", "go on"])
    assert "keep word for word each prohibition" in claude.text_of(result.requests[2])
    assert brief.snapshot(installed.project).startswith("# Work snapshot")
    for request in result.requests[3:]:
        assert claude.text_of(request).count(API_RULE) == 1
    assert result.reached("Rules given before the compaction") == [3, 4]


def test_a_subagent_that_loads_no_node_gets_the_prohibitions(session, claude, read_login):
    task = {"description": "Look", "prompt": "CHILD-TASK", "run_in_background": False}
    result = session(read_login, claude.call("Agent", subagent_type="Explore", **task))
    sent = claude.text_of(result.requests[2])
    assert "CHILD-TASK" in claude.text_of(result.requests[2]["messages"][:1])
    assert (sent.count(ROOT_RULE), sent.count(AUTH_RULE)) == (1, 1)


def test_signals_reach_the_model_and_stop_forces_no_turn(session, claude):
    reads = claude.call("Bash", command="cat other0/notes.py other1/notes.py other2/notes.py")
    result = session(reads, prompts=["look", "is it still failing?", "still failing", "可以了"])
    assert len(result.requests) == 5
    assert result.reached("The user signals that an attempt failed") == [3, 4]
    assert result.reached("The user signals that a piece of work is done") == [4]


def test_stop_starts_a_refresh_that_outlives_the_client(installed, claude, home):
    installed.write(".knowledge/config.yaml", "refresh_threshold: 1\n")
    installed.run("refresh")
    note = "- Never log a cookie."
    write = claude.call("Bash", command=f"echo '{note}' > other0/CLAUDE.md")
    with waiting_for_refresh(installed):
        claude.run(installed.root, [write], allowed_tools=["Bash"], home=home)
    assert "Never log a cookie" in bash(installed, "sed -i s/a/b/ other0/notes.py")


def test_a_module_beside_the_start_folder_is_ours_to_give(session, claude, read_login):
    result = session(read_login, folder="other0")
    assert claude.text_of(result.requests[-1]).count(AUTH_RULE) == 1


def test_the_index_of_nodes_is_always_loaded(session, claude):
    assert "auth/" in claude.text_of(session(folder="other0").requests[0]).partition("index.md")[2]
