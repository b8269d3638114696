import errno
import os
import signal
import subprocess
import sys
from itertools import count

import pytest

from knowledge_graph.core import journal
from knowledge_graph.core.errors import UserError

OLD = {"edited": b"old", "gone": b"old"}
NEW = {"edited": b"new", "added": b"new", "deep/er/a": b"a", "deep/b": b"b"}

KILLED_AT_A_RENAME = """
import itertools, os, signal, sys
from knowledge_graph import journal
root, fatal, calls, rename = sys.argv[1], int(sys.argv[2]), itertools.count(), os.replace
def replace(*paths):
    if next(calls) == fatal:
        os.kill(os.getpid(), signal.SIGKILL)
    rename(*paths)
os.replace = replace
journal.write({os.path.join(root, name): data for name, data in %r.items()})
""" % (NEW | {"gone": None})

posix = pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs SIGKILL")


def old_folder(folder):
    folder.mkdir()
    for name, data in OLD.items():
        (folder / name).write_bytes(data)
    return folder


def held(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def write_and_die(folder, rename):
    return subprocess.call([sys.executable, "-c", KILLED_AT_A_RENAME, folder, str(rename)])


@posix
def test_a_kill_before_any_rename_leaves_the_old_files_or_the_new(tmp_path, home):
    outcomes = []
    for rename in count():
        folder = old_folder(tmp_path / str(rename))
        if write_and_die(folder, rename) != -signal.SIGKILL:
            break
        journal.finish()
        outcomes.append(held(folder))
        assert not list(home.rglob("staged-*"))
    assert outcomes == [OLD] * 3 + [NEW] * 3
    assert held(folder) == NEW


@posix
def test_what_the_user_wrote_after_the_kill_is_kept(tmp_path):
    folder = old_folder(tmp_path / "files")
    write_and_die(folder, 3)
    (folder / "deep").mkdir()
    mine = {"edited": b"mine", "gone": b"mine", "deep/b": b"mine"}
    for name, data in mine.items():
        (folder / name).write_bytes(data)
    journal.finish()
    assert held(folder) == NEW | mine


def test_an_obstacle_changes_nothing(tmp_path):
    folder = old_folder(tmp_path / "files")
    with pytest.raises(UserError, match="gone is not a folder"):
        journal.write({str(folder / "edited"): b"new", str(folder / "gone" / "a"): b"a"})
    journal.finish()
    assert held(folder) == OLD


def test_files_reach_another_file_system(tmp_path, monkeypatch):
    def replace(source, target, rename=os.replace):
        if "staged-" in str(source):
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        rename(source, target)

    monkeypatch.setattr(os, "replace", replace)
    folder = old_folder(tmp_path / "files")
    journal.write({str(folder / name): data for name, data in (NEW | {"gone": None}).items()})
    assert held(folder) == NEW
