import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.conftest import unavailable

RELEASE = "cd7b31f"


@pytest.fixture(scope="session")
def released_source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    archive = ["git", "archive", f"--output={folder / 'source.zip'}", RELEASE]
    if subprocess.call(archive, cwd=Path(__file__).parents[2]):
        unavailable(f"this checkout lacks the commit {RELEASE}")
    with zipfile.ZipFile(folder / "source.zip") as source:
        source.extractall(folder)
    return folder


@pytest.fixture
def released_kg(released_source):
    """Runs a command of the last release in a project, and returns what it printed."""

    def run(project, *args, stdin=""):
        command = [sys.executable, "-m", "knowledge_graph", "--project", project.root, *args]
        options = {"cwd": released_source, "input": stdin, "encoding": "utf-8"}
        return subprocess.check_output(command, **options)

    return run
