"""Real full and read-only file systems. test_disks.py runs these where they may mount some."""

import os
import subprocess
from contextlib import contextmanager

import pytest

from benchmarks.claude_writer import ClaudeWriter
from knowledge_graph.runtime import faults
from tests.recovery.support import (
    RULES,
    assert_hooks_know_it_all,
    fire_every_hook,
    lived_in,
    users_files,
    waiting_rules,
)
from tests.sandbox import Sandbox
from tests.sessions.support import found

PAGE = 4096


def mount(*args):
    own = os.readlink("/proc/self/ns/mnt")
    assert os.environ.get("OUTER_MOUNTS", own) != own, "run test_disks.py"
    subprocess.run(["mount", *args], check=True)


@pytest.fixture
def small(tmp_path):
    (tmp_path / "disk").mkdir()
    mount("-t", "tmpfs", "-o", "size=8m", "small", tmp_path / "disk")
    return lived_in(Sandbox(tmp_path / "disk/project"))


@contextmanager
def filled(project, but=0):
    filler, status = project.root.parent / "filler", os.statvfs(project.root)
    filler.write_bytes(bytes(status.f_bavail * status.f_frsize - but))
    yield
    filler.unlink()


@contextmanager
def read_only(folder):
    mount("--bind", "-o", "ro", folder, folder)
    yield
    subprocess.run(["umount", "--lazy", folder], check=True)


def test_an_install_that_runs_out_of_room_changes_nothing(small):
    before = users_files(small)
    for pages in (0, 2, 9, 12):
        with filled(small, but=pages * PAGE):
            said = small.run("install", status=1).stderr
        assert "No space left" in said or "disk is full" in said
        assert users_files(small) == before
    small.run("install")
    small.run("uninstall")
    assert users_files(small) == before


def test_an_admission_on_a_filling_disk_is_made_whole_or_not_at_all(small):
    ids, before = waiting_rules(small), users_files(small)
    for pages in range(0, 200, 5):
        with filled(small, but=pages * PAGE):
            done = small.spawn("admit", *ids)
        assert "Traceback" not in done.stderr and "only a cache" not in done.stderr
        if users_files(small) != before:
            break
        assert done.returncode == 1
    assert pages > 0
    assert all(text in small.read(f"{module}/CLAUDE.md") for module, text in RULES.items())
    assert not {each["id"] for each in small.json("review")["candidates"]} & set(ids)


def test_hooks_and_refresh_on_a_full_disk(small, home):
    small.change("auth/login.py", "api/routes.py")
    before = users_files(small)
    with filled(small):
        fire_every_hook(small)
        assert "disk is full" in small.run("refresh", status=1).stderr
        assert faults.last(small.project)
    small.run("refresh")
    assert users_files(small) == before
    assert_hooks_know_it_all(small, home)


def test_local_data_that_began_on_a_full_disk_is_still_hidden_from_git(small, tmp_path):
    clone = small.clone(tmp_path / "disk/clone")
    with filled(clone):
        clone.run("refresh", status=1)
    clone.run("refresh")
    assert clone.git("status", "--porcelain") == ""


def test_a_read_only_project(project, home):
    ids, before = waiting_rules(lived_in(project)), users_files(project)
    with read_only(project.root):
        fire_every_hook(project)
        assert "Read-only" in faults.last(project.project)["error"]
        for args in (["install"], ["admit", *ids], ["refresh"], ["query", "token"]):
            assert "read-only" in project.run(*args, status=1).stderr.lower()
    assert users_files(project) == before
    assert_hooks_know_it_all(project, home)


def test_one_read_only_module_stops_the_whole_admission(project):
    ids, before = waiting_rules(lived_in(project)), users_files(project)
    with read_only(project.root / "auth"):
        assert "auth/CLAUDE.md is read-only" in project.run("admit", *ids, status=1).stderr
    assert users_files(project) == before


def test_a_sandbox_that_allows_only_the_project_still_gets_its_rule_saved(project, home):
    lived_in(project).run("install")
    project.run("note", "add", "Mine", "--personal", stdin="Zeppelins are slow.")
    with read_only(home):
        fire_every_hook(project)
        project.run("remember", RULES["api"], "--in", "api")
        assert RULES["api"] in project.run("query", "paginate").stdout
        assert "Zeppelins" in project.run("query", "zeppelin").stdout
    assert not list(project.root.rglob("staged-*"))


def test_a_sandbox_that_keeps_the_home_and_gits_folder_read_only(project, home):
    lived_in(project).run("install")
    old = ClaudeWriter(project.root).prompt("About zebras")
    project.run("refresh")
    old.path.unlink()
    new = ClaudeWriter(project.root).prompt("About giraffes")
    with read_only(home), read_only(project.root / ".git"):
        ids = waiting_rules(project)
        for args in (["admit", *ids], ["status"], ["update"], ["pause"], ["resume"], ["refresh"]):
            project.run(*args)
        assert found(project, "zebras") + found(project, "giraffes") == [old.session, new.session]
        for args in (["handoff", "save", "--note", "Next"], ["note", "add", "Mine", "--personal"]):
            said = project.run(*args, stdin="Text", status=1).stderr
            assert "kg_handoff" in said and "allowWrite" in said
