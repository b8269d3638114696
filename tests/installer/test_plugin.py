"""This repository as a plugin, in the real Claude Code client."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from knowledge_graph import BUNDLE
from knowledge_graph.installer import machine, plugin
from tests.clients.isolation import isolated
from tests.installer.support import RULE, assert_no_errors, give_history, hook_responses, read_login
from tests.sandbox import Sandbox

PLUGIN_SERVER = "mcp__plugin_knowledge-graph_knowledge-graph__"


@pytest.fixture
def source(tmp_path):
    """What the plugin runs from, without the environments that a checkout gathers."""
    for name in (".claude-plugin", "skill", "templates", "hooks"):
        shutil.copytree(Path(BUNDLE, name), tmp_path / "the plugin" / name)
    return tmp_path / "the plugin"


@pytest.fixture
def manage(claude, home):
    def run(*args):
        command = ["env", f"HOME={home}", os.environ["CLAUDE_BIN"], "plugin", *map(str, args)]
        done = subprocess.run(
            isolated(command),
            cwd=home,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr

    return run


@pytest.fixture
def enabled(manage, source, project):
    manage("marketplace", "add", source)
    manage("install", "knowledge-graph@knowledge-graph")
    give_history(project)
    return project


def reads(project):
    return [event["p"] for event in project.json("events")["events"] if event["e"] == "r"]


def test_the_manifests_are_current():
    for path, text in plugin.manifests().items():
        saved = Path(BUNDLE, path).read_text(encoding="utf-8")
        assert saved == text, "run: python -m knowledge_graph.installer.plugin"


@pytest.mark.parametrize("path", ["", ".claude-plugin/plugin.json"])
def test_the_client_finds_the_marketplace_and_the_plugin_valid(manage, path):
    manage("validate", "--strict", Path(BUNDLE, path))


def test_the_plugin_alone_does_the_main_job_and_git_sees_nothing(enabled, claude, home):
    enabled.run("install", "--no-project")
    enabled.run("refresh")  # What the first SessionStart would begin in the background.
    node = claude.call(f"{PLUGIN_SERVER}kg_status")
    result = claude.run(
        enabled.root,
        [claude.call("Read", file_path=str(enabled.root / "auth/login.py")), node],
        prompts=["/knowledge-graph status"],
        allowed_tools=["Read", f"{PLUGIN_SERVER}kg_status"],
        args=["--include-hook-events"],
        env={"KG_BACKGROUND_REFRESH": "0"},
        home=home,
    )
    assert_no_errors(result)
    assert result.reached(RULE) and result.reached("/skill/scripts/kg")
    assert enabled.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("cloned", "folder"), [(False, "."), (False, "auth"), (True, "."), (True, "auth")]
)
def test_plugin_and_project_install_fire_once(enabled, claude, home, tmp_path, cloned, folder):
    enabled.run("install")
    enabled.commit("Install")
    project = enabled.clone(tmp_path / "clone") if cloned else enabled
    project.run("refresh")
    result = read_login(claude, home, project, folder)
    assert_no_errors(result)
    assert claude.text_of(result.requests[-1]).count(RULE) == 1
    assert reads(project) == ["auth/login.py"]
    assert not result.reached(PLUGIN_SERVER)


def test_without_its_program_it_gives_one_hint(enabled, claude, home):
    results = [read_login(claude, home, enabled) for _ in range(2)]
    [hint] = [each["stdout"] for r in results for each in hook_responses(r) if each["stdout"]]
    assert "needs its program" in json.loads(hint)["systemMessage"]
    assert_no_errors(results[0])


def test_its_skill_names_the_command_that_installs_the_program(source):
    command = ["sh", source / "skill/scripts/kg", "status"]
    done = subprocess.run(command, env={"PATH": os.defpath}, capture_output=True, text=True)
    assert f'python3 "{source}/install.py" --no-project' in done.stdout


def test_it_keeps_out_of_a_folder_that_is_no_repository(enabled, claude, home, tmp_path):
    machine.link()
    folder = Sandbox(tmp_path / "downloads", git=False)
    folder.write("auth/login.py", "")
    assert_no_errors(read_login(claude, home, folder))
    assert os.listdir(folder.root) == ["auth"]
