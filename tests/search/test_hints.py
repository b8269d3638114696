import pytest

from hooks import hint
from knowledge_graph.runtime.search import usage
from knowledge_graph.runtime.upkeep import background
from tests.hooks.support import bash, fire, prompt, read

RULE = "Never compare refresh tokens with the equality operator"
ASKED = "please fix how refresh tokens are compared"
PDF_SKILL = "---\nname: pdf\ndescription: Extract tables and text from PDF documents.\n---\n"


@pytest.fixture
def taught(project):
    nodes = {
        "CLAUDE.md": "- Always format migrations with the schema linter.\n",
        "auth/CLAUDE.md": f"# Auth\n- {RULE}.\n- Run the tests before you commit and push.\n",
        "billing/CLAUDE.md": "# Billing\n- Round invoices to whole cents.\n",
    }
    project.commit("Start", nodes)
    project.run("refresh")
    return project


def install_skill(project, folder):
    path = folder / "skills/pdf/SKILL.md"
    path.parent.mkdir(parents=True)
    path.write_text(PDF_SKILL)
    project.run("refresh")
    return str(path)


def test_a_clear_match_is_cited_once_a_session(taught):
    assert f"auth/CLAUDE.md. Line 2: {RULE}" in prompt(taught, ASKED)
    assert prompt(taught, ASKED) == ""
    assert RULE in prompt(taught, ASKED, session_id="another")


@pytest.mark.parametrize(
    "text",
    [
        "run the tests, then commit and push",
        "tokens",
        "plan a holiday in Portugal with cheap invoices for tokens of thanks to relatives",
        "format the migrations with the schema linter",
        "/review refresh tokens compare",
        "what is this?\n```\ncompare refresh tokens\n```",
    ],
)
def test_otherwise_nothing_is_said(taught, text):
    assert prompt(taught, text) == ""


def test_two_plain_words_get_a_hint_only_if_one_is_the_name_of_the_module(taught):
    assert prompt(taught, "round the whole thing") == ""
    assert "billing/CLAUDE.md" in prompt(taught, "round billing")


@pytest.mark.parametrize("text", ["keep it simple", "use option 2", "don't ask, finish the task"])
def test_talk_is_not_taken_for_a_repeated_rule(taught, text):
    rules = (
        "- Pass `options` to search.\n- Simple queries skip the planner.\n"
        "- The observer exits first, so never cancel a worker, queue or pool task at its finish.\n"
    )
    taught.commit("Add rules", {"jobs/CLAUDE.md": rules})
    taught.run("refresh")
    assert prompt(taught, text) == ""


def test_two_equal_matches_are_no_clear_one(taught):
    taught.commit("Copy", {"login/CLAUDE.md": taught.read("auth/CLAUDE.md")})
    taught.run("refresh")
    assert prompt(taught, ASKED) == ""


def test_a_node_of_mined_rules_waits_until_its_files_are_touched(taught):
    mined = f"## Prohibitions\n- {RULE} (a3f21b9)\n<!-- kg id=auth-111111 origin=history -->\n"
    taught.commit("Mine a rule", {"auth/CLAUDE.md": mined})
    taught.run("refresh")
    assert prompt(taught, ASKED) == ""
    taught.commit("State a rule", {"auth/CLAUDE.md": f"{mined}- Never log a password\n"})
    taught.run("refresh")
    assert RULE in prompt(taught, ASKED)


def test_a_copy_for_another_host_is_no_rival(taught, home):
    taught.write(".agents/skills/pdf/SKILL.md", PDF_SKILL)
    taught.write("auth/AGENTS.md", taught.read("auth/CLAUDE.md"))
    install_skill(taught, home / ".claude")
    assert RULE in prompt(taught, ASKED)
    assert "`pdf`" in prompt(taught, "extract the tables of this pdf")


def test_past_commits_make_a_weak_match_clear(taught):
    asked = "the dunning reminder for invoices shows whole weeks in the mail footer"
    assert prompt(taught, asked) == ""
    for number in range(6):
        taught.change("billing/mail.py", message=f"Reword dunning reminder {number}")
    taught.run("refresh")
    assert "billing/CLAUDE.md" in prompt(taught, asked)


def test_a_node_that_the_host_loaded_is_not_suggested(taught):
    fire(taught, "InstructionsLoaded", file_path=str(taught.root / "auth/CLAUDE.md"))
    assert prompt(taught, ASKED) == ""


def test_what_was_removed_since_the_last_refresh_is_not_suggested(taught):
    taught.write("auth/CLAUDE.md", "# Auth\n")
    assert RULE not in prompt(taught, ASKED)
    (taught.root / "auth/CLAUDE.md").unlink()
    assert prompt(taught, ASKED, session_id="another") == ""


def test_a_hint_stays_within_its_bytes(taught):
    taught.write("模块/CLAUDE.md", "- 禁止直接删除订单记录" + "，因为账目需要保留" * 80 + "。\n")
    taught.run("refresh")
    said = prompt(taught, "删除订单记录")
    assert "禁止直接删除订单记录" in said and len(said.encode()) <= hint.MAX_BYTES


def test_the_setting_switches_hints_off(taught):
    assert prompt(taught, ASKED, env={"KG_PROMPT_HINTS": "false"}) == ""


@pytest.mark.parametrize("host", [".claude", ".codex", ".agents"])
def test_the_users_own_skills_are_suggested_in_place(taught, home, host):
    path = install_skill(taught, home / host)
    said = prompt(taught, "can you extract the tables from this pdf invoice")
    assert "`pdf`" in said and path in said


def test_a_new_skill_makes_a_refresh_due(taught, home):
    assert not background.is_behind(taught.project)
    (home / ".claude/skills/pdf").mkdir(parents=True)
    assert background.is_behind(taught.project)


def test_a_projects_skill_is_suggested_for_its_description_alone(taught):
    taught.write(".claude/skills/pdf/SKILL.md", PDF_SKILL + "- Rotate landscape scans upright.\n")
    taught.run("refresh")
    assert prompt(taught, "rotate landscape scans upright") == ""
    assert "`pdf`" in prompt(taught, "extract the tables of this pdf")


def test_a_hint_that_is_followed_lifts_its_node(taught):
    def best():
        return taught.json("query", "refresh tokens", "--explain")["hits"][0]

    before = best()["score"]
    prompt(taught, ASKED)
    assert best()["score"] == before
    read(taught, "auth/CLAUDE.md")
    assert best()["explain"]["use"] == {"suggested": 1, "opened": 1, "followed": 1}
    assert before < best()["score"] < before * 1.1


@pytest.mark.parametrize("by_tool", [True, False])
def test_a_suggested_skill_counts_as_followed_when_used(taught, home, by_tool):
    path = install_skill(taught, home / ".claude")
    prompt(taught, "extract the tables of this pdf")
    if by_tool:
        fire(taught, "PostToolUse", tool_name="Skill", tool_input={"skill": "pdf"})
    else:
        bash(taught, f"cat {path}")
    assert usage.recent(taught.project)[path].followed == 1


def test_the_hint_reaches_the_model_in_claude_code(taught, claude, home):
    taught.run("install")
    result = claude.run(
        taught.root, [], prompts=[ASKED], home=home, env={"KG_BACKGROUND_REFRESH": "0"}
    )
    assert RULE in claude.text_of(result.requests[0])
