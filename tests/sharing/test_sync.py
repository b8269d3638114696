import http.server
import os
import random
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

import pytest

from knowledge_graph.core import remotes
from knowledge_graph.runtime import faults
from knowledge_graph.runtime.session import handoffs
from knowledge_graph.runtime.transcripts import handing
from knowledge_graph.runtime.transcripts.turns import Origin
from knowledge_graph.runtime.upkeep import autosync, background
from knowledge_graph.sharing import merging, mirrors, syncing
from mcp_server.entry_tools import kg_review
from tests.hooks import support as hooks
from tests.sandbox import Sandbox
from tests.sharing.machines import Machine, bare

SECRET = "AKIA" + "Q7" * 8
posix = pytest.mark.skipif(os.name == "nt", reason="needs sh, links or SIGKILL")


@pytest.fixture
def remote(tmp_path):
    return bare(tmp_path / "remote.git")


@pytest.fixture
def laptop(tmp_path, remote):
    machine = Machine(tmp_path / "laptop")
    machine.commit("Start", {"README.md": "A project\n"})
    machine.jot("notes/editor.md", "# Editor\n\nI use tabs.\n")
    machine.run("sync", "--remote", remote.root)
    return machine


@pytest.fixture
def desktop(tmp_path, remote, laptop):
    machine = Machine(tmp_path / "desktop", laptop)
    machine.run("sync", "--remote", remote.root)
    return machine


def settle(*machines):
    for machine in (*machines, *machines[:-1]):
        machine.run("sync")


def script(path, body):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return str(path)


def test_two_homes_diverge_and_converge(laptop, desktop, remote):
    laptop.run("note", "add", "Deploys", "--personal", stdin="Deploy with the zeppelin script.")
    odd = {'people/zoë o\'neil "z".md': "Zoë\r\n".encode("utf-16"), "old.MD": b"caf\xe9\r\n"}
    for name, data in odd.items():
        desktop.jot(name, data)
    (desktop.folder / "notes/editor.md").unlink()
    settle(laptop, desktop)
    assert laptop.notes() == desktop.notes()
    assert laptop.notes().keys() == {"notes/deploys.md", *odd}
    assert odd.items() <= laptop.notes().items()
    assert "zeppelin" in desktop.found("deploy script")
    head = remote.git("rev-parse", syncing.BRANCH)
    assert desktop.run("sync").output == f"In sync with {remote.root}.\n"
    assert remote.git("rev-parse", syncing.BRANCH) == head
    assert laptop.git("status", "--porcelain") == ""


def test_both_texts_of_a_conflict_are_searchable_and_listed_until_one_is_deleted(laptop, desktop):
    note = laptop.json("note", "add", "Shell", "--personal", stdin="I use bash.")["id"]
    settle(laptop, desktop)
    laptop.run("note", "edit", note, "--stdin", stdin="My shell is nushell.")
    desktop.run("note", "edit", note, "--stdin", stdin="My shell is xonsh.")
    settle(laptop, desktop)
    for machine in (laptop, desktop):
        assert "nushell" in machine.found("shell")
        assert "xonsh" in machine.found("shell")
        (conflict,) = machine.json("review")["conflicts"]
        assert conflict["id"] == note
        assert conflict["copy"]["id"] in machine.run("review").output
        assert conflict["copy"]["id"] in kg_review(machine.project)
    desktop.run("note", "delete", conflict["copy"]["id"])
    settle(desktop, laptop)
    assert laptop.json("review")["conflicts"] == []
    assert laptop.notes() == desktop.notes()


def test_an_edit_outlives_a_deletion_and_follows_a_move():
    base = {"notes/a.md": "0" * 8}
    assert merging.merged(base, {}, {"notes/a.md": "1" * 8}) == {"notes/a.md": "1" * 8}
    assert merging.merged(base, {"notes/a.md": "1" * 8}, {"people/a.md": "0" * 8}) == {
        "people/a.md": "0" * 8,
        "people/a.conflict-11111111.md": "1" * 8,
    }


def test_a_merge_keeps_every_changed_text():
    dice = random.Random(1)
    names = ["x/a.md", "y/a.md", "x/b.md", "x/a.conflict-11111111.md"]
    for _ in range(2000):
        base, ours, theirs = (
            {n: dice.choice("0123") * 8 for n in names if dice.random() < 0.7} for _ in range(3)
        )
        changed = {*ours.items(), *theirs.items()} - {*base.items()}
        assert {blob for _, blob in changed} <= set(merging.merged(base, ours, theirs).values())


def test_offline_is_one_plain_line_and_the_work_is_sent_later(laptop, desktop, remote):
    laptop.jot("train.md", "Written on a train.\n")
    before, away = laptop.notes(), remote.root.with_name("away")
    remote.root.rename(away)
    said = laptop.run("sync", status=1).output
    assert "offline" in said
    assert said.count("\n") == 1
    assert laptop.notes() == before
    assert "offline" in laptop.run("sync", "--status").output
    away.rename(remote.root)
    settle(laptop, desktop)
    assert desktop.notes() == before


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_secret_is_refused_and_never_enters_the_history(laptop, remote, encoding):
    laptop.jot("aws.md", f"The key is {SECRET}\n".encode(encoding))
    said = laptop.run("sync", status=1).output
    assert "aws.md seems to hold a secret (AWS key)" in said
    assert SECRET not in said
    laptop.jot("aws.md", "The key is in the vault.\n")
    laptop.run("sync")
    assert remote.git("log", "--format=%s", syncing.BRANCH, "--", "notes/aws.md") == "Sync notes"
    assert remote.git("show", f"{syncing.BRANCH}:notes/aws.md") == "The key is in the vault."


@pytest.mark.parametrize("address", ["--upload-pack=x", "", "file://me:hunter22@/notes.git"])
def test_a_bad_address_is_not_remembered(laptop, remote, address):
    assert "hunter22" not in laptop.run("sync", f"--remote={address}", status=1).output
    assert laptop.json("sync", "--status")["remote"] == str(remote.root)


def test_without_a_remote_it_says_how_to_give_one(project):
    assert "kg sync --remote URL" in project.run("sync", status=1).output
    assert "kg sync --remote URL" in project.run("sync", "--auto", status=1).output
    assert "kg sync --remote URL" in project.run("sync", "--status").output
    assert project.json("sync", "--status")["remote"] == ""


def test_a_new_or_rewound_remote_and_a_lost_folder_delete_nothing(laptop, remote, tmp_path):
    first = remote.git("rev-parse", syncing.BRANCH)
    laptop.jot("later.md", "Later.\n")
    laptop.run("sync")
    wanted = laptop.notes()
    remote.git("update-ref", f"refs/heads/{syncing.BRANCH}", first)
    assert [each["path"] for each in laptop.json("sync")["sent"]] == ["notes/later.md"]
    assert len(laptop.json("sync", "--remote", bare(tmp_path / "new.git").root)["sent"]) == 2
    shutil.rmtree(laptop.folder)
    laptop.run("sync")
    assert laptop.notes() == wanted


def test_a_push_that_is_overtaken_is_merged_again(laptop, desktop, monkeypatch):
    laptop.jot("a.md", "A\n")
    desktop.jot("b.md", "B\n")
    push = remotes.Remote.push

    def overtaken(*args):
        monkeypatch.setattr(remotes.Remote, "push", push)
        desktop.spawn("sync")
        laptop.enter()
        push(*args)

    monkeypatch.setattr(remotes.Remote, "push", overtaken)
    laptop.run("sync")
    assert laptop.notes().keys() == {"a.md", "b.md", "notes/editor.md"}


def test_a_note_that_is_saved_during_a_sync_is_not_overwritten(laptop, desktop, monkeypatch):
    desktop.jot("notes/editor.md", "Spaces.\n")
    desktop.run("sync")
    laptop.jot("a.md", "A\n")
    push = remotes.Remote.push
    with monkeypatch.context() as patch:
        save = lambda *args: (laptop.jot("notes/editor.md", "Both.\n"), push(*args))  # noqa: E731
        patch.setattr(remotes.Remote, "push", save)
        laptop.run("sync")
    laptop.run("sync")
    assert set(laptop.notes().values()) == {b"A\n", b"Spaces.\n", b"Both.\n"}


@posix
def test_links_and_huge_files_are_left_alone_on_both_sides(laptop, remote, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (laptop.folder / "people").symlink_to(outside)
    other = Sandbox(tmp_path / "other")
    other.git("pull", "-q", remote.root, syncing.BRANCH)
    (other.root / "notes/link.md").symlink_to(outside / "x.md")
    big = "x" * 1_000_001
    added = {"notes/people/a.md": "A", "notes/big.md": big, "notes/.hidden/a.md": "A", "README": ""}
    other.commit("By hand", added)
    other.git("push", "-q", remote.root, f"HEAD:{syncing.BRANCH}")
    laptop.jot("notes/editor.md", big)
    for _ in range(2):
        report = laptop.json("sync")
        assert (report["sent"], report["received"], len(report["notices"])) == ([], [], 4)
    assert list(outside.iterdir()) == []
    assert laptop.notes() == {"notes/editor.md": big.encode()}


def test_names_that_differ_only_in_case_are_twins_where_the_disk_says_so(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    assert mirrors.twins(["a.md", "A.md", "b.md"]) == {"a.md", "A.md"}


def test_a_newer_format_is_refused(laptop, remote, tmp_path):
    other = Sandbox(tmp_path / "other")
    other.git("pull", "-q", remote.root, syncing.BRANCH)
    other.commit("Upgrade", {"kg-sync.json": '{"version": 2}'})
    other.git("push", "-q", remote.root, f"HEAD:{syncing.BRANCH}")
    assert "upgrade kg" in laptop.run("sync", status=1).output


def leave_handoff(machine, goal):
    project = machine.enter().project
    handoffs.save(project, handing.build(project, Origin("", "s1", project.root), [], goal))


def test_handoffs_travel_only_when_chosen_and_the_later_wins(laptop, desktop, remote):
    leave_handoff(laptop, 'Set password="hunter22" in the parser')
    laptop.run("sync")
    assert "handoffs" not in remote.git("ls-tree", syncing.BRANCH)
    laptop.run("sync", "--handoffs")
    desktop.run("sync")
    assert desktop.json("handoff", "list")["handoffs"] == []
    desktop.run("sync", "--handoffs")
    assert "in the parser" in desktop.run("handoff", "show").output
    leave_handoff(laptop, "Port the lexer")
    leave_handoff(desktop, "Port the printer")
    settle(laptop, desktop)
    assert [each["goal"] for each in laptop.json("handoff", "list")["handoffs"]] == [
        "Port the printer"
    ]


def test_the_background_refresh_syncs_only_when_asked_to(laptop, desktop, monkeypatch):
    monkeypatch.setenv("KG_BACKGROUND_REFRESH", "1")
    laptop.jot("a.md", "A\n")
    laptop.spawn("refresh", "--background")
    assert desktop.json("sync")["received"] == []
    laptop.run("sync", "--auto", "--status")
    assert not background.is_behind(laptop.project)
    os.unlink(autosync.attempt_path())
    assert background.is_behind(laptop.project)
    laptop.spawn("refresh", "--background")
    assert not background.is_behind(laptop.project)
    assert desktop.json("sync")["received"] == [{"path": "notes/a.md", "deleted": False}]
    laptop.jot("aws.md", SECRET)
    laptop.spawn("refresh", "--background")
    assert "secret" in faults.last(laptop.project)["error"]
    assert laptop.json("sync", "--no-auto")["auto"] is False


@posix
def test_a_session_ends_without_waiting_for_its_sync(laptop, remote, tmp_path):
    gate = tmp_path / "gate"
    os.mkfifo(gate)
    script(remote.root / "hooks/pre-receive", f"cat {gate}")
    laptop.run("sync", "--auto")
    laptop.jot("a.md", "A\n")
    hooks.fire(laptop, "SessionEnd", env={"KG_BACKGROUND_REFRESH": "1"})
    assert "a.md" not in remote.git("ls-tree", "-r", syncing.BRANCH)
    deadline = time.monotonic() + 120
    while "a.md" not in remote.git("ls-tree", "-r", syncing.BRANCH):
        assert time.monotonic() < deadline
        with suppress(OSError):  # Until the remote's hook is reading.
            os.close(os.open(gate, os.O_WRONLY | os.O_NONBLOCK))
        time.sleep(0.05)


@posix
def test_a_remote_that_never_answers_is_given_up_and_has_no_terminal(laptop, tmp_path, monkeypatch):
    told = tmp_path / "told"
    body = f'echo "$SSH_ASKPASS_REQUIRE $$" > {told}; true < /dev/tty && echo tty >> {told}'
    monkeypatch.setenv("GIT_SSH_COMMAND", script(tmp_path / "ssh", f"{body}\nexec sleep 600"))
    laptop.configure("remote_time_limit: 1\n")
    said = laptop.run("sync", "--remote", "stand-in:notes.git", status=1).output
    assert "no answer within 1 s" in said
    assert told.read_text().split()[::2] == ["never"]


@posix
def test_a_password_is_never_asked_for(laptop, tmp_path, monkeypatch):
    class Locked(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401)
            self.send_header("WWW-Authenticate", "Basic")
            self.end_headers()

    asker = script(tmp_path / "ask", f"touch {tmp_path}/asked; echo me")
    for name in ("GIT_ASKPASS", "SSH_ASKPASS"):
        monkeypatch.setenv(name, asker)
    monkeypatch.setenv("no_proxy", "*")
    with http.server.HTTPServer(("127.0.0.1", 0), Locked) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/notes.git"
        said = laptop.run("sync", "--remote", url, status=1).output
        server.shutdown()
    assert "wants a login" in said
    assert not (tmp_path / "asked").exists()


KILLED_AT = """
import os, signal, sys
from knowledge_graph.cli.main import cli

event, cue, left = sys.argv[1], sys.argv[2], int(sys.argv[3])

def watch(name, args):
    global left
    if name == event and cue in str(args[1]):
        left -= 1
        if not left:
            os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(watch)
cli(["sync"])
"""


@posix
@pytest.mark.parametrize(
    ("moment", "is_new"),
    [
        (("subprocess.Popen", "'push'", "1"), False),
        (("os.rename", "committed.json", "1"), False),
        (("os.rename", "knowledge-graph/notes/", "2"), True),
        (("os.rename", "base.json", "1"), True),
    ],
)
def test_a_kill_leaves_the_old_state_or_the_new(laptop, desktop, moment, is_new):
    for name in ("a.md", "b.md", "notes/editor.md"):
        desktop.jot(name, f"From the desktop: {name}\n")
    desktop.run("sync")
    laptop.jot("notes/editor.md", "From the laptop\n")
    old = laptop.notes()
    killed = subprocess.run([sys.executable, "-c", KILLED_AT, *moment], cwd=laptop.root)
    assert killed.returncode == -signal.SIGKILL
    laptop.run("note", "list")
    left = laptop.notes()
    settle(laptop, desktop)
    assert len(laptop.notes()) == 4
    assert laptop.notes() == desktop.notes()
    assert left == (laptop.notes() if is_new else old)


@pytest.mark.parametrize(
    "typed", ["origin", "git@example.invalid:Team/shop", "ssh://git@example.invalid/team/shop.git/"]
)
def test_the_projects_own_remote_is_refused_under_any_address(laptop, remote, typed, monkeypatch):
    monkeypatch.delattr(syncing, "sync")
    laptop.git("remote", "add", "origin", "https://example.invalid/team/shop.git")
    assert (
        "could read your personal notes" in laptop.run("sync", "--remote", typed, status=1).output
    )
    assert laptop.json("sync", "--status")["remote"] == str(remote.root)


def test_the_project_and_its_remote_are_refused_by_any_path(laptop, remote, tmp_path):
    team = bare(tmp_path / "the team.git").root
    laptop.git("remote", "add", "origin", os.path.relpath(team, laptop.root))
    laptop.commit("Start", {"a.py": "x = 1\n"})
    laptop.git("worktree", "add", "-q", tmp_path / "tree")
    for typed in (team, team.as_uri(), team.with_suffix(""), ".", ".git", tmp_path / "tree"):
        said = laptop.run("sync", "--remote", typed, status=1).output
        assert "could read your personal notes" in said
    assert laptop.json("sync", "--status")["remote"] == str(remote.root)


def test_the_projects_own_remote_is_taken_with_force(laptop, remote):
    laptop.git("remote", "add", "origin", remote.root.as_uri())
    laptop.jot("a.md", "Mine")
    laptop.run("sync", "--remote", remote.root.as_uri(), status=1)
    assert laptop.json("sync", "--remote", remote.root.as_uri(), "--force")["sent"]
