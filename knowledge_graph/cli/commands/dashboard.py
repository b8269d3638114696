import importlib
import os
import sys
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import suppress

import click

from knowledge_graph.cli.options import Report, in_project, reports
from knowledge_graph.cli.output import bold, dim, say
from knowledge_graph.runtime.project import Project

PORT = 3423


def show(report: Report) -> None:
    moved = f"Port {report['asked']} is in use. " * (report["asked"] not in (0, report["port"]))
    say("Dashboard at", bold(report["browser_url"]), dim(f"({moved}Ctrl-C stops it.)"))


@click.command("dashboard")
@click.option(
    "--port",
    type=click.IntRange(0, 65_535),
    default=PORT,
    help=f"Where to listen ({PORT}), or else on the next free port; 0 for any.",
)
@click.option(
    "--open/--no-open", "opens", default=None, help="Open a browser (at a desktop's terminal)."
)
@click.option(
    "--key", is_flag=True, help="Put a key in the address, for a browser in another account."
)
@reports(show, runs_on=True)
@in_project
def command(project: Project, port: int, opens: bool | None, key: bool = False) -> Iterator[Report]:
    """See in a browser what is known, where agents are blind, and what waits for review.

    Only your account can reach the page, and it loads nothing from the network. With --json,
    one line gives the `url` and `port`.

    \b
    Example:
      kg dashboard --port 8080 --no-open
    """
    # By name, as one face does not import another. It is slow to import, too.
    server = importlib.import_module("knowledge_graph.dashboard.server")
    dashboard = server.Dashboard(project, port, key)
    address = dashboard.browser_url
    yield {"url": dashboard.url, "browser_url": address, "port": dashboard.port, "asked": port}
    if _has_desktop() if opens is None else opens:
        # Some browsers do not return until they are closed.
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    with suppress(KeyboardInterrupt):
        dashboard.serve_forever()


def _has_desktop() -> bool:
    """Without one, a text browser would take over the terminal."""
    has_screen = sys.platform != "linux" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}
    return sys.stdout.isatty() and bool(has_screen)
