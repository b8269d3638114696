"""A pack: its files, and the signed manifest that has the hash of each."""

import hashlib
import posixpath
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Self

from knowledge_graph.core import files, limits
from knowledge_graph.core.errors import UserError
from knowledge_graph.packs import layout, signatures
from knowledge_graph.packs.sources import Source
from knowledge_graph.runtime.knowledge.pack_skills import plain as plain

VERSION = 1
MAX_FILES = 5_000

Files = Mapping[str, bytes]
Reader = Callable[[Iterable[str]], Files]


@dataclass(frozen=True)
class Manifest:
    name: str
    release: int = 1
    description: str = ""
    signer: str = ""  # a public key; empty only for a skill that was added from a plain folder
    files: Mapping[str, str] = field(default_factory=dict)  # the SHA-256 of each
    executable: tuple[str, ...] = ()
    withdrawn: Mapping[str, str] = field(default_factory=dict)  # the author's reason, by id

    @classmethod
    def parse(cls, data: bytes) -> Self:
        found = limits.parse_json(data.decode("utf-8", "replace"), layout.MANIFEST)
        if limits.field(found, "version", int) != VERSION:
            raise UserError(f"It is not in pack format {VERSION}: upgrade kg.")
        manifest = cls(
            limits.field(found, "name", str),
            limits.field(found, "release", int),
            limits.field(found, "description", str, ""),
            limits.field(found, "signer", str, ""),
            files=_texts(limits.field(found, "files", dict)),
            executable=limits.texts(found, "executable"),
            withdrawn=_texts(limits.field(found, "withdrawn", dict, {})),
        )
        manifest.check()
        return manifest

    def check(self) -> None:
        check_name(self.name)
        if self.signer and not signatures.is_key(self.signer):
            raise UserError("Its signer is not an SSH public key.")
        if len(self.files) > MAX_FILES:
            raise UserError(f"It has more than the limit of {MAX_FILES:,} files.")
        for name in self.files:
            _check_file_name(name)
        # Some systems ignore letter case, and none has a file and a folder of one name.
        folded = {name.casefold() for name in self.files}
        folders = {name[:at] for name in folded for at, c in enumerate(name) if c == "/"}
        if len(folded) < len(self.files) or folded & folders:
            raise UserError("Two of its files have the same name, or differ only in letter case.")
        if not all(
            name in self.files and name.startswith(layout.SKILL) for name in self.executable
        ):
            raise UserError("Only a skill's own files can be executable.")

    def encode(self) -> bytes:
        return files.versioned_json(VERSION, asdict(self))


@dataclass(frozen=True)
class Pack:
    manifest: Manifest
    files: Files
    signed: bytes  # the manifest's text
    signature: bytes = b""

    @property
    def digest(self) -> str:
        return sha256(self.signed)

    @property
    def has_skill(self) -> bool:
        return any(name.startswith(layout.SKILL) for name in self.files)

    @property
    def every_file(self) -> dict[str, bytes]:
        signature = {layout.SIGNATURE: self.signature} if self.signature else {}
        return {**self.files, layout.MANIFEST: self.signed, **signature}

    def text(self, name: str) -> str:
        try:
            return files.decode(self.files[name], name).readable
        except UserError:  # A font or an image can start just as UTF-16 does.
            return self.files[name].decode("utf-8", "replace")


def verified(read: Reader, may_be_unsigned: bool = False) -> Pack:
    """Raises UserError unless the signature holds, and every file is as the manifest has it."""
    signed = plain(read([layout.MANIFEST])[layout.MANIFEST])
    manifest, signature = Manifest.parse(signed), b""
    if manifest.signer:
        signature = plain(read([layout.SIGNATURE])[layout.SIGNATURE])
        signatures.verify(signed, signature, manifest.signer)
    elif not (may_be_unsigned and all(name.startswith(layout.SKILL) for name in manifest.files)):
        raise UserError("It is not signed.")
    found = {name: plain(data) for name, data in read(manifest.files).items()}
    for name, data in found.items():
        if sha256(data) != manifest.files[name]:
            raise UserError(f"{name} was changed after the pack was made.")
    return Pack(manifest, found, signed, signature)


def reader(source: Source, folder: str) -> Reader:
    def read(names: Iterable[str]) -> Files:
        paths = {name: posixpath.join(folder, name) for name in names}
        found = source.read(paths.values())
        return {name: found[path] for name, path in paths.items()}

    return read


def skill_file(source: Source, folder: str) -> str:
    """The path of the folder's SKILL.md, in whichever letter case it was saved."""
    wanted = (folder, layout.SKILL_FILE.lower())
    found = source.names(lambda p: (posixpath.dirname(p), posixpath.basename(p).lower()) == wanted)
    return min(found, default="")


def skill_in(source: Source, folder: str) -> tuple[dict[str, bytes], tuple[str, ...]]:
    """A skill's files under their names in a pack, and those that are executable."""
    prefix = posixpath.join(folder, "")
    paths = source.names(lambda path: path.startswith(prefix) and "__pycache__/" not in path)
    inside = (path for path in paths if "/." not in f"/{path.removeprefix(prefix)}")
    names = {path: layout.SKILL + path.removeprefix(prefix) for path in inside}
    if not (main := skill_file(source, folder)):
        raise UserError(f"The skill's folder has no {layout.SKILL_FILE}.")
    names[main] = layout.SKILL + layout.SKILL_FILE
    found = {names[path]: plain(data) for path, data in source.read(names).items()}
    return found, tuple(name for path, name in names.items() if source.is_executable(path))


def hashes(contents: Files) -> dict[str, str]:
    return {name: sha256(contents[name]) for name in sorted(contents)}


def is_binary(name: str, data: bytes) -> bool:
    """An agent reads Markdown whatever is in it, so that is always reviewed as text."""
    return b"\0" in data and not name.lower().endswith(".md")


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def check_name(name: str) -> None:
    if not layout.NAME_FORM.fullmatch(name) or name == "knowledge-graph":
        raise UserError(
            f"{name[:80]!r} cannot be a pack's name: use up to 64 lower-case letters, digits "
            "and dashes, and not this product's own name."
        )


def _check_file_name(name: str) -> None:
    limits.inner_path(name)
    is_skill = name.startswith(layout.SKILL) and "/." not in name
    if not (is_skill or layout.NOTE_FORM.fullmatch(name) or layout.RULES_FORM.fullmatch(name)):
        raise UserError(f"{name[:200]!r} is no name for a pack's rules, notes or skill.")
    limits.check_module(layout.stated_module(name))


def _texts(mapping: Mapping[str, object]) -> dict[str, str]:
    return {files.printable(key): limits.field(mapping, key, str) for key in mapping}
