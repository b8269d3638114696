"""The main job from a real installation, far from this checkout. These download packages."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import install
from knowledge_graph.installer import machine
from tests.installer.support import BARE_PATH, RULE, fire, give_history, snapshot
from tests.sandbox import Sandbox

ROOT = Path(install.__file__).parent


@pytest.fixture
def source(tmp_path):
    """A repository of what is packaged, as it is in the working tree."""
    copy = Sandbox(tmp_path / "source")
    for name in install.PACKAGED:
        shutil.copytree(ROOT / name, copy.root / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("install.py", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy.root)
    copy.commit("Release")
    return copy.root


def run(*command, cwd="/", status=0):
    done = subprocess.run(
        command,
        cwd=cwd,
        env=os.environ | {"PATH": BARE_PATH},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def assert_main_job_works(project, kg):
    call = {"tool_name": "Read", "tool_input": {"file_path": str(project.root / "auth/login.py")}}
    assert RULE in fire(project, "PreToolUse", **call).stdout
    assert "handshake done" in run(kg, "doctor", cwd=project.root)
    assert project.exists(".claude/skills/knowledge-graph/SKILL.md")


def test_one_command_installs_it_and_a_second_run_changes_nothing(project, source, home):
    give_history(project)
    command = (sys.executable, source / "install.py", project.root, "--init")
    run(sys.executable, "install.py", "--no-project", cwd=source)
    assert "environment" in machine.pointed_at()[0] and not (source / ".claude").exists()
    output = run(*command)
    assert "api/routes.py" in output and "bin is not on your PATH" in output
    before = snapshot(project)
    output = run(*command)
    assert "Already current" in output and "Installing" not in output
    assert snapshot(project) == before
    shutil.rmtree(source)
    assert_main_job_works(project, shutil.which("kg", path=home / ".local/bin"))


@pytest.mark.parametrize("kind", ["wheel", "git"])
def test_it_works_from_a_wheel_and_from_a_git_url(project, source, tmp_path, kind):
    environment = tmp_path / "environment"
    run(sys.executable, "-m", "venv", "--without-pip", environment)
    pip = (sys.executable, "-m", "pip")
    package = f"git+{source.as_uri()}"
    if kind == "wheel":
        run(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, source)
        [package] = tmp_path.glob("*.whl")
    run(*pip, "--python", environment, "install", "--no-compile", package)
    shutil.rmtree(source)
    [packages] = environment.glob("[Ll]ib/**/site-packages")
    assert not {"hooks", "mcp_server", "skill", "templates"} & set(os.listdir(packages))

    give_history(project)
    run(install.program(environment, "kg"), "install", project.root)
    assert list(packages.glob("knowledge_graph/hooks/__pycache__/dispatch.*.pyc"))
    assert_main_job_works(project, install.program(environment, "kg"))


@pytest.mark.parametrize("tool", ["uvx", "pipx"])
def test_one_line_installs_it_and_the_tools_cache_may_go(
    project, source, home, tmp_path, monkeypatch, tool
):
    cache, url = tmp_path / "cache", f"git+{source.as_uri()}"
    monkeypatch.setenv("UV_CACHE_DIR", str(cache))
    monkeypatch.setenv("UV_LINK_MODE", "symlink")  # The worst case: nothing is outside the cache.
    monkeypatch.setenv("PIPX_HOME", str(cache))
    line = {
        "uvx": ("uv", "tool", "run", "--python", sys.executable, "--from", url),
        "pipx": ("pipx", "run", "--backend", "pip", "--no-cache", "--spec", url),
    }[tool]
    command = (sys.executable, "-m", *line, "kg", "install", "--init")
    give_history(project)
    assert "api/routes.py" in run(*command, cwd=project.root)
    assert not machine.pointed_at()[0].startswith(str(cache))

    # The same line upgrades, though the version number stays.
    launcher = source / "templates/launcher.sh"
    launcher.write_text(launcher.read_text() + "# Newer\n")
    run("git", "commit", "-qam", "Change the launcher", cwd=source)
    run(*command, cwd=project.root)
    assert "# Newer" in project.read(".claude/skills/knowledge-graph/scripts/kg")

    shutil.rmtree(cache)
    shutil.rmtree(source)
    assert_main_job_works(project, shutil.which("kg", path=home / ".local/bin"))


def test_a_wrong_folder_is_refused_before_anything_is_downloaded(home):
    assert "is not a folder" in run(sys.executable, ROOT / "install.py", "nowhere", status=1)
    assert os.listdir(home) == [".gitconfig"]


def test_another_program_called_kg_is_left_alone(home):
    theirs = home / install.program(home, "kg").name
    theirs.write_text("#!/bin/sh\n")
    advice = install.link_commands(Path(sys.prefix), home)
    assert theirs.read_text() == "#!/bin/sh\n" and "another program" in advice[0]
    assert shutil.which("knowledge-graph", path=home)


def test_the_value_of_an_option_is_not_taken_for_a_project():
    assert not install.names_a_project(["--host", "codex", "--init"])
    assert install.names_a_project(["--host", "codex", "shop"])
