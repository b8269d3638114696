"""The working tree as anchors see it. Each question is put to git or the disk once."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property

from knowledge_graph.catalog import rule_index
from knowledge_graph.core import files, index, tree
from knowledge_graph.core.errors import UserError
from knowledge_graph.freshness import outline
from knowledge_graph.freshness.canonical import DIGEST_LENGTH
from knowledge_graph.freshness.outline import WHOLE_FILE, Definition, Outline
from knowledge_graph.mining import history
from knowledge_graph.runtime import filekinds, git, localfiles
from knowledge_graph.runtime.guard import patterns
from knowledge_graph.runtime.project import ROOT_MODULE, Project, lineage

MAX_PARSED_BYTES = 1_000_000

# Filled as files are asked about, so there is nothing to bring up to date.
PART = index.Part(
    "outlines",
    "CREATE TABLE outlines (path TEXT PRIMARY KEY, content TEXT NOT NULL, outline TEXT NOT NULL);",
    lambda *_: "",
    lambda *_: None,
)


class Codebase:
    """`db` needs PART, the entries and the history."""

    def __init__(self, project: Project, db: sqlite3.Connection) -> None:
        self.project = project
        self.db = db
        self._outlines: dict[str, Outline] = {}

    @cached_property
    def all_files(self) -> list[str]:
        return [path for path in tree.files(self.project) if files.printable(path) == path]

    @cached_property
    def files(self) -> list[str]:
        """The project's own, less the nodes."""
        return [path for path in self.all_files if not patterns.is_knowledge(path)]

    @cached_property
    def _folders(self) -> set[str]:
        holders = {path.rpartition("/")[0] for path in self.files}
        return {folder for holder in holders for folder in lineage(holder or ROOT_MODULE)}

    @cached_property
    def uncommitted(self) -> list[str]:
        """The files that are new or changed since the last commit."""
        changed = self._listed("diff", "--name-only", "--no-renames", "--relative", "-z", "HEAD")
        return self._own([*changed, *self._listed("ls-files", "-zo", "--exclude-standard")])

    @cached_property
    def staged_renames(self) -> dict[str, str]:
        options = ("--name-status", "-M", "--diff-filter=R", "--relative", "-z", "HEAD")
        fields = self._listed("diff", *options)
        return dict(zip(fields[1::3], fields[2::3], strict=True))

    def outline(self, path: str) -> Outline:
        """Empty if the project has no such file."""
        if path not in self._outlines:
            real = self.project.relative(path)
            self._outlines[path] = {}
            if real and os.path.isfile(self.project.path(real)):
                self._outlines[path] = self._cached(path, localfiles.read(self.project.path(real)))
        return self._outlines[path]

    def committed_outline(self, commit: str, path: str) -> Outline:
        text = git.ask(self.project.root, *git.OFFLINE, "cat-file", "blob", f"{commit}:./{path}")
        data = text.encode("utf-8", "surrogateescape")
        return self._cached(f"{commit}:{path}", data) if data else {}

    def renamed(self, path: str) -> str:
        """The name that git knows a file by now."""
        committed = history.current_name(self.db, path)
        return self.staged_renames.get(committed, committed)

    def has_code(self, folder: str) -> bool:
        """Whether there is anything but nodes in or below `folder`."""
        query = "SELECT path FROM history_files WHERE module = ? AND present LIMIT 4"
        known = (row[0] for row in self.db.execute(query, (folder,)))  # Listing files is slower.
        own = (path for path in known if not patterns.is_knowledge(path))
        return any(os.path.isfile(self.project.path(p)) for p in own) or folder in self._folders

    def holding(self, phrases: Iterable[str], module: str = ROOT_MODULE) -> list[str]:
        """The files in and below `module` that have any of `phrases`, as whole words."""
        source = "--untracked" if self.project.git_root else "--no-index"
        options = (
            source,
            "-lzwFI",
            *(f"-e{each}" for each in phrases),
            "--",
            f":(literal){module}",
        )
        return self._own(self._listed("grep", *options))

    def is_left_out(self, path: str) -> bool:
        """Whether a sparse checkout is why `path` is missing."""
        listed = self._listed("ls-files", "-tz", "--", f":(literal){path}")
        return any(record.startswith("S ") for record in listed)

    def is_committed(self, path: str) -> bool:
        query = "SELECT 1 FROM history_files WHERE path = ? AND present"
        return bool(self.db.execute(query, (path,)).fetchone())

    def has_commit(self, name: str) -> bool:
        """One that only lingers after a squash does not count: no other clone will get it."""
        known = "SELECT 1 FROM commits WHERE hash BETWEEN ?1 AND ?1 || 'g'"
        root = self.project.root
        return bool(
            self.db.execute(known, (name,)).fetchone()
            or git.ask(root, "merge-base", "HEAD", name).startswith(name)
            or git.ask(root, "for-each-ref", "--count=1", f"--contains={name}")
        )

    def _listed(self, *args: str) -> list[str]:
        return git.ask(self.project.root, *args).split("\0")[:-1]

    def _own(self, paths: list[str]) -> list[str]:
        return sorted(set(paths).intersection(self.files)) if paths else []

    def _cached(self, path: str, data: bytes) -> Outline:
        content = hashlib.sha256(data).hexdigest()
        query = "SELECT outline FROM outlines WHERE path = ? AND content = ?"
        if row := self.db.execute(query, (path, content)).fetchone():
            return {name: Definition(*each) for name, each in json.loads(row[0]).items()}
        found = _outline(data, path)
        self.db.execute(
            "REPLACE INTO outlines VALUES (?, ?, ?)", (path, content, json.dumps(found))
        )
        return found


@contextmanager
def opened(project: Project) -> Iterator[Codebase]:
    with index.current(project, rule_index.PART, history.PART, PART) as db:
        yield Codebase(project, db)


def _outline(data: bytes, path: str) -> Outline:
    """A file that is huge or not text has no definitions, and is compared byte for byte."""
    if len(data) <= MAX_PARSED_BYTES and not filekinds.is_binary(path):
        try:
            return outline.of_text(files.decode(data, path).readable, path)
        except UserError:
            pass
    content = hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()
    return {WHOLE_FILE: Definition(content[:DIGEST_LENGTH], [])}
