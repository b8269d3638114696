"""Adding, updating, listing and removing packs. Each returns its JSON report."""

import os
import posixpath
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePath
from typing import NotRequired, TypedDict, final

from knowledge_graph.catalog import note_index, overview
from knowledge_graph.core import index, remotes
from knowledge_graph.core.errors import UserError
from knowledge_graph.lifecycle import ledger
from knowledge_graph.notes.model import slug
from knowledge_graph.packs import contents, installed, layout, model, signatures, sources
from knowledge_graph.packs.installed import Pin
from knowledge_graph.packs.model import Manifest, Pack
from knowledge_graph.packs.sources import Source
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.text import masking
from knowledge_graph.sharing.packs import offers, plans
from knowledge_graph.sharing.packs.plans import Plan


@final
class Listed(plans.Description):
    rules: int
    notes: int


@final
class Broken(TypedDict):
    name: str
    verified: NotRequired[bool]
    problem: str


@dataclass(frozen=True)
class Consent:
    """Without `yes` there is only a plan."""

    yes: bool = False
    accepted: Sequence[str] = ()
    digest: str = ""  # the start of the digest of the release that was reviewed
    force: bool = False


def add(project: Project, typed: str, ref: str, folder: str | None, consent: Consent) -> Plan:
    pack, pin = _fetched(project, remotes.address_of(typed), ref, folder)
    name = pack.manifest.name
    if name in layout.names(project) and installed.pin_of(project, name).source != pin.source:
        raise UserError(
            f"There is a pack {name} already, from another source. Nothing was changed: "
            f"to replace it, run `kg pack remove {name}` first."
        )
    return _carried_out(project, pack, pin, consent)


def update(project: Project, name: str, ref: str | None, consent: Consent) -> Plan:
    old = installed.pin_of(project, name)
    address = old.source if remotes.is_url(old.source) else project.path(old.source)
    ref = old.ref if ref is None else ref
    pack, pin = _fetched(project, remotes.address_of(address), ref, old.folder, name)
    if pack.manifest.name != name:
        raise UserError(
            f"The source of {name} now holds {pack.manifest.name}. Nothing was changed."
        )
    return _carried_out(project, pack, pin, consent)


def update_all(project: Project, consent: Consent) -> list[Plan | Broken]:
    """A pack that cannot be reached does not hide the others."""
    found: list[Plan | Broken] = []
    for name in layout.names(project):
        try:
            found.append(update(project, name, None, consent))
        except UserError as error:
            found.append({"name": name, "problem": str(error)})
    return found


def remove(project: Project, name: str, force: bool) -> dict[str, str]:
    """Entries that were admitted from it are the project's own, and stay."""
    if name not in layout.names(project):
        raise installed.unknown(name)
    _keep_edits(project, name, force)
    installed.remove(project, name)
    _load(project)
    return {"removed": name}


def listed(project: Project) -> list[Listed | Broken]:
    return [_state(project, name) for name in layout.names(project)]


def _state(project: Project, name: str) -> Listed | Broken:
    try:
        pack = installed.load(project, name)
    except UserError as error:
        return {"name": name, "verified": False, "problem": masking.mask(str(error))}
    told = plans.described(pack, installed.pin_of(project, name))
    return {**told, "rules": len(contents.rules(pack)), "notes": len(contents.notes(pack))}


def _fetched(
    project: Project, address: str, ref: str, folder: str | None, name: str = ""
) -> tuple[Pack, Pin]:
    with sources.opened(address, ref) as source:
        folder = _only_folder(source) if folder is None else _inner(folder)
        try:
            pack = _read(
                source, folder, name or posixpath.basename(folder) or PurePath(address).stem
            )
            contents.check(pack)
        except UserError as error:
            refusal = f"The pack is refused, and nothing was changed: {error}"
            raise UserError(masking.mask(refusal)) from error
        signer, commit = signatures.fingerprint(pack.manifest.signer), source.commit_of(folder)
    if not remotes.is_url(address):
        with suppress(ValueError):  # On Windows, no path leads from one drive to another.
            address = f"./{os.path.relpath(os.path.realpath(address), project.root)}"
            address = address.replace(os.sep, "/").replace("./../", "../", 1)
    return pack, Pin(address, ref, folder, commit, pack.digest, signer)


def _inner(folder: str) -> str:
    folder = posixpath.normpath(folder.replace("\\", "/"))
    return "" if folder == "." else folder


def _only_folder(source: Source) -> str:
    if source.holds(layout.MANIFEST) or model.skill_file(source, ""):
        return ""
    markers = (layout.MANIFEST, layout.SKILL_FILE.lower())
    paths = source.names(lambda path: posixpath.basename(path).lower() in markers)
    packs = [path for path in paths if path.endswith(layout.MANIFEST)]
    folders = (posixpath.dirname(path) for path in packs or paths)
    # Every project that we are installed in has our own skill.
    found = [each for each in folders if not each.endswith("skills/knowledge-graph")]
    if len(found) > 1:
        raise UserError(
            f"The source holds several. Choose one with --path: {', '.join(found[:30])}."
        )
    if not found:
        raise UserError(
            f"The source holds no pack ({layout.MANIFEST}) and no skill ({layout.SKILL_FILE}). "
            "`kg pack publish` makes a pack of a project's entries."
        )
    return found[0]


def _read(source: Source, folder: str, name: str) -> Pack:
    """A signed pack, or else a plain skill, which is given `name` and an unsigned manifest."""
    if source.holds(posixpath.join(folder, layout.MANIFEST)) or not model.skill_file(
        source, folder
    ):
        return model.verified(model.reader(source, folder))
    files, executable = model.skill_in(source, folder)
    manifest = Manifest(slug(name), files=model.hashes(files), executable=executable)
    manifest.check()
    return Pack(manifest, files, manifest.encode())


def _carried_out(project: Project, pack: Pack, pin: Pin, consent: Consent) -> Plan:
    name = pack.manifest.name
    if not pack.digest.startswith(consent.digest):
        raise UserError(f"{name} is no longer what you reviewed. Nothing was changed: look again.")
    if taken := installed.in_the_way(project, pack):
        raise UserError(f"{taken[0]} is this project's own, so the pack's skill cannot go there.")
    with ledger.opened(project) as book:
        plan = plans.made(book, pack, pin)
        if not consent.yes or plan["current"]:
            return {**plan, "applied": False}
        raised = {flag["name"] for flag in plan["flags"]}
        if missing := sorted(raised - set(consent.accepted)):
            return {**plan, "applied": False, "unaccepted": missing}
        if name in layout.names(project):
            _keep_edits(project, name, consent.force)
        installed.save(project, pack, pin, raised)
    _load(project)
    return {**plan, "applied": True}


def _keep_edits(project: Project, name: str, force: bool) -> None:
    if not force and (edited := installed.edited(project, name)):
        raise UserError(
            f"{', '.join(edited[:5])} was edited here. Nothing was changed: "
            "copy what you want to keep, then add --force."
        )


def _load(project: Project) -> None:
    """Hooks only read the index, and should have the change at their next call."""
    with index.current(project, overview.PART, note_index.PART, offers.PART):
        pass
