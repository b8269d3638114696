"""On another Python, SQLite or git, it either works or says why not."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import venv
from pathlib import Path

import pytest

import install
import knowledge_graph
from knowledge_graph.installer import machine, requirements
from knowledge_graph.runtime.project import LAUNCHER
from tests.installer.support import BARE_PATH, RULE, fire, give_history


def told_at_start(project):
    """What each of two new sessions shows the user."""
    replies = [fire(project, "SessionStart", session_id=name).stdout for name in "ab"]
    return [json.loads(reply or "{}").get("systemMessage", "") for reply in replies]


def point_at(python, entry=None):
    machine.pointer_file().write_text(f"{python}\n{entry or machine.this_installation()[1]}\n")


def copy_of_hooks(folder):
    for name in ("knowledge_graph", "hooks"):
        shutil.copytree(Path(knowledge_graph.BUNDLE, name), folder / name)
    return folder / "knowledge_graph"


def git_that(tmp_path, monkeypatch, script):
    wrapper = tmp_path / "bin/git"
    wrapper.parent.mkdir()
    wrapper.write_text(f'#!/bin/sh\n{script}\nexec {shutil.which("git")} "$@"\n')
    wrapper.chmod(0o755)
    monkeypatch.setenv("PATH", f"{wrapper.parent}{os.pathsep}{BARE_PATH}")


@pytest.mark.parametrize(
    "change",
    [
        "import _json; _json.make_encoder = lambda *_: lambda *_: ['changed']",
        "import sys; sys.modules['_json'] = None",
        "import sqlite3, sys; sys.modules['_sqlite3'] = None",
    ],
)
def test_hooks_work_without_pythons_private_modules(project, tmp_path, change):
    give_history(project)
    project.run("install")
    entry, real = tmp_path / "entry.py", machine.this_installation()[1]
    # `json` binds the real accelerator as it loads, unless that is missing.
    first = "import json; " if "changed" in change else ""
    entry.write_text(f"{first}{change}\nimport runpy; runpy.run_path({real!r})\n")
    point_at(sys.executable, entry)
    call = {"tool_name": "Read", "tool_input": {"file_path": str(project.root / "auth/login.py")}}
    assert RULE in fire(project, "PreToolUse", **call).stdout


def test_every_session_is_told_of_a_python_upgraded_in_place(project, tmp_path):
    project.run("install")
    environment = tmp_path / "environment"
    venv.create(environment, symlinks=True)
    point_at(environment / "bin/python")
    assert told_at_start(project) == ["", ""]
    [libraries] = environment.glob("lib/python3.*")
    libraries.rename(libraries.with_name("python3.10"))
    assert all("Python 3.10" in said and "install.py" in said for said in told_at_start(project))


def test_the_command_names_python_when_its_libraries_are_gone(tmp_path):
    venv.create(tmp_path, symlinks=True)
    for name in install.COMMANDS:
        shutil.copy(install.program(Path(sys.prefix), name), tmp_path / "bin")
    install.explain_broken_imports(tmp_path)
    command = [tmp_path / "bin/python", "-I", tmp_path / "bin/kg", "doctor"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert "Python" in done.stderr and "install.py" in done.stderr


def test_every_session_is_told_of_a_removed_python(project):
    project.run("install")
    point_at("/gone/python")
    assert all("Python" in said and "install.py" in said for said in told_at_start(project))
    assert fire(project, "Stop").stdout == ""
    doctor = ["sh", project.root / LAUNCHER, "doctor"]
    assert subprocess.call(doctor, env=os.environ | {"PATH": BARE_PATH}) == 1


def test_hooks_that_cannot_load_say_so_and_are_never_installed(project, tmp_path, monkeypatch):
    project.run("install")
    package = copy_of_hooks(tmp_path / "broken")
    (package / "runtime/jsonio.py").write_text("raise AttributeError('array_hook')")
    point_at(sys.executable, package / "hook_entry.py")
    assert all("does not load on Python" in said for said in told_at_start(project))
    monkeypatch.setattr(machine, "_PACKAGE", package)
    assert "array_hook" in project.run("install", "--no-project", status=1).stderr


def test_the_script_claims_no_success_after_a_failure(monkeypatch, capsys):
    monkeypatch.setattr(install, "prepare", lambda *_: None)
    monkeypatch.setattr(install, "link_commands", lambda *_: [])
    monkeypatch.setattr(install, "install_in_project", lambda *_: 1)
    assert install.main(["--no-project"]) == 1
    assert "Installed" not in capsys.readouterr().out


@pytest.mark.parametrize("command", ["install", "doctor"])
def test_an_sqlite_that_is_too_old_is_named(project, monkeypatch, command):
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.31.1")
    said = project.run(command, status=1).output
    assert "3.31.1" in said and requirements.OLDEST_SQLITE in said
    assert not project.exists(LAUNCHER)


def test_a_git_that_is_too_old_is_named(project, tmp_path, monkeypatch):
    project.commit("Start")
    git_that(tmp_path, monkeypatch, 'case "$*" in *" version") exec echo git version 2.20.1; esac')
    assert "2.20.1 is too old" in project.run("install").output
    assert f"git {requirements.OLDEST_GIT} or later" in project.run("doctor", status=1).output


@pytest.mark.parametrize("command", ["install", "doctor"])
def test_dubious_ownership_is_named_and_not_overridden(project, home, monkeypatch, command):
    project.commit("Start")
    settings = (home / ".gitconfig").read_bytes()
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    if not subprocess.call(["git", "-C", project.root, "status"]):
        pytest.skip("this git does not check ownership")
    said = project.run(command, status=1).output
    assert "dubious ownership" in said and "safe.directory" in said
    assert "No git history" not in said and (home / ".gitconfig").read_bytes() == settings
