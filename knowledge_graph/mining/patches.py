"""The one pass over commits' messages and diffs, for all who learn from them."""

import json
import os
import sqlite3
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple

from knowledge_graph.core.files import printable
from knowledge_graph.mining import ancestry, gitlog
from knowledge_graph.runtime import git, lookup
from knowledge_graph.runtime.guard import hunks
from knowledge_graph.runtime.project import Project

# Past so many characters, a commit's further files are known by name alone.
MAX_DIFF = 200_000
# So are all files of a commit that changes more. Such sweeps are a third of git's work.
_MAX_FILES = 40
_MAX_BODY = 20_000
# As many as fit on a command line, since each git process starts with nothing unpacked.
_HASHES_AT_ONCE = 600 if os.name == "nt" else 4000
_PATCHES_AT_ONCE = 200
_FILE_START = "\ndiff --git "
# Each line of a diff starts with a sign or a space, so no file can fake this.
_COMMIT_START = "\n\x01"
# Has git name the method around a change, not only the class, and skip what tools write.
_LANGUAGES = os.path.join(os.path.dirname(__file__), "languages.gitattributes")


class FileDiff(NamedTuple):
    path: str
    text: str  # from its first `@@` on; empty for a binary or lock file, or a bare rename


@dataclass
class Patch:
    """A commit as far as it lies in the project. A merge has no files: its branch has them."""

    hash: str
    time: int
    subject: str
    body: str
    is_merge: bool
    files: list[FileDiff] = field(default_factory=list)
    size: int = 0  # of the whole diff, in characters
    lacks_diff: bool = False  # at the edge of a shallow clone, or left out of a partial one

    def hunks(self) -> list[hunks.Hunk]:
        found = []
        for file in self.files:
            for parsed in hunks.from_diff(file.text.split("\n")):
                for hunk in parsed:
                    hunk.path = file.path
                found += parsed
        return found


@dataclass(frozen=True)
class Reader:
    """Keeps what it learns by hash, so that no commit is read twice, whatever is checked out."""

    name: str
    knows: Callable[[str], bool]
    learn: Callable[[list[Patch]], None]
    depth: int = -1  # how many of the newest commits it wants, if not all


def unread(db: sqlite3.Connection, reader: Reader) -> list[str]:
    """Newest first. `db` is the index, with `ancestry.PART`."""
    joined = ancestry.joined_since(db, reader.name, reader.depth)
    return [name for name in joined if not reader.knows(name)]


def feed(project: Project, db: sqlite3.Connection, readers: Sequence[Reader]) -> None:
    """Give each reader the commits that it lacks, newest first. A kill loses one batch."""
    latest = ancestry.latest_number(db)
    lacking = [unread(db, reader) for reader in readers]
    hashes = list(dict.fromkeys(name for names in lacking for name in names))
    wanted = [set(names) for names in lacking]
    patches = read(project, hashes, _sweeps(db, hashes))
    while batch := list(islice(patches, _PATCHES_AT_ONCE)):
        for reader, names in zip(readers, wanted, strict=True):
            if share := [patch for patch in batch if patch.hash in names]:
                reader.learn(share)
    for reader in readers:
        ancestry.note_caught_up(db, reader.name, latest)


def read(
    project: Project, hashes: list[str], sweeps: Mapping[str, list[str]] | None = None
) -> Iterator[Patch]:
    """These commits in this order, with as much of their diffs as the clone holds.

    Git is not asked for those in `sweeps`, which has their paths.
    """
    for start in range(0, len(hashes), _HASHES_AT_ONCE):
        waiting = deque(messages(project.root, hashes[start : start + _HASHES_AT_ONCE]))
        # Git shows the edge of a shallow clone as adding every file.
        cut_off = set(gitlog.boundary(project))
        for patch in waiting:
            if sweeps and patch.hash in sweeps and patch.lacks_diff and patch.hash not in cut_off:
                patch.files = [FileDiff(path, "") for path in sweeps[patch.hash]]
                patch.size, patch.lacks_diff = MAX_DIFF, False
        wanted = [p.hash for p in waiting if p.lacks_diff and p.hash not in cut_off]
        with suppress(git.GitError):
            for name, files, size in _diffs(project.root, wanted) if wanted else ():
                while waiting[0].hash != name:
                    yield waiting.popleft()
                yield replace(waiting.popleft(), files=files, size=size, lacks_diff=False)
        yield from waiting


def messages(folder: str, hashes: list[str]) -> list[Patch]:
    """These commits without their diffs, less any that git no longer has."""
    options = ("--ignore-missing", "-z", "--format=%H%n%ct%n%P%n%s%n%b")
    found = []
    for record in gitlog.log(folder, hashes, *options).split("\0")[:-1] if hashes else ():
        name, time, parents, subject, body = record.split("\n", 4)
        is_merge = " " in parents
        message = (subject, body[:_MAX_BODY])
        found.append(Patch(name, int(time or 0), *message, is_merge, lacks_diff=not is_merge))
    return found


def _sweeps(db: sqlite3.Connection, hashes: list[str]) -> dict[str, list[str]]:
    """Those that the history knows to be of many files. It holds no commit of a merged branch."""
    found: dict[str, list[str]] = {}
    if lookup.has_table(db, "commits"):
        rows = db.execute(
            "SELECT hash, path FROM history WHERE commit_id IN (SELECT id FROM commits"
            " WHERE size > ? AND hash IN (SELECT value FROM json_each(?)))",
            (_MAX_FILES, json.dumps(hashes)),
        )
        for name, path in rows:
            found.setdefault(name, []).append(path)
    return found


def _diffs(folder: str, hashes: list[str]) -> Iterator[tuple[str, list[FileDiff], int]]:
    """Each commit's files and size, up to the first whose contents a partial clone lacks."""
    command = hunks.git_arguments("log", "--no-walk=unsorted", "--format=%n%x01%H", "-M")
    arguments = ("-c", f"core.attributesFile={_LANGUAGES}", *command, *hashes, "--")
    current, size = "", 0
    files: list[FileDiff] = []
    for record in git.stream(folder, *arguments, separator=_FILE_START.encode()):
        diff, *started = record.split(_COMMIT_START)
        if current and diff:
            header, mark, rest = printable(diff).partition("\n@@ ")
            text = mark[1:] + rest.rstrip("\n")
            size += len(text)
            files.append(FileDiff(_path_in(header), text if size <= MAX_DIFF else ""))
        for name in started:
            if current:
                yield current, files, size
            current, files, size = name.strip(), [], 0
    if current:
        yield current, files, size


def _path_in(header: str) -> str:
    """Unless a file was renamed, the first line is its name twice: `a/NAME b/NAME`."""
    names, _, rest = header.partition("\n")
    if renamed := rest.partition("\nrename to ")[2]:
        return printable(hunks.unquoted(renamed.partition("\n")[0]))
    return printable(hunks.unquoted(names[len(names) // 2 + 1 :])[2:])
