"""Serving the dashboard on loopback."""

import errno
import os
import secrets
import socket

import uvicorn

from knowledge_graph.core.errors import UserError
from knowledge_graph.dashboard import access, accounts, app
from knowledge_graph.dashboard.live import Feed
from knowledge_graph.runtime.project import Project

_HOST = "127.0.0.1"
_PORTS_TRIED = 100


class Dashboard(uvicorn.Server):
    """Holds its port from the moment it is made, and answers during `serve_forever`."""

    def __init__(self, project: Project, port: int, with_key: bool = False) -> None:
        self._socket = _listen(port)
        # Or a reply on a connection in use waits some 40 ms between its headers and its body.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._feed = Feed(project)
        self.port: int = self._socket.getsockname()[1]
        self.url = f"http://{_HOST}:{self.port}/"
        token = secrets.token_urlsafe(32)
        self.browser_url = self.url
        if with_key or not accounts.knows_browsers():
            self.browser_url += f"?{access.KEY_PARAMETER}={token}"
        config = uvicorn.Config(
            app.build(project, self._feed, token),
            log_level="error",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=5,
        )
        super().__init__(config)

    def serve_forever(self) -> None:
        self.run([self._socket])

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._feed.close()  # An open page would otherwise hold the server up.
        await super().shutdown(sockets)


def _listen(first: int) -> socket.socket:
    ports = range(first, min(first + _PORTS_TRIED, 65_536))
    for port in ports:
        try:
            return socket.create_server((_HOST, port))
        except OSError as error:
            # Windows reserves ranges of ports, and calls those forbidden.
            if error.errno != errno.EADDRINUSE and os.name != "nt":
                reason = os.strerror(error.errno or 0)
                raise UserError(f"Port {port}: {reason}. Choose another with --port.") from error
    raise UserError(f"Ports {first} to {ports[-1]} are all in use. Choose another with --port.")
