"""Checks prove themselves on the past, and can be given to rules that exist."""

import random
import string

from tests.guard.calls import advice, denial, write_denial
from tests.guard.support import findings
from tests.hooks.support import bash

PROSE = (
    "# Guide\r\n\r\nWe use pnpm here,\r\nnever npm.\r\n\r\nNever:\r\n* edit `gen/` by hand\r\n"
    "\r\nBe brief.\r\n"
)


def id_of(project, words):
    return next(rule["id"] for rule in project.json("enforce")["rules"] if words in rule["text"])


def test_saving_says_how_often_a_command_check_would_have_fired(project):
    for line in ("ls", "cd web && timeout 9 npm install left-pad | tail", "echo 'npm install'"):
        bash(project, line)
    said = project.run("remember", "Use pnpm", "--command", "npm install").output
    assert "fired on 1 of the last 3 commands" in said and "npm install left-pad" in said
    assert "Warning" not in said


def test_saving_warns_of_a_check_that_misses_the_call_just_made(project):
    bash(project, "npm i left-pad")
    said = project.run("remember", "Use pnpm", "--command", "npm install").output
    assert "would not have caught `npm i left-pad`" in said


def test_past_commands_keep_no_secret_and_no_text(project):
    bash(project, "API_TOKEN=hunter2hunter2 deploy -m 'private words' <<E\ndiary\nE")
    kept = project.read(".knowledge-graph/commands.jsonl")
    assert "deploy -m" in kept and not any(word in kept for word in ("hunter2", "private", "diary"))


def test_past_commands_keep_no_piped_password_and_no_unlabelled_key(project):
    key = "".join(random.Random(0).choices(string.ascii_letters + string.digits, k=40))
    bash(project, f"echo swordfish | docker login --password-stdin; deploy {key}")
    kept = project.read(".knowledge-graph/commands.jsonl")
    assert "docker login" in kept and "swordfish" not in kept and key not in kept


def test_saving_says_how_many_commits_touched_the_paths(project):
    touching = project.change("gen/a.py", "src/a.py")
    project.change("src/a.py")
    saved = project.json("remember", "Never edit stubs", "--protect", "gen/**")
    assert saved["history"] == {"commits": 2, "fired": 1, "examples": [touching]}


def test_prose_gains_a_check_that_binds_a_clone_and_is_left_untouched(project, tmp_path):
    project.commit("Start", {"AGENTS.md": PROSE, "gen/a.py": ""})
    pnpm, stubs = id_of(project, "pnpm"), id_of(project, "gen/")
    tried = project.run("enforce", stubs, "--protect", "gen/**", "--dry-run").output
    assert "1 of the last 1 commit" in tried and not project.git("status", "--porcelain")
    project.run("enforce", stubs, "--protect", "gen/**")
    project.run("enforce", pnpm, "--command", "npm install")
    assert project.read("AGENTS.md") == PROSE
    assert "3 rules, 2 with a check" in project.run("enforce").output
    project.commit("Enforce")
    for each in (project, project.clone(tmp_path / "mate")):
        reason = denial(each, "npm install")
        assert "We use pnpm here, never npm." in reason and f"kg enforce {pnpm} --remove" in reason
        assert "Never: edit `gen/` by hand" in write_denial(each, "gen/a.py")
    project.run("enforce", pnpm, "--remove")
    assert not denial(project, "npm install") and project.read("AGENTS.md") == PROSE


def test_a_check_ends_with_its_prose_and_check_says_so(project):
    project.commit("Start", {"AGENTS.md": PROSE})
    name = id_of(project, "pnpm")
    project.run("enforce", name, "--command", "npm install")
    project.write("AGENTS.md", "We are back on npm.\n")
    assert not denial(project, "npm install")
    assert findings(project) == [("loose-check", f".knowledge/checks/{name}.md", 1)]
    project.run("enforce", name, "--remove")
    assert findings(project) == []


def test_a_rule_of_ours_keeps_its_check_in_its_comment(project):
    for options in ((), ("--local",)):
        name = project.json("remember", f"Use pnpm {len(options)}", *options)["id"]
        assert "has no check" in project.run("enforce", name, status=1).output
        project.run("enforce", name, "--command", "npm", "--no-enforce")
        assert name in advice(project, "npm ci")
        project.run("enforce", name)
        assert denial(project, "npm ci") and not project.exists(".knowledge/checks")
        project.run("enforce", name, "--remove")
        assert not denial(project, "npm ci")
    assert "pnpm 0" in project.read("CLAUDE.md") and "pnpm 1" not in project.read("CLAUDE.md")


def test_why_shows_a_check_and_counts_what_it_told_and_stopped(project):
    project.commit("Start", {"AGENTS.md": PROSE})
    name = id_of(project, "pnpm")
    project.run("enforce", name, "--command", "npm install", "--no-enforce")
    assert advice(project, "npm install")
    project.run("enforce", name)
    assert denial(project, "npm install") and denial(project, "sudo npm install")
    (entry,) = project.json("why", name)["entries"]
    assert (entry["use"]["told"], entry["use"]["stopped"]) == (1, 2)
    assert "refuses `npm install`: told 1 time, stopped 2" in project.run("why", name).output
