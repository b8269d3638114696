"""Giving a check to a rule that exists: one of ours, or the user's own prose."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import TypedDict, cast

from knowledge_graph.catalog import check_list, rule_index
from knowledge_graph.core import index
from knowledge_graph.core.changes import Change
from knowledge_graph.core.errors import UserError
from knowledge_graph.entries import attached_checks, check_fields, checks
from knowledge_graph.entries.model import Entry, EntryJson
from knowledge_graph.guard import proof
from knowledge_graph.lifecycle import entry_actions, ledger
from knowledge_graph.lifecycle.entry_messages import Stored
from knowledge_graph.lifecycle.ledger import Ledger
from knowledge_graph.runtime import localfiles
from knowledge_graph.runtime.guard.checks import ALL_KEYS, has_check
from knowledge_graph.runtime.project import Project
from knowledge_graph.tasks import check_trials

_SKILLS = "SKILL.md"


class Listed(EntryJson):
    check: str  # in words; empty if it has none


class Listing(TypedDict):
    rules: list[Listed]


class Checked(Stored):
    dry_run: bool
    file: str  # the one that holds the check


def listing(project: Project) -> Listing:
    """The rules in force, in the order of their files. A skill's steps are no standing rules."""
    with index.current(project, rule_index.PART) as db:
        found = rule_index.select(db, "status = 'admitted' AND kind = 'rule'")
    attached = attached_checks.meta_by_id(project)
    listed = []
    for rule in found:
        does = check_fields.described(attached.get(rule.id, rule.meta))
        if does or not rule.path.endswith(_SKILLS):
            listed.append(cast(Listed, {**rule.as_json(), "check": does}))
    return {"rules": listed}


def attach(
    project: Project, rule_id: str, given: Mapping[str, str], dry_run: bool = False
) -> Checked:
    """Add the keys `given` to the rule's check. It is enforced unless they say otherwise."""
    with ledger.opened(project) as book:
        rule = _rule(book, rule_id)
        before = attached_checks.meta_by_id(project).get(rule_id, rule.meta)
        wanted = {**before, "enforce": "yes", **given}
        meta = {key: wanted[key] for key in ALL_KEYS if wanted.get(key)}
        if not has_check(meta):
            raise UserError(
                f"{rule_id} has no check. Give --command, --protect, --when or --pattern."
            )
        modules = check_list.modules_of(book.db, rule) or [rule.module]
        # Only a commit that a rule of ours cites was meant to prove a pattern.
        tried = replace(rule, meta=meta, evidence=() if rule.origin == "prose" else rule.evidence)
        proof.check(project, tried, tuple(modules))
        for key, value in meta.items():
            checks.refuse_secret(value, f"The rule's {key}")
        if rule.origin == "prose" and not dry_run:
            _save_beside(book, rule, modules, meta)
    if rule.origin != "prose" and not dry_run:
        _save_within(project, rule, meta)
    file = attached_checks.path_of(rule_id) if rule.origin == "prose" else rule.path
    report = {**tried.as_json(), **proof.record(project, tried), "similar": []}
    checked = cast(Checked, {**report, "dry_run": dry_run, "file": file})
    return check_trials.with_trial(project, checked, modules)


def detach(project: Project, rule_id: str) -> None:
    """Take a rule's check off. An attached one may have outlived its prose."""
    checks.check_id(rule_id)
    path = attached_checks.path_of(rule_id)
    with ledger.opened(project) as book:
        if os.path.lexists(project.path(path)):
            book.draft.stage(Change(path, localfiles.read(project.path(path)), None))
            book.save()
            return
        rule = _rule(book, rule_id)
    if rule.origin == "prose" or not has_check(rule.meta):
        raise UserError(f"{rule_id} has no check of yours to remove. Nothing was changed.")
    _save_within(project, rule, {})


def _rule(book: Ledger, rule_id: str) -> Entry:
    book.refuse_withdrawn(rule_id)
    if not (stored := book.stored(rule_id)):
        raise UserError(f"There is no rule {rule_id} in force. `kg enforce` lists them.")
    return stored[0]


def _save_beside(book: Ledger, rule: Entry, modules: list[str], meta: Mapping[str, str]) -> None:
    query = "SELECT source FROM entries WHERE id = ? AND path = ?"
    (words,) = book.db.execute(query, (rule.id, rule.path)).fetchone()
    text = attached_checks.text_of(rule, words, modules, meta)
    book.draft.write(attached_checks.path_of(rule.id), text)
    book.save()


def _save_within(project: Project, rule: Entry, meta: Mapping[str, str]) -> None:
    keys = {key: meta.get(key, "") for key in ALL_KEYS}  # An empty value takes a key off.
    entry_actions.remember(
        project, rule.text, section=rule.section, replaces=rule.id, meta=keys, local=rule.is_local
    )
