"""The last thing that went wrong in a hook or a background refresh, where nobody was watching."""

from __future__ import annotations

import os
import time

from knowledge_graph.runtime import jsonio, localfiles
from knowledge_graph.runtime.text import masking

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypedDict, TypeGuard

    from knowledge_graph.runtime.project import Project

    class Fault(TypedDict):
        t: int  # seconds
        where: str  # the hook or task
        error: str
        at: str  # file:line


FAULT_FILE = "last-fault.json"


def record(project: Project, where: str, error: BaseException) -> None:
    """Keep `error` as the last fault. Never raises: there is nobody left to tell."""
    message = masking.shorten(f"{type(error).__name__}: {error}", 100)
    text = jsonio.dumps({"t": int(time.time()), "where": where, "error": message, "at": _at(error)})
    try:
        localfiles.replace(os.path.join(project.make_data_folder(), FAULT_FILE), text)
    except OSError:
        try:
            spare = _spare_path(project)
            os.makedirs(os.path.dirname(spare), mode=0o700, exist_ok=True)
            localfiles.replace(spare, text)
        except OSError:
            pass


def last(project: Project) -> Fault | None:
    places = (os.path.join(project.data, FAULT_FILE), _spare_path(project))
    found = [fault for fault in map(localfiles.read_json, places) if _is_fault(fault)]
    return max(found, key=lambda fault: fault["t"], default=None)


def _is_fault(fault: Any) -> TypeGuard[Fault]:
    dated = isinstance(fault.get("t"), int) and 0 <= fault["t"] < 1e11
    return dated and all(isinstance(fault.get(key), str) for key in ("where", "error", "at"))


def _spare_path(project: Project) -> str:
    """Where a fault goes when the fault is that the data folder cannot be written."""
    import zlib

    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    name = f"fault-{zlib.crc32(os.fsencode(project.data)):08x}.json"
    return os.path.join(cache, "knowledge-graph", name)


def _at(error: BaseException) -> str:
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    if not trace:
        return ""
    return f"{os.path.basename(trace.tb_frame.f_code.co_filename)}:{trace.tb_lineno}"
