import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from knowledge_graph.runtime import userdata
from knowledge_graph.runtime.upkeep import background
from tests.installer.support import CODEX_CONFIG, LOCAL_SETTINGS, SETTINGS, settings, snapshot

SKILL = ".claude/skills/knowledge-graph/SKILL.md"
AWKWARD_FILES = [
    {},
    {SETTINGS: "", ".mcp.json": "{}", "AGENTS.md": "", ".gitignore": "\n", CODEX_CONFIG: ""},
    {
        SETTINGS: '{ "hooks": { "Stop": [ ] } }',
        ".mcp.json": '{\n\t"mcpServers": {\n\t}\n}\n',
        "AGENTS.md": "No final line break",
        ".gitignore": ".knowledge-graph/",
        CODEX_CONFIG: "mcp_optional_startup_grace_ms = 1\n[mcp_servers]\n# last words",
        SKILL: "A skill of the same name\n",
    },
    {
        SETTINGS: '\ufeff{\r\n   "a": [1, 2]\r\n}\r\n',
        ".mcp.json": '{"mcpServers": {"knowledge-graph": {"command": "theirs"}}}',
        "AGENTS.md": "# Guide\r\n\r\n".encode("utf-16"),
        ".gitignore": b"caf\xe9\r\n",
    },
]


@pytest.mark.parametrize("theirs", AWKWARD_FILES)
def test_files_come_back_byte_for_byte(project, theirs):
    for path, content in theirs.items():
        project.write(path, content)
    before = snapshot(project)
    project.run("install")
    assert snapshot(project) != before
    project.run("install")
    project.run("uninstall")
    assert snapshot(project) == before


@pytest.mark.parametrize("theirs", AWKWARD_FILES)
def test_also_on_a_clone_that_has_no_record(project, tmp_path, theirs):
    project.commit("Start", theirs)
    before = snapshot(project)
    project.run("install")
    project.commit("Install")
    clone = project.clone(tmp_path / "clone")
    clone.run("uninstall")
    assert snapshot(clone) == before


def test_edits_made_since_the_install_are_kept(project):
    project.write(SETTINGS, '{\n  "model": "a"\n}\n')
    project.write("AGENTS.md", "# Guide\n")
    project.run("install")
    project.write(
        SETTINGS, project.read(SETTINGS).replace('"a"', '"b"')[:-3] + ',\n  "z": [1]\n}\n'
    )
    project.write("AGENTS.md", project.read("AGENTS.md") + "\n## Later\n")
    project.write(".gitignore", project.read(".gitignore") + "dist/\n")
    project.write(CODEX_CONFIG, project.read(CODEX_CONFIG) + "# Mine\n[tools]\nweb = true\n")
    project.run("uninstall")
    assert project.read(SETTINGS) == '{\n  "model": "b",\n  "z": [1]\n}\n'
    assert project.read("AGENTS.md") == "# Guide\n\n## Later\n"
    assert project.read(".gitignore") == "dist/\n"
    assert project.read(CODEX_CONFIG) == "# Mine\n[tools]\nweb = true\n"


def test_what_the_host_added_among_our_entries_is_kept(project):
    project.run("install")
    local = settings(project, LOCAL_SETTINGS)
    theirs = {"type": "command", "command": "./lint.sh"}
    local["hooks"]["Stop"][0]["hooks"].append(theirs)
    local["permissions"]["allow"].append("Bash(ls)")
    project.write(LOCAL_SETTINGS, json.dumps(local, indent=2))
    project.run("uninstall")
    assert settings(project, LOCAL_SETTINGS) == {
        "hooks": {"Stop": [{"hooks": [theirs]}]},
        "permissions": {"allow": ["Bash(ls)"]},
    }


def test_knowledge_stays_and_purge_takes_only_local_data(project):
    project.write("src/CLAUDE.md", "- Never push to main.\n")
    project.write(".knowledge/notes/plan.md", "# Plan\n")
    (project.root / ".codex").mkdir()
    before = snapshot(project, skipping=[".git"])
    project.run("install")
    project.run("uninstall")
    assert snapshot(project) == before and project.exists(".knowledge-graph/index.sqlite")
    assert ".knowledge-graph" not in project.git("status", "--porcelain")
    project.run("uninstall", "--purge")
    assert snapshot(project, skipping=[".git"]) == before


def test_purge_erases_what_was_kept_of_sessions(project):
    folder = Path(userdata.make_project_folder(project.project))
    project.run("uninstall")
    assert folder.exists()
    project.run("uninstall", "--purge")
    assert not folder.exists()


@pytest.mark.parametrize("has_begun", [True, False])
def test_a_refresh_in_the_background_does_not_outlive_a_purge(project, has_begun):
    project.run("install")
    Path(background.ticket(project.project)).touch()
    endless = (
        "import sys\n"
        "from knowledge_graph import background_refresh, refresh\n"
        "from knowledge_graph.runtime.project import Project\n"
        "refresh.refresh = lambda _: (print(flush=True), sys.stdin.read())\n"
        "input()\n"
        "background_refresh.run(Project(sys.argv[1]))\n"
    )
    env = os.environ | {background.INSIDE_VARIABLE: "1", "KG_BACKGROUND_REFRESH": "1"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([sys.executable, "-c", endless, project.root], env=env, **pipes) as child:
        if has_begun:
            child.stdin.write(b"\n")
            assert child.stdout.readline()
        project.run("uninstall", "--purge")
        if not has_begun:
            child.stdin.write(b"\n")
        child.wait(60)
    assert not project.exists(".knowledge-graph")


def test_a_purge_in_a_worktree_spares_the_main_checkouts_data(project, tmp_path):
    project.run("install")
    project.commit("Install")
    project.worktree(tmp_path / "second").run("uninstall", "--purge")
    assert project.exists(".knowledge-graph/index.sqlite")


def test_a_broken_file_stops_it_before_the_launcher_goes(project):
    project.run("install")
    project.write(SETTINGS, project.read(SETTINGS)[:-5])
    before = snapshot(project)
    assert SETTINGS in project.run("uninstall", "--purge", status=1).stderr
    assert snapshot(project) == before and project.exists(".knowledge-graph")


def test_a_damaged_record_is_done_without(project):
    project.run("install")
    project.write(".knowledge-graph/install.json", '{"originals": {".mcp.json": 3}}')
    project.run("uninstall")
    assert snapshot(project) == {}


def test_a_dry_run_changes_nothing(project):
    project.run("install")
    before = snapshot(project)
    assert "--- a/.mcp.json" in project.run("uninstall", "--purge", "--dry-run").stdout
    assert snapshot(project) == before and project.exists(".knowledge-graph")


def test_it_says_when_there_is_nothing_to_remove(project):
    project.write(SETTINGS, '{"hooks": {}}')
    assert "Nothing is installed" in project.run("uninstall").stdout
    assert project.read(SETTINGS) == '{"hooks": {}}'


def test_a_broken_configuration_does_not_stop_it(installed):
    installed.write(".knowledge/config.yaml", "not: [valid")
    installed.run("uninstall")
    assert not installed.exists(".mcp.json")
