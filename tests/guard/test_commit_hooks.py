"""`kg check` as git and pre-commit run it."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

BREACH = "get(url, verify=False)\n"
HOOKS = Path(__file__).parents[2] / ".pre-commit-hooks.yaml"
KG = shlex.join([sys.executable, "-m", "knowledge_graph"])


@pytest.fixture
def ruled(project):
    project.commit("Start", {"old.py": "get(url)\n", "other.py": "LIMIT = 1\n"})
    project.run("remember", "Never turn off TLS checks", "--pattern", "verify=False")
    hook = yaml.safe_load(HOOKS.read_text())[0]
    hook |= {"language": "system", "entry": KG + hook["entry"].removeprefix("kg")}
    config = {"repos": [{"repo": "local", "hooks": [hook]}]}
    project.commit("Add a rule", {".pre-commit-config.yaml": yaml.safe_dump(config)})
    return project


def run(project, *command):
    env = os.environ | {"PRE_COMMIT_HOME": str(project.root / ".git" / "pre-commit")}
    done = subprocess.run(command, cwd=project.root, env=env, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


def pre_commit(project, *arguments):
    return run(project, sys.executable, "-m", "pre_commit", *arguments)


@pytest.mark.parametrize("option", ["--literal-pathspecs", "--noglob-pathspecs"])
def test_gits_pathspec_options_change_no_finding(ruled, option):
    ruled.write(".git/hooks/pre-commit", f"#!/bin/sh\nexec {KG} check --staged\n")
    (ruled.root / ".git/hooks/pre-commit").chmod(0o755)
    ruled.write("old.py", BREACH)
    status, said = run(ruled, "git", option, "commit", "-am", "Skip the check")
    assert status and "old.py:1: error" in said


def test_all_files_finds_a_committed_breach(ruled):
    assert pre_commit(ruled, "run", "--all-files")[0] == 0
    ruled.commit("Skip the check", {"old.py": BREACH})
    status, said = pre_commit(ruled, "run", "--all-files")
    assert status and "old.py:1: error" in said


def test_a_range_is_checked_and_nothing_outside_it(ruled):
    breach = ruled.commit("Skip the check", {"old.py": BREACH})
    ruled.commit("Add a line", {"old.py": f"{BREACH}LIMIT = 2\n"})
    status, said = pre_commit(ruled, "run", "--from-ref", f"{breach}^", "--to-ref", breach)
    assert status and "old.py:1: error" in said
    assert pre_commit(ruled, "run", "--from-ref", breach, "--to-ref", "HEAD")[0] == 0


def test_an_old_breach_stops_no_commit_and_a_new_one_does(ruled):
    ruled.commit("Skip the check", {"old.py": BREACH})
    pre_commit(ruled, "install")
    ruled.write("old.py", f"{BREACH}LIMIT = 2\n")
    assert run(ruled, "git", "commit", "-am", "Add a line")[0] == 0
    ruled.write("other.py", BREACH)
    status, said = run(ruled, "git", "commit", "-am", "Skip it again")
    assert status and "other.py:1: error" in said and "old.py" not in said


def test_named_files_are_checked_whole(ruled):
    ruled.commit("Skip the check", {"old.py": BREACH})
    assert "old.py:1: error" in ruled.run("check", "old.py", status=1).stdout
    assert "No findings in 1 file" in ruled.run("check", "other.py").stdout
    assert "no file gone.py" in ruled.run("check", "gone.py", status=1).stderr
