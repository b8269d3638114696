"""An install leaves the user's guides, ignore rules and git's own files theirs."""

import os
import subprocess
import sys

import pytest

from knowledge_graph.runtime.knowledge.rules import GUIDE_BEGIN, GUIDE_END
from tests.hooks.real import run_codex
from tests.hooks.support import bash, fire
from tests.installer.support import BARE_PATH, RULE, read_node_through, settings


def test_a_lone_claude_md_is_still_what_other_hosts_load(project, codex, home):
    project.commit("Guide", {"CLAUDE.md": "Indent with tabs.\n"})
    project.run("install", "--host", "codex,opencode")
    assert not project.exists("AGENTS.md")
    project.run("remember", RULE)
    assert RULE not in fire(project, "SessionStart", "codex")
    assert "Indent with tabs." in run_codex(codex, home, project, []).model_text()


@pytest.mark.parametrize("command", ["install", "uninstall"])
def test_a_guide_of_ours_that_hides_claude_md_is_taken_back(project, command):
    project.run("install")
    project.write("CLAUDE.md", "Indent with tabs.\n")
    project.run(command)
    assert not project.exists("AGENTS.md")


@pytest.mark.parametrize("fence", ["```", "~~~~"])
def test_quoted_markers_are_the_users_text(project, fence):
    guide = project.write("AGENTS.md", f"{fence}\n{GUIDE_BEGIN}\nMine\n{GUIDE_END}\n{fence}\n")
    project.run("install")
    assert project.read("AGENTS.md").startswith(guide) and "kg_query" in project.read("AGENTS.md")
    assert project.json("install")["changes"] == []
    project.run("uninstall")
    assert project.read("AGENTS.md") == guide


@pytest.mark.parametrize("ignored", ["scripts/", ".claude/", ".claude/*", "skills"])
def test_a_clone_has_the_launcher_whatever_git_ignores(project, tmp_path, home, ignored):
    project.commit("Start", {".gitignore": f"{ignored}\n", "api/CLAUDE.md": f"- {RULE}\n"})
    project.write(".claude/skills/mine/scripts/private.sh", "")
    project.run("install")
    assert project.json("install")["changes"] == []
    project.commit("Install")
    clone = project.clone(tmp_path / "clone")
    server = settings(clone, ".mcp.json")["mcpServers"]["knowledge-graph"]
    command = [server["command"], *server["args"]]
    assert RULE in read_node_through(command, clone.root, HOME=str(home))
    assert not clone.exists(".claude/skills/mine")
    project.run("uninstall")
    assert project.read(".gitignore") == f"{ignored}\n"


def test_local_files_are_ignored_on_a_branch_older_than_the_install(project):
    project.commit("Start", {"api/CLAUDE.md": f"- {RULE}\n"})
    project.git("branch", "old")
    project.run("install")
    project.commit("Install")
    project.git("checkout", "-q", "old")
    assert project.exists(".claude/rules/knowledge-index.md")
    assert project.git("status", "--porcelain") == ""


def test_a_hook_never_writes_gits_index(taught):
    os.utime(taught.root / "auth/login.py", (1, 1))
    before = (taught.root / ".git/index").read_bytes()
    bash(taught, "sed -i s/a/b/ auth/login.py")
    bash(taught, "ruff check --fix")
    fire(taught, "SessionStart", session_id="new")
    fire(taught, "Stop")
    assert (taught.root / ".git/index").read_bytes() == before


def at_a_terminal(project, typed):
    """What `kg install` writes to its standard error."""
    ours, theirs = os.openpty()
    os.write(ours, typed.encode())
    command = [sys.executable, "-m", "knowledge_graph", "install"]
    streams = {"stdin": theirs, "stdout": theirs, "stderr": subprocess.PIPE}
    environment = os.environ | {"PATH": BARE_PATH}
    try:
        done = subprocess.run(command, cwd=project.root, env=environment, check=True, **streams)
    finally:
        os.close(ours)
        os.close(theirs)
    return done.stderr.decode()


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("typed", "has_codex"), [("\n", False), ("vim\nclaude codex\n", True)])
def test_a_person_with_no_codex_is_asked_once(project, typed, has_codex):
    assert "Which agents" in at_a_terminal(project, typed)
    assert "Which agents" not in at_a_terminal(project, "\n")
    assert (project.exists(".codex"), project.exists(".agents")) == (has_codex, has_codex)


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_a_person_with_codex_is_not_asked(project, home):
    (home / ".codex").mkdir()
    assert "Which agents" not in at_a_terminal(project, "\n")
    assert project.exists(".codex")
