"""A project's copy of a pack, and the pin that says where it came from."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, fields

from knowledge_graph.core import files, journal, limits
from knowledge_graph.core.errors import UserError
from knowledge_graph.entries import nodes
from knowledge_graph.packs import contents, layout, model
from knowledge_graph.packs.model import Files, Manifest, Pack
from knowledge_graph.packs.sources import Folder
from knowledge_graph.runtime.project import Project

VERSION = 1


@dataclass(frozen=True)
class Pin:
    source: str  # a URL, or a path from the project's root
    ref: str  # what updates follow; empty for the default branch
    folder: str  # the pack's place in the source
    commit: str
    digest: str
    signer: str  # a fingerprint


def pin_of(project: Project, name: str) -> Pin:
    if name not in layout.names(project):
        raise unknown(name)
    text = _read(project, name, [layout.PIN])[layout.PIN].decode("utf-8-sig", "replace")
    stored = limits.parse_json(text, f"{layout.FOLDER}/{name}/{layout.PIN}")
    if limits.field(stored, "version", int) != VERSION:
        raise UserError(f"Its {layout.PIN} is not in format {VERSION}: upgrade kg.")
    return Pin(*(limits.field(stored, each.name, str) for each in fields(Pin)))


def unknown(name: str) -> UserError:
    return UserError(f"There is no pack {name}. `kg pack list` shows their names.")


def load(project: Project, name: str) -> Pack:
    """Verified anew, since the copy is a repository's files like any others."""
    pin = pin_of(project, name)
    pack = model.verified(lambda names: _read(project, name, names), not pin.signer)
    if (pack.digest, pack.manifest.name) != (pin.digest, name):
        raise UserError("It is not the release that was pinned.")
    contents.check_form(pack)
    return pack


def held(project: Project, name: str) -> list[str]:
    """The names of the files that the copy has, or should have if it is broken."""
    found = Folder(_path(project, name, layout.PIN).removesuffix(layout.PIN)).names(bool)
    return sorted({*found, *_hashes(project, name)})


def edited(project: Project, name: str) -> list[str]:
    """The files of a skill that were changed here, which an update or a removal would lose."""
    hashes = _hashes(project, name)
    skill = (each for each in hashes if each.startswith(layout.SKILL))
    present = [each for each in skill if os.path.isfile(_path(project, name, each))]
    found = _read(project, name, present)
    return [place(name, n) for n in present if model.sha256(model.plain(found[n])) != hashes[n]]


def in_the_way(project: Project, pack: Pack) -> list[str]:
    """The project's own files where the pack's skill would go."""
    name = pack.manifest.name
    ours = set(held(project, name)) if name in layout.names(project) else set()
    wanted = {each for each in pack.files if each.startswith(layout.SKILL)}
    wanted |= {layout.SKILL + layout.SKILL_FILE} if wanted else set()
    return [
        place(name, n) for n in sorted(wanted - ours) if os.path.lexists(_path(project, name, n))
    ]


def save(project: Project, pack: Pack, pin: Pin, accepted: Iterable[str]) -> None:
    name = pack.manifest.name
    pinned = files.versioned_json(VERSION, {**asdict(pin), "accepted": sorted(accepted)})
    _replace(project, name, pack.every_file | {layout.PIN: pinned})
    for each in pack.manifest.executable:
        path = _path(project, name, each)
        os.chmod(path, os.stat(path).st_mode | (os.stat(path).st_mode & 0o444) >> 2)


def remove(project: Project, name: str) -> None:
    _replace(project, name, {})


def place(name: str, file: str) -> str:
    """A skill's files lie where hosts look for them, and the rest in the pack's folder."""
    if file.startswith(layout.SKILL):
        return f"{layout.SKILLS_FOLDER}/{name}/{file.removeprefix(layout.SKILL)}"
    return f"{layout.FOLDER}/{name}/{file}"


def _hashes(project: Project, name: str) -> Mapping[str, str]:
    try:
        return Manifest.parse(_read(project, name, [layout.MANIFEST])[layout.MANIFEST]).files
    except UserError:
        return {}


def _replace(project: Project, name: str, new: Files) -> None:
    old = held(project, name) if name in layout.names(project) else []
    changes = {_path(project, name, each): new.get(each) for each in {*old, *new}}
    journal.write(changes, project)
    for path in (path for path, data in changes.items() if data is None):
        with suppress(OSError):  # It stops at the first folder that holds anything.
            os.removedirs(os.path.dirname(path))


def _read(project: Project, name: str, names: Iterable[str]) -> Files:
    places = {each: _resolved(project, name, each) for each in names}
    found = Folder(project.root).read(places.values())
    return {each: found[path] for each, path in places.items()}


def _path(project: Project, name: str, file: str) -> str:
    return Folder(project.root).path(_resolved(project, name, file))


def _resolved(project: Project, name: str, file: str) -> str:
    """The folder of all skills is often a link. From the pack's own folder down, none may be."""
    shared = layout.SKILLS_FOLDER if file.startswith(layout.SKILL) else layout.FOLDER
    return nodes.resolve(project, shared) + place(name, file).removeprefix(shared)
