"""Stated links as hooks see them: read from their files, so that one counts once it is pulled."""

from __future__ import annotations

import os
import time

from knowledge_graph.runtime import formats, localfiles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from knowledge_graph.runtime.project import Project

VERSION = 1
FOLDER = ".knowledge/links"
TIME_FORMAT = "%Y-%m-%dT%H:%M:%SZ"
MAX_BYTES = 20_000


def paths(project: Project, link_type: str) -> list[str]:
    """The files that hold links of one type."""
    folder = f"{FOLDER}/{link_type}"
    try:
        with os.scandir(project.path(folder)) as found:
            names = [each.name for each in found if each.is_file(follow_symlinks=False)]
    except OSError:
        return []
    if project.relative(folder) != folder:
        return []
    return sorted(f"{folder}/{name}" for name in names if name.lower().endswith(".json"))


def superseded(project: Project) -> dict[str, str]:
    """The ids of the entries that are superseded now, each with the id of its successor."""
    now = time.strftime(TIME_FORMAT, time.gmtime())
    begun, ended = {}, set()
    for path in paths(project, "supersedes"):
        text = localfiles.read_text(project.path(path))
        record = localfiles.parse_object(text.encode()) if len(text) <= MAX_BYTES else {}
        if formats.is_newer(record, VERSION):
            continue
        keys = ("id", "source", "target", "valid_from", "valid_until")
        link_id, source, target, start, end = (str(record.get(key) or "") for key in keys)
        try:
            start, end = moment(start), moment(end)
        except ValueError:
            continue  # `kg graph` names the file.
        if end and end <= now:
            ended.add(link_id)
        elif link_id and source and target and start <= now:
            begun[link_id] = (target, source)
    return dict(pair for link_id, pair in begun.items() if link_id not in ended)


def moment(text: str) -> str:
    """An ISO date or time as UTC in TIME_FORMAT, which sorts as text. Raises ValueError."""
    # What we write ourselves spares a hook the import.
    if not text or (len(text) == len("2026-03-01T09:30:00Z") and text[10::9] == "TZ"):
        return text
    from datetime import UTC, date, datetime

    if len(text) <= len("2026-03-01"):
        return date.fromisoformat(text).isoformat()
    found = datetime.fromisoformat(text.strip())
    try:
        return found.replace(tzinfo=found.tzinfo or UTC).astimezone(UTC).strftime(TIME_FORMAT)
    except OverflowError as error:
        raise ValueError(text) from error
