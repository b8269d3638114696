"""Who is answered: the owner's own pages and programs, and for a write only with the token."""

import hmac
import re

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders, QueryParams
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from knowledge_graph.dashboard import accounts

TOKEN_HEADER = "X-KG-Token"
KEY_PARAMETER = "key"  # The token again, where a browser can send no header.

# Any port, for a tunnel. Any other name is a site that has pointed its DNS at this machine.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?", re.IGNORECASE)
# The page's code is the same for everyone, and a browser asks for it without the key.
_PAGE_FILE = re.compile(r"(/map|/views)?/[\w-]+\.(js|css|svg)")
_STRANGER = (
    "The dashboard answers only the account that started it. "
    "If that is you, open the address that `kg dashboard --key` prints."
)
_HEADERS = {
    # Trusted types make the browser itself refuse to parse a string as HTML.
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Access:
    def __init__(self, app: ASGIApp, token: str) -> None:
        self.app = app
        self.token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        reason = self._objection(scope["method"], scope["path"], Headers(scope=scope))
        if not reason and not await self._is_welcome(scope):
            reason = _STRANGER
        answer = JSONResponse({"error": reason}, 403) if reason else self.app
        await answer(scope, receive, send_with_headers)

    async def _is_welcome(self, scope: Scope) -> bool:
        key = QueryParams(scope["query_string"]).get(KEY_PARAMETER, "")
        if self._is_token(Headers(scope=scope).get(TOKEN_HEADER, key)):
            return True
        if _PAGE_FILE.fullmatch(scope["path"]):
            return True
        client, server = scope.get("client"), scope.get("server")
        return bool(
            client and server and await run_in_threadpool(accounts.is_owner, client, server)
        )

    def _is_token(self, given: str) -> bool:
        return hmac.compare_digest(given.encode(), self.token.encode())

    def _objection(self, method: str, path: str, headers: Headers) -> str:
        host = headers.get("host", "")
        if not _LOOPBACK.fullmatch(host):
            return "The dashboard answers only as 127.0.0.1 or localhost."
        is_foreign = headers.get("origin", f"http://{host}") != f"http://{host}"
        # An image or a script is asked for without an Origin. A link to the page is welcome.
        is_embedded = path != "/" and headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if is_foreign or is_embedded:
            return "The dashboard does not answer other sites."
        has_token = self._is_token(headers.get(TOKEN_HEADER, ""))
        if method not in ("GET", "HEAD") and not has_token:
            return f"A write needs this run's token in {TOKEN_HEADER}. Nothing was changed."
        return ""
