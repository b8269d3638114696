"""Telling open pages that something changed, as server-sent events."""

import asyncio
import secrets
import threading
from collections.abc import AsyncIterator

from starlette.requests import Request
from starlette.responses import StreamingResponse

from knowledge_graph.core import file_watcher
from knowledge_graph.runtime.project import Project

_LOOK_SECONDS = 0.1


class Feed:
    """Each event is `RUN COUNT`. A page that sees another run reloads, to get that run's token."""

    def __init__(self, project: Project) -> None:
        self._run = secrets.token_hex(4)
        self._count = 0
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._watch, args=[project], daemon=True)

    @property
    def state(self) -> str:
        return f"{self._run} {self._count}"

    def close(self) -> None:
        self._stop.set()

    async def stream(self, _: Request) -> StreamingResponse:
        # Not sooner: in a large tree, setting the watches would hold up the first page.
        if not self._thread.ident:
            self._thread.start()
        return StreamingResponse(self._events(), media_type="text/event-stream")

    def _watch(self, project: Project) -> None:
        for _ in file_watcher.changes(project, self._stop):
            self._count += 1

    async def _events(self) -> AsyncIterator[str]:
        told = f"{self._run} 0"  # Until then, nothing is being watched.
        while self._thread.is_alive() and not self._stop.is_set():
            if told != (told := self.state):
                yield f"retry: 1000\ndata: {told}\n\n"
            await asyncio.sleep(_LOOK_SECONDS)
