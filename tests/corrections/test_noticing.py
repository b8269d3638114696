"""Noticing a lasting instruction, verifying its quote, and counting its repeats."""

import json
import time

import pytest

from knowledge_graph.runtime import events
from knowledge_graph.runtime.knowledge import stances
from knowledge_graph.runtime.session import instructions, typed_words
from tests.hooks.support import fire, prompt, read, send
from tests.server.support import call
from tests.sessions.support import KEY

SAID = "no, we use pnpm here"
RULE = "Use pnpm, never npm"


@pytest.fixture
def project(project):
    project.commit("Start", {"web/app/main.js": "", "web/app/CLAUDE.md": "- Keep views thin.\n"})
    project.run("refresh")
    return project


def local(project):
    return project.json("review")["local"]


def shown(project, event, session="s"):
    payload = {"hook_event_name": event, "session_id": session, "cwd": str(project.root)}
    printed = send(project, json.dumps(payload).encode())
    return json.loads(printed or "{}").get("systemMessage", "")


@pytest.mark.parametrize(
    "text",
    [
        SAID,
        "add this to AGENTS.md",
        "Can you put that in `CLAUDE.md`?",
        "Remember: the API is versioned by date",
        "Fix the import.\n\nFrom now on run the linter first",
        "I told you not to touch the lockfile",
        "you forgot the changelog",
        "We use tabs, not spaces",
        "don't you ever amend my commits",
        "记住：提交前先跑测试",
        "以后都用中文回答",
        "我说过不要改这个文件",
        "把这条写到CLAUDE.md里",
    ],
)
def test_a_lasting_instruction_is_noticed(text):
    assert instructions.is_noticed(instructions.find(text))


@pytest.mark.parametrize(
    "text",
    [
        "add a login page",
        "what does AGENTS.md say?",
        "add a rule to the eslint config",
        "the response never came through",
        "always fails on CI",
        "do you remember the port?",
        "don't use the cache for now",
        "we may add billing in the future",
        "see:\n```\nNever call this twice\n```",
        "登录以后页面是空白的",
    ],
)
def test_a_task_or_a_question_is_not(text):
    assert not instructions.is_noticed(instructions.find(text))


def test_a_quote_of_the_user_makes_a_local_rule_and_one_line_for_them(project):
    assert "kg_remember" in prompt(project, SAID, env={"KG_TRANSCRIPTS": "0"})
    call(project, "kg_remember", text=RULE, said="We use pnpm here.", command="npm", enforce=True)
    (rule,) = local(project)
    assert (rule["meta"]["said"], rule["meta"]["enforce"]) == ("We use pnpm here.", "yes")
    assert shown(project, "Stop", "another") == ""
    (line,) = shown(project, "Stop").splitlines()
    assert RULE in line and f"kg withdraw {rule['id']}" in line and shown(project, "Stop") == ""
    project.run("admit", rule["id"])
    assert "pnpm here" not in project.read("CLAUDE.md")


def test_a_chinese_quote_vouches_for_an_english_rule(project):
    prompt(project, "不对，以后都要先跑测试再提交")
    project.run("remember", "Run the tests before a commit", "--said", "以后都要先跑测试")
    assert len(local(project)) == 1


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("read the setup guide", SAID),
        ("read the setup guide", "read the setup guide"),
        ("is pnpm here faster than we use now?", "we use pnpm here"),
        ("should we use pnpm for this?", "use pnpm"),
        (f"what is this?\n```\n{SAID}\n```", SAID),
        (f"<task-notification>{SAID}</task-notification>", SAID),
    ],
    ids=["never typed", "unrelated", "reordered", "too short", "pasted", "host-made"],
)
def test_any_other_quote_makes_only_a_candidate(project, typed, said):
    prompt(project, typed)
    given = {"said": said, "command": "npm", "enforce": True, "user_asked": True}
    assert "No quote" in call(project, "kg_remember", text=RULE, **given)
    (candidate,) = project.json("review")["candidates"]
    assert "enforce" not in candidate["meta"] and local(project) == []
    assert project.git("status", "--porcelain") == ""


def test_old_words_no_longer_count(project, monkeypatch):
    prompt(project, SAID)
    assert typed_words.find(project.project, SAID)
    later = time.time() + typed_words.LATELY_SECONDS + 5
    monkeypatch.setattr(time, "time", lambda: later)
    assert not typed_words.find(project.project, SAID)


def test_checksums_that_came_with_a_clone_vouch_for_nothing(project, tmp_path):
    prompt(project, SAID)
    name = ".knowledge-graph/agents/typed.jsonl"
    planted = project.clone(tmp_path / "planted")
    planted.commit("Plant", {name: project.read(name)})
    assert planted.json("remember", RULE, "--said", SAID)["status"] == "candidate"


def test_neither_the_prompt_nor_its_secret_is_kept(project):
    said = f"never send {KEY} to the staging server"
    prompt(project, f"zebras aside, {said}")
    call(project, "kg_remember", text="Never send the key to staging", said=said)
    files = [each for each in (project.root / ".knowledge-graph").rglob("*") if each.is_file()]
    stored = b"".join(each.read_bytes() for each in files)
    assert len(local(project)) == 1 and KEY.encode() not in stored and b"zebras" not in stored


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_a_local_rule_is_given_whenever_a_node_would_be(project, host):
    project.run("remember", "Answer in short sentences", "--local")
    for event, more in [
        ("SessionStart", {}),
        ("SessionStart", {"source": "compact"}),
        ("SubagentStart", {"agent_id": "a"}),
    ]:
        assert fire(project, event, host, **more).count("Answer in short sentences") == 1
    project.run("remember", "Write dates as ISO 8601", "--local")
    assert "ISO 8601" in prompt(project, "go on", host=host) and not prompt(project, "go on")


def test_one_of_a_module_is_given_below_a_nearer_node(project):
    project.run("remember", "Name files in kebab case", "--in", "web", "--local")
    assert "kebab case" in read(project, "web/app/main.js")
    for path in ("web", "web/app/main.js"):
        assert "kebab case" in call(project, "kg_read_node", module_path=path)


def test_a_repeat_is_counted_and_a_check_is_offered_once(project):
    project.commit("Add a guide", {"AGENTS.md": f"# Guide\n- {RULE}.\n"})
    project.run("refresh")
    assert "offer to enforce" in prompt(project, "I told you to use pnpm")
    again = prompt(project, "don't use npm")
    assert RULE in again and "offer" not in again
    assert RULE not in prompt(project, "no, use npm instead of pnpm")
    repeats = [e for e in events.read_all(project.project) if e["e"] == events.REPEATED]
    (listed,) = project.json("review")["repeated"]
    assert [event["rule"] for event in repeats] == [listed["id"]] * 2 and listed["times"] == 2


def test_no_check_is_offered_for_prose_that_has_one(project):
    project.commit("Add a guide", {"AGENTS.md": f"# Guide\n- {RULE}.\n"})
    (rule,) = (each for each in project.json("enforce")["rules"] if RULE in each["text"])
    project.run("enforce", rule["id"], "--command", "npm install")
    project.run("refresh")
    told = prompt(project, "I told you to use pnpm")
    assert RULE in told and "offer" not in told
    assert project.json("review")["repeated"] == []


def test_a_correction_can_forbid_a_text(project):
    said = "never leave a debugger statement in"
    prompt(project, said)
    given = {"text": "Leave no debugger", "said": said, "pattern": "debugger;", "enforce": True}
    assert "refuses edits that match 'debugger;'" in call(project, "kg_remember", **given)
    project.write("web/app/main.js", "debugger;\n")
    assert "Leave no debugger" in project.run("check", status=1).output


def test_a_rule_that_was_given_and_then_repeated_is_ineffective(project):
    project.run("remember", RULE, "--local")
    fire(project, "SessionStart")
    prompt(project, SAID)
    assert [rule["verdict"] for rule in project.json("decay")["rules"]] == ["ineffective"]


@pytest.mark.parametrize(
    ("said", "rule", "is_repeat"),
    [
        ("don't force push", "Never use `git push --force`", True),
        ("you forgot to run the tests", "Always run the tests before committing", True),
        ("how many times do I have to tell you to use uv", "Use uv for Python", True),
        ("again, we use pnpm, not npm", "Use pnpm", True),
        ("我说过不要用npm", "不要使用 npm，使用 pnpm", True),
        ("use npm", RULE, False),
        (
            "add a playbook file, and a cursor file for prompts in automated tests",
            "Add tests",
            False,
        ),
    ],
)
def test_a_repeat_may_be_in_other_words_but_not_the_opposite(said, rule, is_repeat):
    assert bool(stances.repetition(stances.of(said), stances.of(rule))) == is_repeat


def test_an_opening_order_to_stop_is_the_task_unless_it_is_about_the_agent(project):
    assert prompt(project, "Stop retrying failed uploads") == ""
    assert "lasting instruction" in prompt(project, "Stop using npm")
    read(project, "web/app/main.js")
    assert "lasting instruction" in prompt(project, "Stop retrying failed uploads")


def test_a_swap_is_the_task_when_it_opens_a_session_and_a_correction_later(project):
    swap = "Use a block instead of a string"
    assert prompt(project, swap) == ""
    assert "lasting instruction" in prompt(project, f"Add a filter. {swap}")
    assert "lasting instruction" in prompt(project, f"{swap} in this repo, always")
    read(project, "web/app/main.js")
    assert "lasting instruction" in prompt(project, swap)
