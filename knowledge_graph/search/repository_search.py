"""What the repository has written down, in the one search: commits, docs, changelogs and comments.

It is ranked apart from rules and notes, which it outnumbers a thousand times, and only when someone
asks: no hook opens these stores.
"""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

from knowledge_graph.core import index, tree
from knowledge_graph.mining import ancestry, gitlog, patches
from knowledge_graph.runtime import lookup
from knowledge_graph.runtime.project import ROOT_MODULE, Project
from knowledge_graph.runtime.search import retrieval
from knowledge_graph.runtime.search.retrieval import Hit
from knowledge_graph.search import (
    backlog,
    confidence,
    memory_source,
    patch_source,
    precedents,
    reasons,
    repository_text,
    text_source,
)

KINDS = (patch_source.KIND, *repository_text.KINDS, memory_source.KIND)

_COMPARED = 32
_MAX_COMPARED = 1500
_LONG_HISTORY = 500  # commits
_TELLING_TITLE = 4  # words; different commits share a shorter one


@dataclass
class Repository:
    project: Project
    db: sqlite3.Connection  # the project's index
    stores: list[sqlite3.Connection] = field(default_factory=list)
    left: list[str] = field(default_factory=list)  # what is not yet indexed
    has_commits: bool = False
    is_shallow: bool = False
    kinds: Sequence[str] = ()
    paths: Sequence[str] = ()

    def hits(self, question: str, limit: int) -> list[Hit]:
        """A commit's hit has its message for `text`, and its paths as `changed` in `data`."""
        hits = self._matching(reasons.subject_of(question), limit) if self.stores else []
        for hit in hits:
            hit.priors |= reasons.priors(hit, question)
        if self.has_commits and not reasons.asks_why(question):
            hits = [*self._applying(precedents.hits(self.db, question)), *hits]
        hits = _varied(hits)
        confidence.note_leads(hits)
        best = hits[:limit]
        self._add_files(best)
        return best

    def notices(self, is_answered: bool) -> list[str]:
        """What could not be searched."""
        found = [backlog.notice(self.project, self.left)] if self.left else []
        if self.is_shallow and not is_answered:
            found.append("This clone is shallow, so older commits were not searched.")
        return found

    def _matching(self, subject: str, enough: int) -> list[Hit]:
        """Looks further down for as long as too few of the best apply."""
        labels = [[f"kind:{kind}" for kind in self.kinds]]
        wanted, weights = max(enough, _COMPARED), reasons.weights(subject)
        while True:
            found = retrieval.find(self.stores, subject, wanted, labels, weights=weights)
            kept = self._applying(found)
            if len(kept) >= enough or len(found) < wanted or wanted >= _MAX_COMPARED:
                return kept
            wanted *= 4

    def _applying(self, found: list[Hit]) -> list[Hit]:
        """Less commits of other branches, files searched as nodes or notes, and other paths."""
        names = [hit.key for hit in found if hit.kind == patch_source.KIND]
        listed = lookup.has_part(self.db, ancestry.PART.name)
        ours = [name for name in names if listed and ancestry.holds(self.db, name)]
        messages = {patch.hash: patch for patch in patches.messages(self.project.root, ours)}
        kept = []
        for hit in found:
            if hit.key in messages:
                hit.title, body = patch_source.wording(messages[hit.key])
                hit.text = f"{hit.title}\n{body}"
                hit.data["lateness"] = self._lateness(hit.key)
                kept.append(hit)
            elif hit.kind != patch_source.KIND:
                hit.path = hit.key.rpartition(":")[0]
                kept += [] if self._is_entry(hit.path) else [hit]
        if not self.paths:
            return kept
        self._add_files(kept)
        return [hit for hit in kept if self._is_within(hit.data.get("changed", [hit.path]))]

    def _add_files(self, hits: list[Hit]) -> None:
        commits = {
            h.key: h for h in hits if h.kind == patch_source.KIND and "changed" not in h.data
        }
        if not commits:
            return
        excluded = tree.excluder(self.project)
        for commit in gitlog.read(self.project.root, list(commits)):
            paths = [change.path for change in commit.changes if not excluded(change.path)]
            commits[commit.hash].data["changed"] = paths

    def _lateness(self, commit: str) -> float:
        """From -0.5 for the first commit to 0.5 for the last. In a short history, none is old."""
        number, first, last = self.db.execute(
            "SELECT number, (SELECT min(number) FROM ancestors),"
            " (SELECT max(number) FROM ancestors) FROM ancestors WHERE hash = ?",
            (commit,),
        ).fetchone()
        return float((number - (first + last) / 2) / max(last - first, _LONG_HISTORY))

    def _is_entry(self, path: str) -> bool:
        query = "SELECT 1 FROM nodes WHERE path = ?1 UNION ALL SELECT 1 FROM notes WHERE path = ?1"
        return bool(self.db.execute(query, (path,)).fetchone())

    def _is_within(self, paths: list[str]) -> bool:
        folders = tuple(f"{each}/" for each in self.paths)
        return ROOT_MODULE in self.paths or any(f"{path}/".startswith(folders) for path in paths)


@contextmanager
def opened(
    project: Project,
    db: sqlite3.Connection,
    kinds: Sequence[str],
    paths: Sequence[str],
    has_history: bool,
) -> Iterator[Repository]:
    """The stores that hold `kinds`, brought up to date if that is quick."""
    found = Repository(project, db, kinds=() if set(kinds) >= set(KINDS) else kinds, paths=paths)
    if not has_history:
        found.left.append("the git history")
    with ExitStack() as stack:
        if patch_source.KIND in kinds and gitlog.head(project):
            found.stores.append(commits := stack.enter_context(patch_source.opened(project)))
            found.has_commits = has_history
            if has_history:
                found.left.append(backlog.commits_left(project, db, commits))
            found.is_shallow = bool(gitlog.boundary(project))
        if any(kind in kinds for kind in repository_text.KINDS):
            found.stores.append(texts := stack.enter_context(text_source.opened(project)))
            found.left.append(backlog.files_left(project, texts))
        if memory_source.KIND in kinds:
            found.stores += filter(None, [stack.enter_context(memory_source.opened(project))])
        found.left = list(filter(None, found.left))
        yield found


def _varied(hits: list[Hit]) -> list[Hit]:
    """Best first. A merge and its commit say the same, as do the copies of a paragraph."""
    by_text: dict[str, Hit] = {}
    for hit in sorted(hits, key=lambda hit: -hit.score):
        is_titled = hit.kind == patch_source.KIND and len(hit.title.split()) >= _TELLING_TITLE
        key = hit.title if is_titled else " ".join(hit.text.split())
        kept = by_text.setdefault(key, hit)
        if hit.data.get("words") and not kept.data.get("words"):  # Only this one explains.
            hit.priors["twin"] = kept.score / hit.score
            by_text[key] = hit
    return list(by_text.values())


def _read_texts(project: Project, db: sqlite3.Connection) -> None:
    with text_source.opened(project) as texts:
        text_source.note_changes(project, texts)
        text_source.read_changes(project, texts)


def _read_commits(project: Project, db: sqlite3.Connection) -> None:
    with patch_source.opened(project) as commits:
        patches.feed(project, db, [patch_source.reader(project, commits)])


def _always(project: Project, db: sqlite3.Connection) -> str:
    """These stores lie outside the index, and each knows for itself what it lacks."""
    return str(time.time_ns())


TEXTS = index.Part("texts", "", _always, _read_texts)
COMMITS = index.Part("commit documents", "", _always, _read_commits, (patch_source.PRUNING,))
