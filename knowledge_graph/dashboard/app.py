"""The addresses: the page, its files, and the JSON behind it."""

import json
import secrets
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from knowledge_graph import __version__
from knowledge_graph.core import caches, memo
from knowledge_graph.core.errors import EXPECTED, UnknownName, UserError
from knowledge_graph.core.files import printable
from knowledge_graph.dashboard import (
    decision_api,
    entry_api,
    graph_api,
    map_api,
    reading_api,
    session_api,
    status_api,
)
from knowledge_graph.dashboard.access import Access
from knowledge_graph.dashboard.asked import Asked
from knowledge_graph.dashboard.live import Feed
from knowledge_graph.runtime.project import Project

Answer = Mapping[str, object] | Response
Action = Callable[[Project, Asked], Answer]

MAX_BODY_BYTES = 100_000
READS: dict[str, Action] = {
    "/health": lambda *_: {"status": "ok", "version": __version__},
    "/api/status": status_api.summary,
    "/api/recap": status_api.recent,
    "/api/search": entry_api.search,
    "/api/read": reading_api.read,
    "/api/why": reading_api.why,
    "/api/entries": entry_api.listing,
    "/api/entries/{name}": entry_api.one,
    "/api/entries/{name}/trial": decision_api.trial,
    "/api/review": entry_api.review,
    "/api/graph": graph_api.answer,
    "/api/graph/map": map_api.whole,
    "/api/graph/module": map_api.module,
    "/api/graph/{name}": graph_api.answer,
    "/api/sessions": session_api.sessions,
    "/api/sessions/{name}": session_api.session,
    "/api/handoffs": session_api.handoffs,
    "/api/handoffs/{name}": session_api.handoff,
    "/api/injections": status_api.injections,
    "/api/backtest": status_api.backtest,
}
WRITES: dict[str, Action] = {
    "/api/entries/{name}/admit": decision_api.undoable(entry_api.admit),
    "/api/entries/{name}/withdraw": decision_api.undoable(entry_api.withdraw),
    "/api/entries/{name}/reword": decision_api.undoable(decision_api.reword),
    "/api/entries/{name}/enforce": decision_api.undoable(decision_api.enforce),
    "/api/undo/{name}": decision_api.undo,
}

_PAGE = Path(__file__).with_name("page")
# Not left to `mimetypes`, which on Windows may call a script plain text.
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def build(project: Project, feed: Feed, token: str = "") -> Starlette:
    token = token or secrets.token_urlsafe(32)
    page = (_PAGE / "index.html").read_text(encoding="utf-8")

    async def front(_: Request) -> Response:
        return HTMLResponse(page.format(token=token, state=feed.state))

    files = [path for path in _PAGE.rglob("*") if path.suffix in _TYPES]
    routes = [
        Route("/", front),
        *(
            Route(f"/{path.relative_to(_PAGE).as_posix()}", _file(path), methods=["GET"])
            for path in files
        ),
        Route("/api/changes", feed.stream),
        *(Route(path, _endpoint(project, _reading(action))) for path, action in READS.items()),
        *(
            Route(path, _endpoint(project, action), methods=["POST"])
            for path, action in WRITES.items()
        ),
    ]
    return Starlette(
        routes=routes,
        middleware=[Middleware(Access, token)],
        exception_handlers=dict.fromkeys((HTTPException, *EXPECTED), _refusal),
    )


def _file(path: Path) -> Response:
    return Response(path.read_bytes(), media_type=_TYPES[path.suffix])


def _reading(action: Action) -> Action:
    def read(project: Project, asked: Asked) -> Answer:
        with memo.one_pass():
            return action(project, asked)

    return read


def _endpoint(project: Project, action: Action) -> Callable[[Request], Awaitable[Response]]:
    def answer(asked: Asked) -> Response:
        found = caches.repairing(lambda: action(project, asked))
        return found if isinstance(found, Response) else _json(found)

    async def endpoint(request: Request) -> Response:
        name = request.path_params.get("name", "")
        if "\0" in name + "".join(value for _, value in request.query_params.multi_items()):
            raise UserError("The address holds a NUL character.")
        asked = Asked(request.query_params, name, await _body(request))
        return await run_in_threadpool(answer, asked)

    return endpoint


async def _body(request: Request) -> dict[str, object]:
    data = b""
    async for chunk in request.stream():
        if len(data := data + chunk) > MAX_BODY_BYTES:
            raise HTTPException(413, f"The body is over {MAX_BODY_BYTES:,} bytes")
    try:
        body = json.loads(data or b"{}")
    except (ValueError, RecursionError):
        body = None
    if not isinstance(body, dict):
        raise UserError("The body must be a JSON object. Nothing was changed.")
    return body


def _refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return _json({"error": f"{error.detail}: {request.url.path}"}, error.status_code)
    if isinstance(error, UnknownName):
        return _json({"error": str(error), "nearest": error.nearest}, 404)
    return _json({"error": str(error)}, 400 if isinstance(error, UserError) else 500)


def _json(report: Mapping[str, object], status: int = 200) -> Response:
    text = json.dumps(report, ensure_ascii=False, separators=(",", ":"))
    return Response(printable(text), status, media_type="application/json")
