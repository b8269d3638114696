import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
import yaml

from tests.guard.support import (
    FIXED,
    PATH,
    SAFE,
    UNSAFE,
    apply,
    findings,
    pay_for_mistakes,
    reply,
)
from tests.hooks.support import edit
from tests.sandbox import Sandbox

UNDONE = [("undoes-fix", PATH, 6)]


@pytest.fixture
def undone(project):
    fix, _ = pay_for_mistakes(project)
    project.write(PATH, FIXED.replace(SAFE, UNSAFE))
    return fix


@pytest.fixture
def habit(project):
    """The schema never changes without the client."""
    for number in range(25):
        project.change("api/schema.py", "web/client.ts")
        project.change(f"other{number % 5}/notes.py")
    project.run("refresh")


def test_advice_names_its_place_and_fails_only_when_strict(project, undone):
    warning = f'{PATH}:6: warning: undoes {undone} (quoted commit text: "Fix timing leak")'
    assert warning in project.run("check").output
    assert findings(project, "--strict", status=1) == UNDONE


def test_staged_and_base_choose_what_is_checked(project, undone):
    assert findings(project, "--staged") == []
    project.git("add", "-A")
    project.write(PATH, FIXED)
    assert (findings(project, "--staged"), findings(project)) == (UNDONE, [])
    project.git("checkout", "-q", "-b", "topic")
    project.git("commit", "-q", "-m", "Simplify")
    project.git("checkout", "-q", ".")
    assert (findings(project, "--base", "main"), findings(project)) == (UNDONE, [])


def test_a_bad_base_or_no_repository_is_refused(project, undone, tmp_path):
    assert "fetch-depth" in project.run("check", "--base", "nowhere", status=1).output
    project.run("check", "--base", "main", "--staged", status=2)
    plain = Sandbox(tmp_path / "plain", git=False)
    assert "not in a git repository" in plain.run("check", status=1).output


def test_a_repository_with_no_commit_can_be_checked(project):
    project.run("remember", "Never sleep", "--pattern", "sleep(")
    project.write("模块/a b.py", "x = 1\r\nsleep(1)\r\n".encode("utf-16"))
    project.write("logo.dat", b"\0sleep(")
    assert findings(project, status=1) == [("breaks-rule", "模块/a b.py", 2)]


def test_github_annotations_are_escaped_and_named_from_the_top(project):
    inner = Sandbox(project.root / "service", git=False)
    inner.run("--project", ".", "remember", "Never print 100%", "--pattern", "print(")
    inner.write("a,b.py", "print(1)\n")
    [line] = inner.run("check", "--github", status=1).output.splitlines()
    assert line.startswith("::error file=service/a%2Cb.py,line=1,") and line.endswith("100%25")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_accepted_finding_stays_quiet_as_the_file_changes(project, undone, encoding):
    [found] = project.json("check")["findings"]
    project.run("check", "--accept", "fix-0", status=1)
    project.run("check", "--strict", "--accept", found["id"])
    accepted = project.read(".knowledge/accepted.txt").splitlines()[1]
    project.write(".knowledge/accepted.txt", f"{accepted}\r\n".encode(encoding))
    project.write(PATH, "import os\n" + FIXED)
    assert apply(project, PATH, SAFE, UNSAFE) == ""
    assert findings(project, "--strict") == []


def test_the_pre_commit_entry_stops_a_commit_that_breaks_a_rule(project, undone):
    hook, *_ = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    project.run("remember", "Never compare secrets directly", "--pattern", "== expected")
    project.write(".git/hooks/pre-commit", f"#!/bin/sh\n{hook['entry']}\n")
    (project.root / ".git/hooks/pre-commit").chmod(0o755)
    path = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
    options = {"cwd": project.root, "env": os.environ | {"PATH": path}, "capture_output": True}
    done = subprocess.run(["git", "commit", "-am", "Simplify"], **options)
    assert done.returncode == 1 and f"{PATH}:6: error: breaks rule" in done.stderr.decode()


def test_check_names_a_forgotten_file_until_it_changes(project, habit):
    project.write("api/schema.py", "changed\n")
    assert findings(project) == [("forgot-file", "web/client.ts", 1)]
    project.write("web/client.ts", "changed\n")
    assert findings(project) == []


def test_the_user_alone_hears_of_a_forgotten_file_and_only_once(project, habit):
    assert reply(project, "Stop") == {}
    edit(project, "api/schema.py")
    [(key, notice)] = reply(project, "Stop").items()
    assert key == "systemMessage" and "web/client.ts was probably forgotten" in notice
    edit(project, "api/schema.py")
    assert reply(project, "Stop") == {}


def test_a_manifest_is_not_called_forgotten_at_the_end_of_a_turn(project):
    for number in range(25):
        project.change("api/schema.py", "package.json")
        project.change(f"other{number % 5}/notes.py")
    project.run("refresh")
    edit(project, "api/schema.py")
    assert reply(project, "Stop") == {}


@pytest.mark.parametrize("committed", [False, True])
def test_a_companion_that_the_user_changed_is_not_forgotten(project, habit, committed):
    edit(project, "api/schema.py")
    project.write("web/client.ts", "changed\n")
    if committed:
        project.git(
            "commit", "-qam", "Follow", env={"GIT_COMMITTER_DATE": f"@{time.time() + 5:.0f}"}
        )
    assert reply(project, "Stop") == {}


def test_a_shallow_clone_says_that_it_cannot_know_earlier_fixes(project, tmp_path):
    pay_for_mistakes(project)
    assert project.run("check").stderr == ""
    clone = project.clone(tmp_path / "clone", "--depth=1")
    assert "--unshallow" in clone.run("check", "--github").stderr


def test_a_range_is_not_blamed_on_missing_history(project, undone):
    assert "not a range: give main." in project.run("check", "--base=main..HEAD", status=1).output
