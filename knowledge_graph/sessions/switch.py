"""The user's switch for reading transcripts. It holds for all their projects."""

import os
import re
import shutil
from contextlib import suppress
from pathlib import Path

from knowledge_graph.core import config, files, user
from knowledge_graph.core.errors import UserError
from knowledge_graph.runtime import userdata
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.transcripts import consent
from knowledge_graph.sessions import archive
from knowledge_graph.sessions.indexing import INDEX_FILE

OFF = "Reading transcripts is switched off. `kg sessions on` switches it on."
ON = (
    "Your agents' transcripts for this project are read for `kg recall`, "
    "earlier ones too. They are masked, and never leave this machine. "
    "To say no: `kg install --no-transcripts` or `kg sessions off`."
)

_SETTING = re.compile(r"""(?im)(?:^|(?<=\r))["']?transcripts["']?[ \t]*:[^\r\n]*""")


def is_on(project: Project) -> bool:
    """Also makes a change that the user made to their configuration by hand take effect."""
    on = bool(config.load(project)["transcripts"])
    if not os.environ.get("KG_TRANSCRIPTS"):
        _apply(on)
    return on


def set_reading(on: bool) -> None:
    """Write the setting into the user's configuration, and leave the rest of it as it is."""
    with suppress(UserError):  # A bad setting must not keep anyone from saying no.
        config.of_user()  # Refuses the file of a newer release.
    path = user.config_file()
    saved = files.read_text(path)
    line = f"transcripts: {str(on).lower()}"
    text, replaced = _SETTING.subn(line, saved.text)
    if not replaced:
        unended = text and not text.endswith(("\n", "\r"))
        text += (saved.newline if unended else "") + line + saved.newline
    files.write_whole(path, saved.encode(text))
    _apply(on)


def erase(project: Project) -> None:
    """Remove all that is kept of the project's sessions, handoffs included."""
    folder = userdata.project_folder(project)
    if os.path.isdir(folder):
        shutil.rmtree(folder)


def _apply(on: bool) -> None:
    marker = Path(consent.off_marker())
    if on:
        if marker.exists():  # In a read-only folder, even a missing file cannot be unlinked.
            marker.unlink(missing_ok=True)
        return
    if not marker.exists():
        marker.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        marker.touch()
    for path in user.data_folder().glob(f"{userdata.PROJECTS}/*/{INDEX_FILE}*"):
        path.unlink(missing_ok=True)
    for path in user.data_folder().glob(f"{userdata.PROJECTS}/*/{archive.FOLDER}"):
        shutil.rmtree(path)
