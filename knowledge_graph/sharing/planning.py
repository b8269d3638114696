"""What an import would do with each thing it brings, and the files that would be written."""

import json
import os
import posixpath
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, get_args

from knowledge_graph.catalog.shelf import Shelf
from knowledge_graph.core import changes
from knowledge_graph.core.errors import UserError
from knowledge_graph.documents import frontmatter
from knowledge_graph.entries import (
    candidates,
    check_fields,
    local_files,
    nodes,
    placement,
    withdrawals,
)
from knowledge_graph.entries.candidates import Candidate
from knowledge_graph.entries.editor import NodeFull
from knowledge_graph.graph import stated
from knowledge_graph.guard import proof
from knowledge_graph.lifecycle.ledger import Ledger
from knowledge_graph.notes import parser
from knowledge_graph.runtime.knowledge import notes, rules
from knowledge_graph.sharing import gathering
from knowledge_graph.sharing.bundle import Bundle
from knowledge_graph.sharing.portable import NoteFile, Rule, Stated, Waiting, Withdrawal

# hold: a rule with no place here, kept as a candidate. differs: the local one stays.
Action = Literal["add", "replace", "hold", "same", "differs", "withdrawn"]
ACTIONS = get_args(Action)

# In the folder of notes, a host would still load a file of such a name as instructions.
_LOADED_BY_HOSTS = frozenset(name.lower() for name in (*rules.NODE_NAMES, "CLAUDE.local.md"))


class Step(NamedTuple):
    action: Action
    kind: str
    id: str
    text: str
    path: str = ""
    remark: str = ""


@dataclass
class Plan:
    steps: list[Step] = field(default_factory=list)
    contents: dict[str, bytes | None] = field(default_factory=dict)


def plan(book: Ledger, found: Bundle, overwrite: bool) -> Plan:
    """What cannot be taken is added to `found.refused`."""
    planner = _Planner(book, overwrite)
    # As in the index: of a note and its copy, the shorter name keeps the id.
    ordered = sorted(found.notes, key=lambda note: (len(note.name), note.name))
    for items, take in (
        (found.withdrawals, planner.withdrawal),
        (found.rules, planner.rule),
        (ordered, planner.note),
        (found.candidates, planner.candidate),
        (found.links, planner.link),
    ):
        for item in items:
            with found.trying(item.name[:200]):
                planner.plan.steps.append(take(item))  # type: ignore[arg-type]
    for change in book.draft.changes():
        changes.check_writable(book.project, change)
        planner.plan.contents[book.project.path(change.path)] = change.after
    return planner.plan


class _Planner:
    def __init__(self, book: Ledger, overwrite: bool) -> None:
        self.book, self.project, self.overwrite = book, book.project, overwrite
        self.plan = Plan()
        self.rules = {rule.name: rule for rule in gathering.rules_of(book)}
        self.links = {link.id: link for link in stated.read(self.project)[0]}
        self.withdrawn = set(book.withdrawn)
        self.records = [Withdrawal(each).as_json() for each in withdrawals.records(self.project)]
        self.seen: set[tuple[str, bool]] = set()  # the ids of this import, and whether personal
        self.note_paths: dict[tuple[str, bool], str] = {}
        self.taken: set[str] = set()  # in lower case, as some file systems ignore the difference
        self.folders: dict[str, str] = {}
        for shelf in book.notes.shelves:
            for path, note_id in shelf.db.execute("SELECT path, id FROM notes"):
                self.note_paths[note_id, shelf.personal] = path
                self.taken.add(path.lower())

    def withdrawal(self, item: Withdrawal) -> Step:
        item.check()
        entry = item.entry
        step = Step("add", "withdrawal", entry.id, entry.meta["reason"])
        if item.as_json() in self.records:
            return step._replace(action="same")
        if entry.id not in self.withdrawn and self._is_admitted(entry.id):
            if not self.overwrite:
                return step._replace(action="differs", remark="it is admitted here")
            self.book.take_out(entry.id)
            step = step._replace(action="replace")
        path, text = withdrawals.record(entry, entry.meta["reason"], entry.meta["by"])
        self.book.draft.write(path, text)
        self.withdrawn.add(entry.id)
        return step._replace(path=path)

    def rule(self, item: Rule) -> Step:
        item.check()
        entry, local = item.entry, self.rules.get(item.name)
        # The commits that proved its pattern may be another repository's.
        proof.check(self.project, replace(entry, evidence=()), item.modules)
        if (entry.id, False) in self.seen:
            raise UserError("Another rule of this import has the same id.")
        self.seen.add((entry.id, False))
        step = Step("add", "rule", entry.id, entry.text, remark=check_fields.described(entry.meta))
        if entry.id in self.withdrawn:
            return step._replace(action="withdrawn")
        if local == item or (not local and self.book.stored(entry.id)):
            return step._replace(action="same")
        if local and not self.overwrite:
            return step._replace(action="differs")
        if local:
            return step._replace(action="replace", path=self._replace(item, local))
        return self._place(item, step)

    def note(self, item: NoteFile) -> Step:
        note, name = item.check(), item.name
        note_id = note.id
        while (note_id, item.personal) in self.seen:
            note_id, name = parser.id_by_name(name, item.personal), f"./{name}"
        self.seen.add((note_id, item.personal))
        step = Step("add", "personal note" if item.personal else "note", note_id, note.title)
        if path := self.note_paths.get((note_id, item.personal)):
            local = Shelf(self.project, self.book.db, item.personal).file(path).readable
            if local == item.text or local == _with_id(item, note_id):
                return step._replace(action="same", path=path)
            if not self.overwrite:
                return step._replace(action="differs", path=path)
            step = step._replace(action="replace")
        elif note_id in self.withdrawn and not item.personal:
            return step._replace(action="withdrawn")
        else:
            path = self._free_path(item, note_id)
        is_moved = path != f"{_folder_of(item)}/{item.name}"
        text = _with_id(item, note_id) if is_moved else item.text
        self.plan.contents[self.project.path(path)] = text.encode()
        return step._replace(path=path)

    def candidate(self, item: Waiting) -> Step:
        item.check()
        entry = item.candidate.entry
        step = Step("add", "candidate", entry.id, entry.headline)
        local = candidates.load(self.project, entry.id)
        if entry.id in self.withdrawn:
            return step._replace(action="withdrawn")
        if self._is_admitted(entry.id) or (local and local.entry == entry):
            return step._replace(action="same")
        if local and not self.overwrite:
            return step._replace(action="differs")
        self._keep(item.candidate)
        return step._replace(action="replace" if local else "add")

    def link(self, item: Stated) -> Step:
        item.check()
        link, local = item.link, self.links.get(item.name)
        step = Step("add", "link", link.id, link.sentence, remark="ended" * bool(link.valid_until))
        if local and local.sentence != link.sentence:
            raise UserError("Another link has the same id.")
        if local and (local.valid_until or "~") <= (link.valid_until or "~"):
            return step._replace(action="same")
        self.links[link.id] = link
        stated.stage(self.book.draft, [link])
        return step

    def _is_admitted(self, entry_id: str) -> bool:
        return entry_id in self.rules or (entry_id, False) in self.note_paths

    def _place(self, rule: Rule, step: Step) -> Step:
        if local_files.LOCAL in rule.entry.meta:
            self.book.draft.add_local(rule.entry, rule.modules)
            return step._replace(kind="local rule")
        waiting = candidates.load(self.project, rule.name)
        missing = [m for m in rule.modules if not os.path.isdir(self.project.path(m))]
        obstacle = f"there is no folder {missing[0]}" if missing else ""
        if not obstacle:
            for module in rule.modules:
                placement.check(self.project, module)
            try:
                step = step._replace(path=self.book.draft.add(rule.entry, rule.modules))
            except NodeFull:
                obstacle = "its node is full"
        if obstacle and waiting:
            return step._replace(action="same")
        if obstacle:
            scope = rule.modules if len(rule.modules) > 1 else ()
            self._keep(Candidate(replace(rule.entry, status="candidate"), modules=scope))
            return step._replace(action="hold", remark=obstacle)
        if waiting:
            self.plan.contents[self._candidate_path(rule.name)] = None
        return step

    def _replace(self, rule: Rule, local: Rule) -> str:
        if rule.modules != local.modules:
            raise UserError("Here it is about other modules: delete it from its node first.")
        copies = [each for each in self.book.stored(rule.name) if each.origin != "prose"]
        for copy in copies:
            self.book.draft.replace(replace(rule.entry, path=copy.path))
        return copies[0].path

    def _keep(self, candidate: Candidate) -> None:
        stored = json.dumps(candidates.to_json(candidate)).encode()
        self.plan.contents[self._candidate_path(candidate.entry.id)] = stored

    def _candidate_path(self, entry_id: str) -> str:
        path = candidates.path_of(self.project, entry_id)
        if os.path.realpath(path) != path:
            raise UserError(f"{path} is behind a link: remove that, so that data stays local.")
        return path

    def _free_path(self, note: NoteFile, note_id: str) -> str:
        wanted = f"{_folder_of(note)}/{note.name}"
        if not note.personal:
            self._check_folder(posixpath.dirname(wanted))
        stem, ending = posixpath.splitext(wanted)
        for path in (wanted, f"{stem}-{note_id[-6:]}{ending}"):
            is_used = path.lower() in self.taken or os.path.lexists(self.project.path(path))
            if not is_used and posixpath.basename(path).lower() not in _LOADED_BY_HOSTS:
                self.taken.add(path.lower())
                return path
        raise UserError(f"{path} is in the way: move it first.")

    def _check_folder(self, folder: str) -> None:
        if folder not in self.folders:
            self.folders[folder] = nodes.resolve(self.project, folder)
        if self.folders[folder].lower() != folder.lower():
            raise UserError(f"{folder} is behind a link, and notes there would not be read.")


def _folder_of(note: NoteFile) -> str:
    return notes.personal_folder() if note.personal else notes.FOLDER


def _with_id(note: NoteFile, note_id: str) -> str:
    """A note that states no id has it from its name, and would lose it under another."""
    front, body = frontmatter.split(note.text, note.name)
    if frontmatter.fields(front, note.name).get("id") == note_id:
        return note.text
    return frontmatter.join(frontmatter.changed(front, {"id": note_id}, note.name), body)
