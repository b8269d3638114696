"""What a check reports, and the findings that the team has accepted."""

from __future__ import annotations

from knowledge_graph.runtime import localfiles
from knowledge_graph.runtime.guard import fingerprints

TYPE_CHECKING = False
if TYPE_CHECKING:
    from knowledge_graph.runtime.project import Project

UNDOES_FIX = "undoes-fix"
BREAKS_RULE = "breaks-rule"
PROTECTED_PATH = "protected-path"
OWED_STEP = "owed-step"
LOOSE_CHECK = "loose-check"
FORGOT_FILE = "forgot-file"

# One finding a line: its id, then words for people.
ACCEPTED_FILE = ".knowledge/accepted.txt"

_QUOTE_TOKENS = 24


class Finding:
    """`source` is the commit, the rule or the companion file that the finding rests on.

    Its `id` comes from `identity`, which holds no line number, so that it lasts as the file grows.
    """

    __slots__ = ("id", "kind", "line", "message", "path", "source")

    def __init__(
        self, kind: str, path: str, line: int, message: str, source: str, identity: str
    ) -> None:
        self.kind = kind
        self.path = path
        self.line = line
        self.message = message
        self.source = source
        self.id = f"{kind.partition('-')[2]}-{fingerprints.number(identity) % 16**8:08x}"

    def __str__(self) -> str:
        return f"{self.path}:{self.line} {self.message}"


def unaccepted(project: Project, findings: list[Finding]) -> list[Finding]:
    text = localfiles.read_text(project.path(ACCEPTED_FILE)) if findings else ""
    accepted = {word for line in text.lower().splitlines() for word in line.split()[:1]}
    return [finding for finding in findings if finding.id not in accepted]


def quoted(line: str) -> str:
    """A line of code as a message shows it: short, and with no secret."""
    from knowledge_graph.runtime.text import masking

    return f"`{masking.shorten(line, _QUOTE_TOKENS)}`"
