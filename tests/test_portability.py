"""What differs on Windows and macOS, tested as far as any system can."""

import ntpath
import os
import sqlite3
import sys
from types import SimpleNamespace

import pytest
from knowledge_graph.hooks import letter_case

from knowledge_graph.core import index, tree
from knowledge_graph.runtime import events, localfiles
from knowledge_graph.runtime import project as projects
from knowledge_graph.runtime.commands import shell
from tests.hooks.support import edit, logged

WINDOWS = SimpleNamespace(platform="win32")
WINDOWS_PATHS = SimpleNamespace(path=ntpath, sep="\\")


@pytest.mark.parametrize(
    ("path", "name"),
    [
        (r"C:\Work\shop\src\a.py", "src/a.py"),
        (r"c:\work\SHOP\src\a.py", "src/a.py"),
        (r"C:\Work\shop", "."),
        (r"C:\Work\shop-2\a.py", None),
        (r"D:\Work\shop\a.py", None),
    ],
)
def test_drives_backslashes_and_letter_case(monkeypatch, path, name):
    monkeypatch.setattr(projects, "os", WINDOWS_PATHS)
    assert projects.below(r"C:\Work\shop", path) == name


def test_commands_in_git_bash_name_windows_files(monkeypatch):
    monkeypatch.setattr(shell, "sys", WINDOWS)
    monkeypatch.setattr(shell, "os", WINDOWS_PATHS)
    line = r"cd /c/shop && 'C:\Git\cat.exe' 'src\a.py' /d/b.py /db/c.py > /dev/null"
    paths = [each.path for each in shell.accesses(line)]
    assert paths == ["C:/shop/src/a.py", "D:/b.py", "C:/db/c.py"]


def test_no_windows_path_is_left_in_text_to_commit(monkeypatch):
    monkeypatch.setattr(tree, "os", WINDOWS_PATHS)
    monkeypatch.setenv("USERPROFILE", r"C:\Users\dev")
    shop = SimpleNamespace(root=r"C:\Users\dev\shop", main_root=r"C:\Users\dev\shop")
    text = r"C:\Users\dev\shop\a.py C:/Users/dev/shop/b.py C:/Users/dev/c.py"
    assert tree.portable(shop, text) == "a.py b.py ~/c.py"


def test_a_path_in_other_letter_case_has_one_name_on_macos(project, monkeypatch):
    project.write("Src/App.py", "")
    monkeypatch.setattr(os.path, "lexists", lambda path: not path.endswith("APP.py"))
    assert letter_case.as_stored(project.root, "src/app.PY") == "Src/App.py"
    # Where letter case does count, a name that is not there is another file's.
    assert letter_case.as_stored(project.root, "src/APP.py") == "Src/APP.py"


def test_a_file_that_is_briefly_open_elsewhere_is_waited_for(monkeypatch):
    monkeypatch.setattr(localfiles, "sys", WINDOWS)
    refusals = [PermissionError(), PermissionError()]

    def rename():
        if refusals:
            raise refusals.pop()
        return "renamed"

    assert localfiles.patiently(rename) == "renamed"


def test_a_damaged_index_is_closed_before_it_is_deleted(project, monkeypatch):
    project.write(".knowledge-graph/index.sqlite", b"half-written" * 500)
    opened, connect = [], sqlite3.connect

    def noting(*args, **options):
        opened.append(connect(*args, **options))
        return opened[-1]

    monkeypatch.setattr(sqlite3, "connect", noting)
    with index.current(project.project), pytest.raises(sqlite3.ProgrammingError, match="closed"):
        opened[0].execute("SELECT 1")


def test_a_date_that_windows_cannot_show_is_no_event():
    assert events.parse(b'{"e":"r","p":"a","t":90000000000}') is None


def test_nothing_depends_on_the_code_page(project):
    strict = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    strict |= {"PYTHONIOENCODING": "cp1252", "PYTHONWARNDEFAULTENCODING": "1"}
    strict |= {"PYTHONWARNINGS": "error::EncodingWarning"}
    project.commit("修复 cache", {"api/a.py": "", "api/CLAUDE.md": "- Never cache 令牌 → leak\n"})
    for command in ("refresh", "init", "status", "brief", "lint"):
        assert project.spawn(command, env=strict).stderr == ""
    assert "令牌 →" in project.spawn("query", "-", stdin="令牌\n", env=strict).stdout


@pytest.mark.skipif(sys.platform == "linux", reason="its file systems mind letter case")
def test_a_hook_logs_a_path_in_the_letter_case_that_it_has(project):
    project.write("Src/App.py", "")
    edit(project, "src/app.py")
    assert logged(project) == [("w:edit", "Src/App.py")]
