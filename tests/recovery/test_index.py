"""The index is a cache: whatever happens to it, or to the history behind it, it comes back."""

import os
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from knowledge_graph.runtime.upkeep import background
from tests.hooks.support import API_RULE, fire, read, send
from tests.recovery.support import (
    assert_hooks_know_it_all,
    fire_every_hook,
    lived_in,
)

PAGE = 4096


def spoil_table(path, table):
    with closing(sqlite3.connect(path)) as db:
        pages = db.execute("SELECT rootpage FROM sqlite_master WHERE tbl_name = ?", [table])
        pages = [row[0] for row in pages]
    with path.open("r+b") as file:
        for page in pages:
            file.seek((page - 1) * PAGE)
            file.write(b"\xff" * PAGE)


def outdate_last_part(path):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE parts SET schema = 1 WHERE rowid = (SELECT max(rowid) FROM parts)")


DAMAGE = {
    "emptied": lambda path: os.truncate(path, 0),
    "cut in its header": lambda path: os.truncate(path, 50),
    "halved": lambda path: os.truncate(path, path.stat().st_size // 2),
    "overwritten inside": lambda path: spoil_table(path, "module_nodes"),
    "of an earlier release": outdate_last_part,
}


@pytest.fixture
def index(project):
    return Path(lived_in(project).project.index_path)


@pytest.mark.parametrize("damage", DAMAGE)
def test_one_refresh_repairs_it(project, home, index, damage):
    DAMAGE[damage](index)
    send(project, touch(project))
    project.run("refresh")
    assert_hooks_know_it_all(project, home)
    with closing(sqlite3.connect(index)) as db:
        assert db.execute("PRAGMA journal_mode").fetchone() == ("wal",)


def touch(project):
    path = (project.root / "auth/login.py").as_posix()
    call = f'"tool_name": "Read", "tool_input": {{"file_path": "{path}"}}'
    return f'{{"hook_event_name": "PreToolUse", "session_id": "before", {call}}}'.encode()


def test_hooks_get_it_repaired_with_nobody_asking(project, home, index):
    DAMAGE["halved"](index)
    fire_every_hook(project)
    send(project, touch(project), env={"KG_BACKGROUND_REFRESH": "1"})
    deadline = time.monotonic() + 120
    while background.is_behind(project.project):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert_hooks_know_it_all(project, home)


@pytest.mark.parametrize("damage", ["emptied", "halved"])
def test_a_command_rebuilds_what_it_needs_and_leaves_the_rest_to_a_refresh(project, index, damage):
    DAMAGE[damage](index)
    assert API_RULE in project.run("query", "raw token").stdout
    assert background.is_behind(project.project)


def amend(project):
    project.git("reset", "-q", "--hard", "HEAD~9")
    project.change("auth/login.py", "web/form.py")


def squash(project):
    project.git("checkout", "-q", "--orphan", "squashed")
    project.commit("Everything")
    project.git("branch", "-M", "main")


@pytest.mark.parametrize("rewrite", [amend, squash])
def test_a_rewritten_history_gives_what_a_fresh_clone_gives(project, tmp_path, rewrite):
    lived_in(project)
    rewrite(project)
    project.git("reflog", "expire", "--expire=now", "--all")
    project.git("gc", "-q", "--prune=now")
    fire(project, "SessionStart", source="startup")
    read(project, "auth/login.py")
    clone = project.clone(tmp_path / "clone")
    project.run("refresh")
    clone.run("refresh")
    for args in (["predict", "auth/login.py"], ["cochange"], ["query", "extend login"]):
        assert project.json(*args) == clone.json(*args)
    ours, theirs = (each.json("review")["candidates"] for each in (project, clone))
    assert [each["id"] for each in ours] == [each["id"] for each in theirs]
