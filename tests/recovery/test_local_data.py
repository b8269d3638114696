"""What cannot be rebuilt outlasts `git clean`, a move, and the host's deletion of transcripts."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from benchmarks.claude_writer import ClaudeWriter
from knowledge_graph.runtime import userdata
from knowledge_graph.runtime.upkeep import background
from knowledge_graph.sessions import indexing
from tests.installer.support import fire
from tests.sandbox import Sandbox
from tests.sessions.support import configure, found, stored_bytes, turns

LOG = ".knowledge-graph/graph-events.jsonl"
WAITING = "Prefer short sessions"
DAY = 86_400


def waiting(project):
    return [each["text"] for each in project.json("review")["candidates"]]


def read_a_file(project):
    path = str(project.root / "a.py")
    fire(project, "PreToolUse", tool_name="Read", tool_input={"file_path": path})


def installed(project):
    project.commit("Start", {"a.py": "x = 1\n"})
    project.run("install")
    project.commit("Install")
    return project


def with_a_past(project):
    """Returns the session of a project that also has a handoff and a snapshot."""
    writer = ClaudeWriter(project.root).prompt("About zebras").reply("They are striped.")
    project.run("handoff", "save", "--note", "Count the stripes")
    project.run("snapshot", "create")
    project.run("refresh")
    return writer


def past_of(project):
    notes = [each["note"] for each in project.json("handoff", "list")["handoffs"]]
    return found(project, "zebras"), notes, len(project.json("snapshot", "list")["snapshots"])


def moved(project, name):
    return Sandbox(project.root.rename(project.root.with_name(name)), git=False)


@pytest.mark.parametrize("flags", ["-fdx", "-fdX"])
def test_git_clean_leaves_local_data_and_whatever_else_is_kept_there(project, flags):
    read_a_file(installed(project))
    project.run("remember", WAITING, "--candidate")
    Path(project.project.make_data_folder("later"), "new.json").write_text("{}")
    project.write("junk.log", "")
    project.write(".git/info/exclude", project.read(".git/info/exclude") + "*.log\n")
    project.git("clean", flags)
    assert not project.exists("junk.log")
    with (project.root / LOG).open("a") as log:  # As another tool would.
        log.write(json.dumps({"e": "w:edit", "p": "b.py", "t": int(time.time())}) + "\n")
    assert {event["p"] for event in project.json("events")["events"]} == {"a.py", "b.py"}
    assert waiting(project) == [WAITING]
    assert project.exists(".knowledge-graph/later/new.json")


@pytest.mark.parametrize("place", ["top", "below", "worktree"])
def test_git_never_sees_the_data_even_with_nothing_installed(project, tmp_path, place):
    project.commit("Start", {"app/a.py": ""})
    used = {"top": project, "below": Sandbox(project.root / "app", git=False)}.get(place)
    used = used or project.worktree(tmp_path / "second")
    used.run("--project", used.root, "remember", WAITING, "--candidate")
    project.git("clean", "-fdx")
    project.git("add", "-A")
    assert project.git("status", "--porcelain") == ""
    assert waiting(used) == [WAITING]


def test_a_forced_add_and_a_stash_of_everything_take_none_of_the_data(project):
    project.commit("Start")
    project.run("remember", WAITING, "--candidate")
    project.write("junk.log", "")
    subprocess.run(["git", "add", "-f", "."], cwd=project.root, capture_output=True)
    project.git("add", "-f", ".", ":!.knowledge-graph")
    assert project.git("diff", "--cached", "--name-only").split() == ["junk.log"]
    project.git("stash", "--all")
    assert waiting(project) == [WAITING]


@pytest.mark.parametrize("theirs", ["", "*.log\n", "*.log", "*.log\r\n"])
def test_uninstall_gives_back_gits_exclusions(project, theirs):
    project.write(".git/info/exclude", theirs)
    installed(project).write("junk.log", "")
    assert bool(project.git("status", "--porcelain")) == (not theirs)
    project.run("uninstall")
    assert project.read(".git/info/exclude") == theirs
    assert ".knowledge-graph" not in project.git("status", "--porcelain")


def test_a_refresh_restores_a_lost_exclusion(project):
    project.run("refresh")
    project.write(".git/info/exclude", "")
    project.run("refresh")
    assert project.git("status", "--porcelain") == ""


def test_the_data_folder_is_no_project_of_its_own(project):
    project.run("remember", WAITING, "--candidate")
    assert len(project.json("review", cwd=".knowledge-graph")["candidates"]) == 1


@pytest.mark.parametrize("flags", ["-fdx", "-ffdx"])
def test_only_resume_ends_a_pause(project, flags):
    installed(project).run("pause")
    project.git("clean", flags)
    read_a_file(project)
    assert project.json("status")["paused"] and project.json("events")["events"] == []
    project.run("resume")
    read_a_file(project)
    assert project.json("events")["events"]


@pytest.mark.parametrize("git", [True, False])
def test_the_past_follows_a_move_and_a_newcomer_gets_none_of_it(tmp_path, git):
    project = Sandbox(tmp_path / "first", git)
    writer = with_a_past(project)
    for name in ("second", "third"):
        project = moved(project, name)
        assert past_of(project) == ([writer.session], ["Count the stripes"], 1)
    newcomer = Sandbox(tmp_path / "first", git)
    assert past_of(newcomer)[1:] == ([], 0)
    assert past_of(project) == ([writer.session], ["Count the stripes"], 1)


def test_a_session_first_read_after_a_move_still_names_its_files(project):
    project.run("refresh")
    writer = ClaudeWriter(project.root).prompt("Look")
    writer.call("Read", file_path=str(project.root / "a.py"))
    assert turns(moved(project, "renamed"), writer.session)[-1] == ("tool", "Read a.py")


def test_a_copy_takes_nothing_from_the_original(project, tmp_path):
    writer = with_a_past(project)
    copy = Sandbox(shutil.copytree(project.root, tmp_path / "copy"), git=False)
    assert past_of(copy) == ([], [], 0)
    assert past_of(project) == ([writer.session], ["Count the stripes"], 1)


def test_a_clone_cannot_claim_the_past_of_a_deleted_project(project, tmp_path):
    with_a_past(project)
    name = os.path.basename(userdata.project_folder(project.project))
    shutil.rmtree(project.root)
    clone = Sandbox(tmp_path / "clone")
    for claimed in (name, f"../projects/{name}", "..", "\0"):
        link = json.dumps({"name": claimed, "key": "guess"})
        clone.write(f".knowledge-graph/{userdata.LINK_FILE}", link)
        assert past_of(clone) == ([], [], 0)


def test_a_session_outlasts_its_transcript_and_the_index(project):
    writer = with_a_past(project)
    writer.call("Bash", "Boom", True, command="make")
    before = turns(project, writer.session)
    writer.path.unlink()
    project.run("refresh")
    assert found(project, "zebras") == [writer.session]
    Path(userdata.project_folder(project.project), indexing.INDEX_FILE).unlink()
    assert found(project, "zebras") == [writer.session]
    assert turns(project, writer.session) == before


def test_a_session_outlasts_an_upgrade_that_rebuilds_the_index(project, monkeypatch):
    writer = with_a_past(project)
    writer.path.unlink()
    monkeypatch.setattr(indexing, "_SCHEMA", indexing._SCHEMA + "-- A later release\n")
    assert found(project, "zebras") == [writer.session]


def test_a_transcript_that_comes_back_is_read_on_without_repeats(project):
    writer = with_a_past(project)
    text = writer.path.read_bytes()
    writer.path.unlink()
    project.run("refresh")
    writer.path.write_bytes(text)
    writer.prompt("And giraffes")
    said = [text for _, text in turns(project, writer.session)]
    assert said == ["About zebras", "They are striped.", "And giraffes"]


@pytest.mark.parametrize("erasing", ["forget", "off"])
def test_forget_and_off_erase_a_session_whose_transcript_is_gone(project, erasing):
    writer = ClaudeWriter(project.root).prompt("About zebras")
    project.run("refresh")
    writer.path.unlink()
    project.run("refresh")
    project.run("sessions", erasing, *([writer.session] if erasing == "forget" else []))
    assert b"zebra" not in stored_bytes(project)


def test_the_setting_erases_old_sessions_whether_or_not_the_host_still_has_them(project):
    then = time.time() - 40 * DAY
    gone, left = (ClaudeWriter(project.root, start=then).prompt("About zebras") for _ in range(2))
    os.utime(left.path, (then, then))
    recent = ClaudeWriter(project.root).prompt("About giraffes")
    assert len(found(project, "zebras")) == 2
    for writer in (gone, recent):
        writer.path.unlink()
    project.run("refresh")
    configure("keep_sessions_days: 30")
    project.run("refresh")
    assert b"zebra" not in stored_bytes(project)
    assert found(project, "giraffes") == [recent.session]


def test_a_local_rule_is_in_force_right_after_a_clean_and_a_move(project):
    installed(project).run("remember", "Always answer in haiku", "--local")
    project.run("refresh")
    project.git("clean", "-fdx")
    project = moved(project, "renamed")
    assert "haiku" in fire(project, "SessionStart").stdout
    assert background.is_behind(project.project)
