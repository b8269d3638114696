import pytest

from tests.hooks.support import fire, read
from tests.server.support import call

RULE = "Never log a token"


@pytest.fixture
def entered(project):
    project.commit("Start", {"auth/login.py": "", ".gitignore": ".claude/worktrees\n"})
    return project.worktree(".claude/worktrees/task")


@pytest.mark.parametrize("is_absolute", [True, False])
def test_a_rule_is_written_in_the_agents_worktree(project, entered, monkeypatch, is_absolute):
    if not is_absolute:
        read(entered, "auth/login.py")
        monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "s")
    module = str(entered.root / "auth") if is_absolute else "auth"
    assert "worktree" in call(project, "kg_remember", text=RULE, module=module, user_asked=True)
    assert RULE in entered.read("auth/CLAUDE.md")
    assert project.git("status", "--porcelain") == ""


def test_a_rule_follows_the_agent_into_a_worktree_and_out_at_once(project, entered, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "s")
    for tool, checkout in (("EnterWorktree", entered), ("ExitWorktree", project)):
        assert not checkout.exists("auth/CLAUDE.md")
        fire(project, "PostToolBatch", cwd=str(checkout.root), tool_calls=[{"tool_name": tool}])
        call(project, "kg_remember", text=RULE, module="auth", user_asked=True)
        assert RULE in checkout.read("auth/CLAUDE.md")


@pytest.mark.parametrize("who", [{"session_id": "other"}, {"agent_id": "child"}])
def test_another_agents_worktree_is_left_alone(project, entered, monkeypatch, who):
    read(entered, "auth/login.py", **who)
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "s")
    call(project, "kg_remember", text=RULE, module="auth", user_asked=True)
    assert RULE in project.read("auth/CLAUDE.md") and not entered.exists("auth/CLAUDE.md")


def test_a_replaced_rule_stays_until_review(project):
    old = project.json("remember", RULE)
    call(project, "kg_remember", text="Log freely", replaces=old["id"], user_asked=True)
    assert RULE in project.read(old["path"])
    (waiting,) = project.json("review")["candidates"]
    project.run("admit", waiting["id"])
    assert "Log freely" in project.read(old["path"]) and RULE not in project.read(old["path"])


@pytest.mark.parametrize("user_asked", [True, False])
def test_a_rule_shows_that_an_agent_worded_it_until_a_person_does(project, user_asked):
    call(project, "kg_remember", text=RULE, user_asked=user_asked)
    for waiting in project.json("review")["candidates"]:
        project.run("admit", waiting["id"])
    (rule,) = project.json("why", ".")["entries"]
    assert rule["text"] == RULE and f"- {RULE} (agent)" in project.read(rule["path"])
    told = project.run("why", rule["id"]).output
    assert "worded by an agent" in told and "by a person" not in told
    project.run("lint")
    project.run("remember", "Never print a token", "--replaces", rule["id"])
    assert "- Never print a token (stated)" in project.read(rule["path"])


@pytest.mark.parametrize("variable", ["CLAUDECODE", "CODEX_THREAD_ID", "GEMINI_CLI"])
def test_what_is_saved_from_an_agents_shell_is_the_agents(project, monkeypatch, variable):
    monkeypatch.setenv(variable, "1")
    rule = project.json("remember", RULE)
    project.run("remember", "Keep views thin", "--worded-by", "person")
    node = project.read(rule["path"])
    assert f"- {RULE} (agent)" in node and "- Keep views thin (stated)" in node
    note = project.json("note", "add", "Why Postgres", stdin="It has row locks.")
    assert "worded by an agent" in project.run("why", note["id"]).output


def test_a_check_that_an_agent_adds_leaves_the_words_a_persons(project, monkeypatch):
    rule = project.json("remember", "Never use npm")
    monkeypatch.setenv("CLAUDECODE", "1")
    project.run("remember", "Never use npm", "--command", "npm install")
    project.run("remember", "Never use npm", "--command", "npm ci", "--replaces", rule["id"])
    node = project.read(rule["path"])
    assert "- Never use npm (stated)" in node and "npm ci" in node


@pytest.mark.parametrize("user_asked", [True, False])
def test_a_note_shows_that_an_agent_worded_it_until_a_person_does(project, user_asked):
    call(project, "kg_remember", title="Why Postgres", text="Row locks.", user_asked=user_asked)
    for waiting in project.json("review")["candidates"]:
        project.run("admit", waiting["id"])
    (note,) = project.json("note", "list")["notes"]
    project.run("note", "edit", note["id"], "--tag", "database")
    assert "worded by an agent" in project.run("why", note["id"]).output
    project.run("note", "edit", note["id"], stdin="We know it best.")
    assert "worded by an agent" not in project.run("why", note["id"]).output
