"""Several users or machines in one test: a home each, and a clone of one project."""

import os
import subprocess
from pathlib import Path

from knowledge_graph.core import user
from knowledge_graph.runtime.knowledge import notes
from tests.conftest import GIT_CONFIG
from tests.sandbox import Sandbox


class Machine(Sandbox):
    """Every `kg` that it runs has its own home."""

    def __init__(self, folder, clone_of=None):
        self.home = Path(folder) / "home"
        self.home.mkdir(parents=True)
        (self.home / ".gitconfig").write_text(GIT_CONFIG)
        if clone_of:
            clone_of.clone(Path(folder) / "project")
        super().__init__(Path(folder) / "project", git=not clone_of)

    def enter(self):
        """The `home` fixture puts these variables back."""
        os.environ["HOME"] = os.environ["USERPROFILE"] = str(self.home)
        return self

    def run(self, *args, **options):
        return Sandbox.run(self.enter(), *args, **options)

    def spawn(self, *args, **options):
        return Sandbox.spawn(self.enter(), *args, **options)

    def configure(self, text):
        self.enter()
        user.config_file().parent.mkdir(parents=True, exist_ok=True)
        user.config_file().write_text(text)

    @property
    def folder(self):
        self.enter()
        return Path(notes.personal_folder())

    def jot(self, name, text):
        """Save a personal note by hand."""
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())

    def notes(self):
        found = (path for path in self.folder.rglob("*") if path.is_file())
        return {path.relative_to(self.folder).as_posix(): path.read_bytes() for path in found}

    def found(self, question):
        return " ".join(hit["excerpt"] for hit in self.json("query", question)["hits"])


def bare(folder):
    subprocess.run(["git", "init", "-q", "--bare", "-b", "main", folder], check=True)
    return Sandbox(folder, git=False)
