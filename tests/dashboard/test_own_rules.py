"""What the rules did, and reviewing local ones."""

import re
import time

import pytest
from playwright.sync_api import expect

from knowledge_graph.runtime import events
from tests.guard.calls import denial
from tests.hooks.real import QUIET, run_codex
from tests.hooks.support import bash, prompt

SAID = "no, we use pnpm here"
RULE = "Use pnpm, never npm"
TOOL = "mcp__knowledge-graph__kg_remember"


@pytest.fixture
def local(project):
    project.commit("Start", {"package.json": "{}\n"})
    bash(project, "npm install left-pad")
    prompt(project, SAID)
    return project.json("remember", RULE, "--said", SAID, "--command", "npm install")["id"]


def state(project):
    return project.json("review")["local"], project.git("status", "--porcelain")


def press(page, label):
    """By keyboard, as a click just after a decision is taken for a slip."""
    page.get_by_role("button", name=label).first.press("Enter")


def undo(page):
    press(page, "Undo")
    expect(page.locator("#toast")).to_have_text("Undone.")


def test_real_sessions_of_both_hosts_reach_the_page(project, claude, codex, home, visit):
    project.commit("Start", {"package.json": "{}\n"})
    project.run("install")
    project.run("remember", "Leave the lock file alone", "--protect", "*.lock", "--enforce")
    project.run("remember", "Pushing is for people", "--command", "git push")
    project.commit("Install")
    given = {"text": RULE, "said": SAID, "command": "npm install", "enforce": True}
    turns = [claude.call(TOOL, **given), claude.call("Bash", command="git push --dry-run")]
    options = {"allowed_tools": [TOOL, "Bash"], "home": home, "env": QUIET}
    first = claude.run(project.root, turns, prompts=[SAID], **options)
    script = [codex.shell("npm install --offline")]
    second = run_codex(codex, home, project, script, prompt="I told you: use pnpm, never npm")

    page = visit("recap")
    tokens = project.json("status")["recap"]["cost"]["tokens"]
    expect(page.locator(".stats").first.locator("strong")).to_have_text(
        ["1", "1", "1", "1", f"{tokens:,} tokens"]
    )
    lists = {"Stopped": RULE, "Warned": "Pushing", "caught": RULE, "repeat": RULE, "never": "lock"}
    for title, words in lists.items():
        card = page.locator(".card", has=page.get_by_role("heading", name=title))
        expect(card.locator(".row")).to_contain_text([words])
    assert re.search(f'Stopped +1 time: "{RULE}"', project.run("status").stdout)

    page.get_by_role("link", name="Cost").click()
    expect(page.locator("blockquote", has_text="nothing was run")).to_contain_text(RULE)
    shown = page.locator("blockquote").all_text_contents()
    assert len(shown) == project.json("status")["injected"]["times"]
    heard = claude.text_of(first.requests) + second.model_text()
    for text in shown:
        assert text.rstrip(".") in heard  # Codex drops the last full stop.
    assert any("Pushing is for people" in text for text in shown)
    expect(visit("review").locator(".candidate blockquote")).to_contain_text(SAID)


def test_the_first_view_says_what_to_try_and_then_counts_a_week_or_a_month(project, visit):
    page = visit("")
    expect(page.locator("main")).to_contain_text("Correct your agent")
    assert "Correct your agent" in project.run("status").stdout
    rule = project.json("remember", RULE, "--command", "npm install", "--enforce")["id"]
    old = {"e": events.DENIED, "p": "", "t": int(time.time()) - 20 * 86_400, "rule": rule}
    events.append(project.project, [old, old])
    assert denial(project, "npm install")
    stopped = page.locator(".stat", has_text="Stopped").locator("strong")
    expect(stopped).to_have_text("1")
    page.get_by_role("link", name="Month").click()
    expect(stopped).to_have_text("3")
    assert project.json("status", "--days", "30")["recap"]["stopped"]["total"] == 3


def test_a_local_rule_shows_its_words_its_check_and_the_commands_backtest(project, local, visit):
    row = visit("review").locator(".candidate")
    expect(row).to_contain_text(re.compile(f"You said: “{SAID}”It warns of npm install"))
    line = "would have fired on 1 of the last 1 command"
    expect(row).to_contain_text(line)
    assert line in project.run("enforce", local, "--dry-run").stdout
    assert project.json("why", local)["entries"][0]["status"] == "local"
    assert "local: in force for you alone" in project.run("why", local).stdout


def test_a_local_rule_is_shared_reworded_enforced_and_dropped_each_with_undo(project, local, visit):
    page, before = visit("review"), state(project)
    press(page, "Share")
    expect(page.locator("#toast")).to_contain_text("Shared at")
    path = project.json("why", local)["entries"][0]["path"]
    assert RULE in project.read(path) and SAID not in project.read(path)
    undo(page)
    assert state(project) == before

    press(page, "Reword")
    page.get_by_label("The rule").fill("Install with pnpm alone")
    press(page, "Save")
    expect(page.locator(".statement")).to_have_text("Install with pnpm alone")
    assert state(project)[0][0]["meta"]["said"] == SAID
    undo(page)
    assert state(project) == before

    press(page, "Enforce")
    page.get_by_label("Commands").fill("npm install\nyarn add")
    press(page, "Try on the past")
    expect(page.get_by_role("dialog")).to_contain_text("it refuses npm install, yarn add")
    assert state(project) == before
    page.get_by_role("dialog").get_by_role("button", name="Enforce").click()
    expect(page.locator(".badge", has_text="Enforced")).to_be_visible()
    assert denial(project, "yarn add x")
    undo(page)
    assert state(project) == before and not denial(project, "yarn add x")

    press(page, "Drop")
    expect(page.locator(".candidate")).to_have_count(0)
    undo(page)
    assert state(project) == before
    assert len(project.json("why", local)["entries"][0]["history"]) == 1


def test_an_undo_never_overwrites_a_later_edit(project, local, served):
    name = served.post(f"/api/entries/{local}/admit")["undo"]
    path = project.json("why", local)["entries"][0]["path"]
    edited = project.write(path, project.read(path) + "- Written by hand since\n")
    assert "has changed since" in served.post(f"/api/undo/{name}", status=400)["error"]
    assert project.read(path) == edited
    assert served.post("/api/undo/none", status=404)["error"]
