"""The words that hooks gave agents, each under the key that its event carries.

They lie in the user's data folder and not in the log, as they may quote personal notes.
"""

from __future__ import annotations

import os

from knowledge_graph.runtime import jsonio, localfiles, userdata

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from knowledge_graph.runtime.project import Project

FILE = "delivered.jsonl"
VERSION = 1
MAX_LENGTH = 4000  # More than any hook's budget allows.
KEPT_BYTES = 1_000_000


def keep(project: Project, session: str, text: str, is_clean: bool = False) -> str:
    """Store `text`, masked unless it `is_clean`, and return its key; empty if that failed."""
    key = os.urandom(6).hex()
    if not is_clean:
        from knowledge_graph.runtime.text import masking

        text = masking.mask_ends(text, MAX_LENGTH)
    line = jsonio.dumps({"version": VERSION, "key": key, "s": session, "text": text[:MAX_LENGTH]})
    try:
        path = os.path.join(userdata.make_project_folder(project), FILE)
        localfiles.append_lines(path, [line])
        localfiles.keep_last(path, KEPT_BYTES)
    except OSError:
        return ""
    return key


def by_key(project: Project) -> dict[str, str]:
    rows = map(localfiles.parse_object, localfiles.read(_path(project)).splitlines())
    return {str(row.get("key")): str(row.get("text", "")) for row in rows}


def forget(project: Project, names: Collection[str] | None) -> None:
    """Erase the texts given to these sessions or naming these handoffs; with None, all."""
    if not os.path.isfile(path := _path(project)):
        return
    kept = []
    for line in localfiles.read(path).decode("utf-8", "replace").split("\n"):
        if line and names is not None and not any(name in line for name in names):
            kept.append(f"{line}\n")
    localfiles.replace(path, "".join(kept))


def _path(project: Project) -> str:
    return os.path.join(userdata.project_folder(project), FILE)
