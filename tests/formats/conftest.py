"""The files in v1/ are as release 1 wrote them. Never edit one: a new version gets a new folder."""

import shutil
import time
from pathlib import Path

import pytest

from knowledge_graph.core import user
from knowledge_graph.runtime import userdata

V1 = Path(__file__).with_name("v1")
WRITTEN_AT = 1_750_000_000
CODE = {
    "auth/tokens.py": "def verify(a, b):\n    return compare(a, b)\n",
    "api/app.py": "PORT = 80\n",
}


def thaw(frozen, place):
    """Copy a file or folder to where the product keeps it. @DATA@ is the user's data folder."""
    if frozen.is_dir():
        for child in frozen.iterdir():
            thaw(child, place / child.name)
        return
    place.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(frozen, place)
    if b"@DATA@" in (data := place.read_bytes()):
        place.write_bytes(data.replace(b"@DATA@", user.data_folder().as_posix().encode()))


@pytest.fixture
def old(project, monkeypatch):
    """A project and a home with a file of every format, a minute after they were written."""
    monkeypatch.setattr(time, "time", lambda: WRITTEN_AT + 60)
    project.frozen, project.thaw = V1, thaw
    project.places = {
        "node.md": project.root / "auth/CLAUDE.md",
        "knowledge": project.root / ".knowledge",
        "local": Path(project.project.make_data_folder()),
        "user": user.data_folder(),
        "user-project": Path(userdata.project_folder(project.project)),
        "user-config.yaml": user.config_file(),
    }
    for name, place in project.places.items():
        thaw(V1 / name, place)
    project.commit("Start", CODE)
    return project
