"""`kg pack publish`: a signed release, written to a folder or pushed to a repository."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypedDict, cast

from knowledge_graph.catalog import rule_index
from knowledge_graph.core import journal, remotes
from knowledge_graph.core.errors import UserError
from knowledge_graph.entries.model import Entry
from knowledge_graph.lifecycle import entry_actions, ledger
from knowledge_graph.lifecycle.ledger import Ledger
from knowledge_graph.notes.model import Note
from knowledge_graph.packs import contents, flags, layout, model, signatures, sources
from knowledge_graph.packs.model import Manifest, Pack
from knowledge_graph.packs.sources import Source
from knowledge_graph.runtime.knowledge import links
from knowledge_graph.runtime.project import Project, lineage
from knowledge_graph.sharing.packs.plans import RaisedFlag


@dataclass(frozen=True)
class Selection:
    """Whatever any of these names. With none, the entries of the last release."""

    ids: Sequence[str] = ()
    modules: Sequence[str] = ()
    tags: Sequence[str] = ()
    everything: bool = False
    skill: str = ""

    @property
    def is_empty(self) -> bool:
        return not any(vars(self).values())


class Published(TypedDict):
    name: str
    release: int
    digest: str
    signer: str
    entries: list[str]
    removed: list[str]
    skill: bool
    withdrawn: dict[str, str]
    flags: list[RaisedFlag]
    to: str
    commit: str
    changed: bool


def publish(
    project: Project, name: str, to: str, chosen: Selection, description: str, key: str | None
) -> Published:
    model.check_name(name)
    address, key_file = remotes.address_of(to), signatures.key_file(key)
    blank = Manifest(name, description=description, signer=signatures.public_key(key_file))
    if sources.is_remote(address):
        with sources.remote_at(address) as remote:
            branch = sources.main_branch(remote)
            commit = remote.fetch_branch(branch)
            old = _last_release(sources.Commit(remote, commit), name)
            pack, changes = _release(project, old, blank, chosen, key_file)
            if changes:
                commit = remote.commit(commit, changes, f"Publish {name} {pack.manifest.release}")
                remote.push(commit, branch)
    else:
        folder, commit = sources.Folder(address), ""
        old = _last_release(folder, name)
        pack, changes = _release(project, old, blank, chosen, key_file)
        _write(folder, changes)
    signatures.note_own(blank.signer)
    return _described(pack, old, address, commit, bool(changes))


def _described(pack: Pack, old: Pack | None, to: str, commit: str, changed: bool) -> Published:
    ids = _ids(pack)
    return {
        "name": pack.manifest.name,
        "release": pack.manifest.release,
        "digest": pack.digest,
        "signer": signatures.fingerprint(pack.manifest.signer),
        "entries": ids,
        "removed": sorted({*_ids(old)} - {*ids, *pack.manifest.withdrawn}),
        "skill": pack.has_skill,
        "withdrawn": dict(pack.manifest.withdrawn),
        "flags": [cast(RaisedFlag, vars(flag)) for flag in flags.of_pack(pack)],
        "to": to,
        "commit": commit,
        "changed": changed,
    }


def _release(
    project: Project, old: Pack | None, blank: Manifest, chosen: Selection, key_file: Path
) -> tuple[Pack, dict[str, bytes | None]]:
    """The pack, and the files that must change to publish it: none if it equals `old`."""
    files, manifest = _gathered(project, old, blank, chosen)
    if old and manifest == old.manifest:
        return old, {}
    manifest = replace(manifest, release=manifest.release + bool(old))
    pack = Pack(manifest, files, manifest.encode())
    try:
        manifest.check()
        sources.check_sizes({name: len(data) for name, data in pack.every_file.items()})
        contents.check(pack)
    except UserError as error:
        raise UserError(f"Nothing was published. {error}") from error
    pack = replace(pack, signature=signatures.sign(pack.signed, key_file))
    # The .pub may be another key's.
    signatures.verify(pack.signed, pack.signature, manifest.signer)
    changes = dict.fromkeys(old.files if old else ()) | pack.every_file
    return pack, {f"{manifest.name}/{name}": data for name, data in changes.items()}


def _ids(pack: Pack | None) -> list[str]:
    return [entry.id for entry in contents.entries(pack)] if pack else []


def _last_release(source: Source, name: str) -> Pack | None:
    if not source.holds(name):
        return None
    try:
        return model.verified(model.reader(source, name))
    except UserError as error:
        raise UserError(
            f"The folder {name} is there already, and is no sound pack: {error} "
            "Nothing was published: restore it, or delete it."
        ) from error


def _gathered(
    project: Project, old: Pack | None, blank: Manifest, chosen: Selection
) -> tuple[dict[str, bytes], Manifest]:
    before = old.manifest if old else blank
    had = _ids(old)
    with ledger.opened(project) as book:
        rules, notes = _selected(book, chosen, had if chosen.is_empty else ())
        withdrawn = {i: book.withdrawn[i].meta["reason"] for i in had if i in book.withdrawn}
    files, executable = contents.files_of(blank.name, rules, notes), before.executable
    if chosen.skill:
        skill, executable = model.skill_in(sources.Folder(chosen.skill), "")
        files |= skill
    elif old:
        files |= {name: data for name, data in old.files.items() if name.startswith(layout.SKILL)}
    if not (files or withdrawn or before.withdrawn):
        raise UserError(
            "There is nothing to publish. Name entries by id, --in, --tag or --all, "
            "or a folder by --skill."
        )
    back = {each.id for group in (rules, notes) for each in group}
    reasons = sorted({**before.withdrawn, **withdrawn}.items())
    return files, replace(
        blank,
        release=before.release,
        description=blank.description or before.description,
        files=model.hashes(files),
        executable=executable,
        withdrawn={entry_id: reason for entry_id, reason in reasons if entry_id not in back},
    )


def _selected(
    book: Ledger, chosen: Selection, carried: Sequence[str]
) -> tuple[list[Entry], list[Note]]:
    """Personal, superseded and other packs' entries, and prose, go in only by their ids."""
    ids = {*chosen.ids, *carried}
    superseded = links.superseded(book.project).keys() - set(chosen.ids)

    def is_wanted(rule: Entry) -> bool:
        is_covered = chosen.everything or not set(chosen.modules).isdisjoint(lineage(rule.module))
        return rule.id in ids or (is_covered and rule.origin != "prose")

    admitted = rule_index.select(book.db, "status = 'admitted'")
    rules = {rule.id: rule for rule in admitted if is_wanted(rule) and not rule.is_local}
    if chosen.everything or chosen.tags:
        listed = book.notes.listed(tags=() if chosen.everything else chosen.tags, personal=False)
        ids |= {each["id"] for each in listed if each["origin"] != "prose"}
    found = filter(None, map(book.notes.get, sorted(ids - rules.keys())))
    notes = {note.id: note for note in found if note.status == "admitted"}
    for entry_id in sorted(set(chosen.ids) - rules.keys() - notes.keys()):
        is_known = entry_id in book.withdrawn or entry_id in {c.entry.id for c in book.waiting()}
        if is_known or book.notes.get(entry_id):
            raise UserError(f"{entry_id} is not admitted. Nothing was published.")
        raise entry_actions.unknown(entry_id)
    return (
        [rule for rule in rules.values() if rule.id not in superseded],
        [note for note in notes.values() if note.id not in superseded],
    )


def _write(folder: sources.Folder, changes: Mapping[str, bytes | None]) -> None:
    paths = {folder.path(name): data for name, data in changes.items()}
    journal.write(paths)
    # The journal makes files outside a project private, and these are meant to be read.
    for path in (path for path, data in paths.items() if data is not None):
        os.chmod(path, 0o644)
        for parent in Path(path).relative_to(folder.root).parents[:-1]:
            os.chmod(folder.root / parent, 0o755)
