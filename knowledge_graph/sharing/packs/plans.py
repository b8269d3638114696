"""What adding or updating a pack would do, for a person to review."""

from contextlib import suppress
from dataclasses import replace
from typing import NotRequired, TypedDict, cast, final

from knowledge_graph.core.changes import Change
from knowledge_graph.core.errors import UserError
from knowledge_graph.entries import check_fields
from knowledge_graph.entries.model import Entry
from knowledge_graph.lifecycle.ledger import Ledger
from knowledge_graph.packs import contents, flags, installed, layout, model, signatures
from knowledge_graph.packs.flags import Flag
from knowledge_graph.packs.installed import Pin
from knowledge_graph.packs.model import Pack


class Description(TypedDict):
    """A pack's pin, and what its manifest says."""

    source: str
    ref: str
    folder: str
    commit: str
    digest: str
    signer: str
    name: str
    release: int
    description: str
    verified: bool
    trusted: bool
    skill: bool
    withdrawn: dict[str, str]


class EntryChange(TypedDict):
    id: str
    kind: str
    text: str
    module: str
    change: str
    reason: str
    use: str
    check: str  # in words; empty if it has none


class RaisedFlag(TypedDict):
    name: str
    path: str
    line: int
    text: str


@final
class Plan(Description):
    update: bool
    current: bool
    entries: list[EntryChange]
    skill_files: list[str]
    flags: list[RaisedFlag]
    diff: str
    applied: NotRequired[bool]
    unaccepted: NotRequired[list[str]]


def described(pack: Pack, pin: Pin) -> Description:
    manifest = pack.manifest
    told = {
        "name": manifest.name,
        "release": manifest.release,
        "description": _one_line(manifest.description),
        "verified": True,
        "trusted": signatures.is_trusted(manifest.signer),
        "skill": pack.has_skill,
        "withdrawn": dict(manifest.withdrawn),
    }
    return cast(Description, vars(pin) | told)


def made(book: Ledger, pack: Pack, pin: Pin) -> Plan:
    name, old, old_pin = pack.manifest.name, None, None
    if name in layout.names(book.project):
        old_pin = installed.pin_of(book.project, name)
        with suppress(UserError):  # A broken copy is reviewed anew, in full.
            old = installed.load(book.project, name)
    plan = described(pack, pin)
    raised = [*_flags_of_origin(pack, pin, old, old_pin), *flags.of_pack(pack, old)]
    # A commit that left the pack alone is no update, but a first commit is worth pinning.
    moved = old_pin and old_pin.commit and replace(pin, commit=old_pin.commit)
    effects = {
        "update": old_pin is not None,
        "current": old is not None and old_pin in (pin, moved),
        "entries": _entries(book, pack, old, plan["trusted"]),
        "skill_files": [installed.place(name, n) for n in pack.files if n.startswith(layout.SKILL)],
        "flags": [vars(flag) for flag in raised],
        "diff": _diff(pack, old),
    }
    return cast(Plan, {**plan, **effects})


def _flags_of_origin(pack: Pack, pin: Pin, old: Pack | None, old_pin: Pin | None) -> list[Flag]:
    found = []
    if pack.has_skill and not signatures.is_trusted(pack.manifest.signer):
        found.append(Flag("untrusted-skill", text=pin.signer or "unsigned"))
    if old_pin and old_pin.signer != pin.signer:
        found.append(Flag("new-signer", text=f"it was {old_pin.signer or 'unsigned'}"))
    if old and pack.manifest.release < old.manifest.release:
        found.append(Flag("older-release", text=f"you have {old.manifest.release}"))
    return found


def _entries(book: Ledger, pack: Pack, old: Pack | None, is_trusted: bool) -> list[EntryChange]:
    """Those that are new, changed, withdrawn by the author or just gone."""
    before = {entry.id: entry for entry in contents.entries(old)} if old else {}
    after = {entry.id: entry for entry in contents.entries(pack)}
    found: list[EntryChange] = []
    for entry in (before | after).values():
        reason = pack.manifest.withdrawn.get(entry.id, "")
        if entry.id not in after:
            change = "withdrawn" if reason else "removed"
        elif entry.id not in before:
            change = "new"
        elif replace(before[entry.id], line=entry.line) != entry:
            change = "changed"
        else:
            continue
        row = EntryChange(
            id=entry.id,
            kind=entry.kind,
            text=flags.visible(entry.headline),
            module=layout.module_here(book.project, entry.path),
            change=change,
            reason=_one_line(reason),
            use=_local(book, entry) or ("admitted" if is_trusted else "candidate"),
            check=_one_line(check_fields.described(entry.meta)),
        )
        found.append(row)
    return found


def _one_line(text: str) -> str:
    """An author's line break could pass for a line of ours."""
    return " ".join(flags.visible(text).split())


def _local(book: Ledger, entry: Entry) -> str:
    """What the project itself has decided about this id, which no pack overrules."""
    if entry.id in book.withdrawn:
        return "withdrawn"
    note = book.notes.get(entry.id)
    paths = [each.path for each in book.stored(entry.id)] + ([note.path] if note else [])
    return "local" if any(not layout.split(path)[0] for path in paths) else ""


def _diff(pack: Pack, old: Pack | None) -> str:
    before, found = old.files if old else {}, []
    for name in sorted({*before, *pack.files}):
        if (was := before.get(name)) != (now := pack.files.get(name)):
            is_binary = any(model.is_binary(name, data or b"") for data in (was, now))
            found.append(
                f"Binary file {name} differs" if is_binary else Change(name, was, now).diff
            )
    return flags.visible("\n".join(found))
