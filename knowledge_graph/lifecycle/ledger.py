"""One change to what a project knows, from taking the lock to bringing the index up to date."""

import getpass
import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cached_property

from knowledge_graph.catalog import note_catalog, overview, rule_index
from knowledge_graph.core import index, locks
from knowledge_graph.core.errors import UserError
from knowledge_graph.entries import (
    candidates,
    checks,
    local_files,
    past,
    placement,
    scopes,
    similar,
    withdrawals,
)
from knowledge_graph.entries.candidates import Candidate
from knowledge_graph.entries.draft import Draft
from knowledge_graph.entries.model import Entry
from knowledge_graph.freshness import anchoring, codebase
from knowledge_graph.guard import proof
from knowledge_graph.lifecycle import receipts
from knowledge_graph.mining import history
from knowledge_graph.notes import writing
from knowledge_graph.packs import layout
from knowledge_graph.runtime import git
from knowledge_graph.runtime.knowledge import node_files, rules
from knowledge_graph.runtime.project import ROOT_MODULE, Project, lineage


class Ledger:
    """What is admitted, waiting and withdrawn, and the decisions about to be saved."""

    def __init__(self, project: Project, db: sqlite3.Connection, stack: ExitStack) -> None:
        self.project = project
        self._stack = stack
        self.db = db
        self.draft = Draft(project)
        self._decided: list[tuple[str, Entry, str]] = []
        self._settled: list[str] = []
        self._proposed: list[Candidate] = []

    @cached_property
    def withdrawn(self) -> dict[str, Entry]:
        return withdrawals.load_all(self.project)

    @cached_property
    def notes(self) -> note_catalog.Catalog:
        return self._stack.enter_context(note_catalog.opened(self.project))

    @cached_property
    def code(self) -> codebase.Codebase:
        return self._stack.enter_context(codebase.opened(self.project))

    @cached_property
    def ever_decided(self) -> set[str]:
        with index.current(self.project, history.PART) as db:
            return past.ever_decided(self.project, db)

    @cached_property
    def person(self) -> str:
        return checks.one_line(git.ask(self.project.root, "config", "user.name") or _account())

    def stored(self, entry_id: str) -> list[Entry]:
        """Every copy of an entry in the project's files."""
        return rule_index.select(self.db, "id = ?", entry_id)

    def shareable(self, entry_id: str) -> list[Entry]:
        """Less the copies in one person's own guide, which teammates will never get."""
        return [each for each in self.stored(entry_id) if not node_files.is_personal(each.path)]

    def local(self, entry_id: str) -> Entry | None:
        return next((each for each in self.stored(entry_id) if each.is_local), None)

    def waiting(self) -> list[Candidate]:
        """The candidates as they will be after `save`."""
        kept = [e for e in candidates.load_all(self.project) if e.entry.id not in self._settled]
        return list({each.entry.id: each for each in (*kept, *self._proposed)}.values())

    def around(self, module: str) -> list[Entry]:
        """The admitted entries that apply in `module`, or somewhere below it."""
        above = lineage(module)
        below = "" if len(above) == 1 else f"{module}/"
        where = f"module IN ({', '.join('?' * len(above))}) OR substr(module, 1, ?) = ?"
        found = rule_index.select(self.db, where, *above, len(below), below)
        return [entry for entry in found if entry.status == "admitted"]

    def objection(self, entry: Entry) -> str:
        """Why `entry` must not be proposed: someone has already decided against it."""
        alike = (
            old
            for old in self.withdrawn.values()
            if (old.module, old.kind) == (entry.module, entry.kind)
            and similar.relation(entry, old) == "duplicate"
        )
        # Mined rules share most of their words, and are told apart by their ids alone.
        reworded = None if entry.origin == "history" else next(alike, None)
        if old := self.withdrawn.get(entry.id, reworded):
            return withdrawn_message(old)
        if entry.id in self.ever_decided and not self.stored(entry.id):
            return f"{entry.id} was deleted from its node, so it is not proposed again."
        return ""

    def propose(self, candidate: Candidate) -> None:
        if candidate.entry.kind == "note":
            writing.of_candidate(candidate)  # Refuses what could not be admitted.
        else:
            candidate = self._checked(candidate)
            proof.check(self.project, candidate.entry, candidate.scope)
        self._proposed.append(candidate)

    def admit(self, candidate: Candidate, by: str = "", local: bool = False) -> Entry:
        """Put a rule in force: for the team, or if `local` for this person alone."""
        candidate, by = self._checked(candidate), by or self.person
        old = self.revisable(candidate.replaces) if candidate.replaces else None
        before = old.meta if old else {}
        # An empty value takes a key off.
        meta = {k: v for k, v in {**before, **candidate.entry.meta, "by": by}.items() if v}
        entry = replace(candidate.entry, status="admitted", meta=meta)
        if old and "pattern" in before:
            entry = replace(entry, section=old.section)
        proof.check(self.project, entry, candidate.scope)
        entry = anchoring.admitted(self.code, entry, candidate.scope, old)
        if old:
            entry = replace(
                entry,
                id=old.id,
                module=old.module,
                path=old.path,
                evidence=entry.evidence or old.evidence,
            )
        if local:
            return self._keep_local(entry, self._scope_of(old) if old else candidate.scope)
        if old and old.is_local:
            self._settled.append(candidate.entry.id)
            return self.share(entry)
        if old:
            self.draft.replace(entry)
        elif existing := self.shareable(entry.id):
            entry = existing[0]
        else:
            entry = replace(entry, path=self.draft.add(entry, candidate.scope))
        self._decided.append(("revised" if candidate.replaces else "admitted", entry, by))
        self._settled.append(candidate.entry.id)
        return entry

    def share(self, rule: Entry) -> Entry:
        """Move a local rule into its node. The user's own words stay behind."""
        meta = {key: value for key, value in rule.meta.items() if key not in local_files.KEYS}
        shared, scope = replace(rule, meta=meta, path=""), self._scope_of(rule)
        shared = self._checked(Candidate(shared, modules=scope)).entry
        # A teammate may have shared the same words meanwhile.
        if twin := next((each for each in self.stored(rule.id) if not each.is_local), None):
            shared = replace(shared, path=twin.path, meta={**twin.meta, **meta})
            if twin.origin != "prose":
                self.draft.replace(shared)
        else:
            shared = replace(shared, path=self.draft.add(shared, scope))
        self.draft.remove(rule)
        self.record("admitted", shared)
        return shared

    def withdraw(self, entry: Entry, reason: str) -> Entry:
        if entry.is_local:  # Nobody else had it, so nobody is told.
            self.draft.remove(entry)
            self.record("withdrawn", entry)
            return replace(entry, status="withdrawn", meta={"reason": reason, "by": self.person})
        path, text = withdrawals.record(entry, reason, self.person)
        self.draft.write(path, text)
        self.take_out(entry.id)
        self._decided.append(("withdrawn", entry, self.person))
        self._settled.append(entry.id)
        return replace(entry, status="withdrawn", meta={"reason": reason, "by": self.person})

    def take_out(self, entry_id: str) -> None:
        """Remove an entry's bullets. The user's own prose is never edited."""
        for copy in self.stored(entry_id):
            if copy.origin != "prose":
                self.draft.remove(copy)

    def record(self, action: str, entry: Entry) -> None:
        """Log a decision whose change is in the draft already."""
        self._decided.append((action, entry, self.person))

    def drop(self, entry_id: str) -> None:
        """Forget a candidate, without ruling it out."""
        self._settled.append(entry_id)

    def refuse_withdrawn(self, entry_id: str) -> None:
        if entry_id in self.withdrawn:
            raise UserError(withdrawn_message(self.withdrawn[entry_id]))

    def revisable(self, entry_id: str, verb: str = "replace") -> Entry:
        old = next((each for each in self.stored(entry_id) if each.status == "admitted"), None)
        if not old:
            raise UserError(f"There is no admitted rule {entry_id} to {verb}. Nothing was saved.")
        layout.refuse_change(entry_id, old.path)
        if old.origin == "prose":
            raise UserError(f"{entry_id} is your own text: edit it at {old.path}:{old.line}.")
        return old

    def save(self) -> None:
        changed = [change.path for change in self.draft.changes()]
        settled = candidates.paths_of(self.project, self._settled)
        proposed = [candidates.path_of(self.project, each.entry.id) for each in self._proposed]
        decided = [entry for _, entry, _ in self._decided]
        with receipts.noting(self.project, [*changed, *settled, *proposed], decided):
            self.draft.save(removing=settled)
            for action, entry, by in self._decided:
                past.log(self.project, action, [entry], by)
            for candidate in self._proposed:
                candidates.save(self.project, candidate)
        # Hooks only read the index, and should have the change at their next call.
        with index.current(self.project, overview.PART):
            pass
        if any(map(rules.is_local, changed)):
            self._reindex_worktrees()
        if self.draft.staged:
            with note_catalog.opened(self.project):
                pass

    def reindex(self) -> None:
        """Take in files that were written past `save`, as an import's are."""
        with index.current(self.project, overview.PART), note_catalog.opened(self.project):
            pass
        self._reindex_worktrees()

    def _reindex_worktrees(self) -> None:
        """Each has an index of its own, and a local rule holds in all of them."""
        for other in map(Project, git.worktrees(self.project)):
            has_index = os.path.isdir(other.root) and os.path.isfile(other.index_path)
            if has_index and other.data == self.project.data and other.root != self.project.root:
                with index.current(other, overview.PART):
                    pass

    def _keep_local(self, rule: Entry, scope: tuple[str, ...]) -> Entry:
        meta = {**rule.meta, local_files.LOCAL: "yes"}
        if rule.module != ROOT_MODULE:
            meta[local_files.MODULE] = rule.module
        rule = replace(rule, meta=meta)
        rule = replace(rule, path=self.draft.add_local(rule, scope))
        self.record("kept locally", rule)
        self._settled.append(rule.id)
        return rule

    def _scope_of(self, rule: Entry) -> tuple[str, ...]:
        text = rules.text_now(self.project, rule.path)
        return tuple(scopes.modules_of(rule.path, text)) or (rule.module,)

    def _checked(self, candidate: Candidate) -> Candidate:
        """Also on admission, as a candidate's file may have come with a clone."""
        entry = replace(candidate.entry, text=checks.one_line(candidate.entry.text))
        checks.check_id(entry.id)
        checks.check(entry)
        for module in candidate.scope:
            placement.check(self.project, module)
        evidence = checks.commits(self.project, entry.evidence)
        return replace(candidate, entry=replace(entry, evidence=evidence))


@contextmanager
def opened(project: Project) -> Iterator[Ledger]:
    """A ledger that no other process is changing. Nothing is written until its `save`."""
    with (
        locks.of_project(project, "ledger"),
        index.current(project, rule_index.PART) as db,
        ExitStack() as stack,
    ):
        yield Ledger(project, db, stack)


def withdrawn_message(old: Entry) -> str:
    by = f" by {old.meta['by']}" if old.meta["by"] else ""
    reason = old.meta["reason"].rstrip(".")
    return f"{old.id} was withdrawn{by}: {reason}. To allow it again, delete {old.path}."


def _account() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "unknown"
