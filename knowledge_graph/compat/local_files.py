"""What `runtime.localfiles.read` has taken over."""

from knowledge_graph.runtime import localfiles


def read_start(path: str, size: int) -> bytes:
    return localfiles.read(path, first=size)
