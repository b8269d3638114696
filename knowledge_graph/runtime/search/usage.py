"""How often each file was suggested and opened lately, read from the end of the event log."""

from __future__ import annotations

from knowledge_graph.runtime import events

TYPE_CHECKING = False
if TYPE_CHECKING:
    from knowledge_graph.runtime.project import Project

VIA_HINT = "prompt"  # Only a hint is delivered at that moment with a path.
MAX_LIFT = 0.1
_HALF_LIFT = 3


class Usage:
    def __init__(self) -> None:
        self.suggested = 0
        self.opened = 0  # on purpose, and not because the host loaded it
        self.followed = 0  # suggested, and then opened or loaded in the same session

    @property
    def lift(self) -> float:
        """What its score is multiplied by."""
        uses = self.opened + 2 * self.followed
        return 1 + MAX_LIFT * uses / (uses + _HALF_LIFT)


def recent(project: Project, size: int = 1_000_000) -> dict[str, Usage]:
    """By path, for the Markdown files named in the last `size` bytes of the log."""
    found: dict[str, Usage] = {}
    pending: dict[str, object] = {}  # by path, the session that it was last suggested to
    for event in events.recent(project, size, holding=b'.md"'):
        kind, path = event["e"], event["p"]
        usage = found.setdefault(path, Usage())
        if kind == events.DELIVERED and event.get("via") == VIA_HINT:
            usage.suggested += 1
            pending[path] = event.get("s")
        elif kind in (events.READ, events.OPENED, events.LOADED):
            usage.opened += kind != events.LOADED
            # The MCP server and the command line do not know their session.
            if path in pending and event.get("s") in (None, pending[path]):
                usage.followed += 1
                del pending[path]
    return found
