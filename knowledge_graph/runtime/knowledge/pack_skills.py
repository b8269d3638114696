"""Noticing that a pack's skill is no longer what was added. A host loads it without asking us."""

from __future__ import annotations

import os

from knowledge_graph.runtime import localfiles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from knowledge_graph.runtime.project import Project

FOLDER = ".knowledge/packs"
SKILLS_FOLDER = ".claude/skills"
MANIFEST = "kg-pack.json"
PIN = "pin.json"
SKILL = "skill/"

_MAX_BYTES = 2_000_000  # Over the limit for a pack's file.


def changed(project: Project) -> list[str]:
    """The packs whose skill differs from the pinned release. Read now, as a pull may be new."""
    folder = project.path(FOLDER)
    names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    return [name for name in names if _is_name(name) and _has_changed(project, name)]


def plain(data: bytes) -> bytes:
    """Text with LF endings, as it is signed and used. Git may check it out with CRLF."""
    if b"\0" in data or b"\r\n" not in data:
        return data
    *lines, last = data.split(b"\n")
    return b"\n".join([*(line.rstrip(b"\r") for line in lines), last])


def _is_name(name: str) -> bool:
    return name.isascii() and name.replace("-", "").isalnum()


def _has_changed(project: Project, name: str) -> bool:
    skill = project.path(f"{SKILLS_FOLDER}/{name}")
    pin = localfiles.parse_object(_read(project.path(f"{FOLDER}/{name}/{PIN}")))
    if not pin or not os.path.isdir(skill):
        return False
    manifest = _read(project.path(f"{FOLDER}/{name}/{MANIFEST}"))
    hashes = localfiles.parse_object(manifest).get("files")
    if _digest(manifest) != pin.get("digest") or not isinstance(hashes, dict):
        return True
    for file, digest in hashes.items():
        if file.startswith(SKILL):
            path = os.path.join(skill, file.removeprefix(SKILL))
            if _digest(_read(path)) != digest:
                return True
    return False


def _read(path: str) -> bytes:
    return localfiles.read(path, first=_MAX_BYTES) if os.path.isfile(path) else b""


def _digest(data: bytes) -> str:
    import hashlib

    return hashlib.sha256(plain(data)).hexdigest()
