"""What the user's files were before we came.

Taking our entries out gives nearly every file back exactly. What it cannot tell is whether an
empty file, an empty `"hooks": {}` or a final line break was there first. The record kept at install
answers that, and git's history does on a clone that has no record.
"""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field

from knowledge_graph.core import files
from knowledge_graph.runtime import formats, git, localfiles
from knowledge_graph.runtime.project import Project

_FILE = "install.json"
_VERSION = 1
_COMMITS_SEARCHED = 20


@dataclass
class Record:
    # None where taking our entries out is exact, so that no copy of the file is needed.
    originals: dict[str, bytes | None] = field(default_factory=dict)
    # The user's own folders, which stay even if we leave them empty.
    folders: set[str] = field(default_factory=set)
    # Those named with `--host`, if any were, so that an upgrade adds no others.
    hosts: set[str] = field(default_factory=set)


def load(project: Project) -> Record:
    stored = localfiles.read_json(_path(project))
    formats.refuse_newer(stored, _VERSION, _path(project))
    try:
        originals = {
            path: None if text is None else text.encode("latin-1")
            for path, text in stored["originals"].items()
        }
        return Record(originals, set(stored["folders"]), set(stored.get("hosts", ())))
    except (KeyError, TypeError, AttributeError, ValueError):
        return Record()


def save(project: Project, record: Record) -> None:
    originals = {
        path: None if data is None else data.decode("latin-1")
        for path, data in record.originals.items()
    }
    stored = {
        "originals": originals,
        "folders": sorted(record.folders),
        "hosts": sorted(record.hosts),
    }
    project.make_checkout_folder()
    localfiles.replace(_path(project), files.versioned_json(_VERSION, stored).decode())


def forget(project: Project) -> None:
    if os.path.isfile(_path(project)):
        os.unlink(_path(project))


def committed(project: Project, path: str) -> Iterator[bytes]:
    """The file's versions in git, newest first, back to where it did not exist."""
    commits = git.ask(project.root, "rev-list", f"-{_COMMITS_SEARCHED}", "HEAD", "--", path)
    for commit in commits.split():
        try:
            text = git.run(project.root, "cat-file", "blob", f"{commit}:./{path}")
        except git.GitError:
            return
        yield text.encode("utf-8", "surrogateescape")


def _path(project: Project) -> str:
    return os.path.join(project.checkout_data, _FILE)
