"""The graph as it was at a date or a commit."""

import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from knowledge_graph.core import dates, files, index, tree
from knowledge_graph.core.errors import UserError
from knowledge_graph.graph import loading, sources, stated
from knowledge_graph.graph.model import Link, moment_of
from knowledge_graph.graph.network import Graph
from knowledge_graph.mining import cochange, gitlog, history
from knowledge_graph.mining.import_syntax import language_of
from knowledge_graph.runtime import git, settings
from knowledge_graph.runtime.project import Project, below

_READ_ENDINGS = (".md", ".markdown", "go.mod", ".adr-dir")


def as_of(project: Project, typed: str) -> Graph:
    """A day counts whole. What was read before an edit is local and undated, so it is left out."""
    seconds, commit = _parsed(project, typed)
    is_date, moment = not commit, moment_of(seconds)
    today = loading.current(project)
    if is_date and seconds >= time.time():
        with index.current(project, *loading.PARTS) as db:
            mined = [link for link in today.links if link.origin in ("history", "events")]
            graph = loading.build(project, db, tree.files(project), mined, today.stated, moment)
        return replace(graph, notices=today.notices)
    commit = commit or _last_commit(project, seconds)
    with tempfile.TemporaryDirectory(prefix="kg-as-of-") as folder:
        then = Project(folder)
        paths = _unpack(project, commit, then) if commit else []
        committed, problems = stated.read(then)
        # Today's files know of an end that came to be recorded later; a commit is taken as it was.
        dated = [link for link in today.stated if link.valid_from]
        dated = [link for link in dated if is_date or link.valid_from < moment]
        said = {e.id: e for e in ([*committed, *dated] if is_date else [*dated, *committed])}
        mined = _co_changes(project, commit) if commit else []
        spare = today.items.values() if is_date else ()
        with index.current(then, *sources.WRITTEN_PARTS) as db:
            graph = loading.build(then, db, paths, mined, list(said.values()), moment, spare)
    known = f"commit {commit[:7]}" if commit else "before the first commit"
    graph.notices += [f"As of {moment}, {known}.", *problems]
    return graph


def _parsed(project: Project, typed: str) -> tuple[float, str]:
    """The time that `typed` means, and its commit if it names one."""
    options = ("--verify", "--quiet", "--end-of-options")
    revision = f"{typed}^{{commit}}"
    if commit := typed.isprintable() and git.ask(project.root, "rev-parse", *options, revision):
        return int(git.run(project.root, "log", "-1", "--format=%ct", commit, "--")), commit
    try:
        return dates.period(None, typed)[1], ""
    except ValueError as error:
        raise UserError(f"{typed[:80]!r} is neither a commit nor {dates.FORMS}.") from error


def _last_commit(project: Project, seconds: float) -> str:
    before = f"--min-age={max(0, int(seconds))}"
    return git.ask(project.root, "rev-list", "-1", "--first-parent", before, "HEAD", "--")


def _unpack(project: Project, commit: str, into: Project) -> list[str]:
    """Write out those of a commit's files that links are read from, and list all that it has."""
    excluded = tree.excluder(project)
    paths = [path for path in _files(project, commit) if not excluded(path)]
    wanted = [
        path
        for path in paths
        if path.lower().endswith(_READ_ENDINGS)
        or path.startswith(".knowledge/")
        or language_of(path)
        if path != settings.CONFIG_FILE and below(into.root, into.path(path)) == path
    ]
    for path, data in gitlog.contents(project.root, commit, wanted, files.MAX_TEXT_BYTES):
        with suppress(OSError):  # This system may not allow the name.
            target = Path(into.path(path))
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(data)
    return paths


def _files(project: Project, commit: str) -> Iterator[str]:
    for record in git.stream(project.root, "ls-tree", "-r", "-z", commit, separator=b"\0"):
        if record.startswith("100"):  # Neither a link nor a submodule.
            yield record.partition("\t")[2]


def _co_changes(project: Project, commit: str) -> list[Link]:
    """Mined from a copy of the history, stepped back to where `commit` leaves this branch."""
    with index.current(project, cochange.PART) as db, closing(sqlite3.connect("")) as copy:
        db.backup(copy)
        ids = dict(copy.execute("SELECT hash, id FROM commits").fetchall())
        line = gitlog.first_parents(project.root, commit)
        history.rewind(copy, next((ids[name] for name in line if name in ids), 0))
        return list(sources.co_changes(copy, with_bursts=False))
