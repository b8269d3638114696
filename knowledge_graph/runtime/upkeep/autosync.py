"""Whether an automatic sync is due, at the cost of one failed `open` for those who never sync."""

import os
import time

from knowledge_graph.runtime import localfiles, userdata

FOLDER = "sync"
_REST_SECONDS = 600


def path(name: str) -> str:
    """A file in the folder where `kg sync` keeps its state."""
    return os.path.join(userdata.folder(), FOLDER, name)


def choices_path() -> str:
    return path("choices.json")


def attempt_path() -> str:
    return path("attempt.json")


def is_on() -> bool:
    return localfiles.read_json(choices_path()).get("auto") is True


def is_due() -> bool:
    if not is_on():
        return False
    last = localfiles.read_json(attempt_path()).get("time")
    return not isinstance(last, int) or abs(time.time() - last) >= _REST_SECONDS
