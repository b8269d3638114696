"""Which of the commits that changed a line most likely gives its reason."""

import math
import os
import re
from typing import NamedTuple

from knowledge_graph.mining import subjects
from knowledge_graph.mining.reasons import likeness, messages
from knowledge_graph.mining.reasons.commits import UNCOMMITTED, Commit
from knowledge_graph.mining.reasons.trail import Touch, Trail
from knowledge_graph.runtime import filekinds, git, localfiles

IGNORE_FILE = ".git-blame-ignore-revs"

_UPKEEP = re.compile(
    r"\b(?:refactor\w*|renam\w+|mov(?:e[sd]?|ing)|clean(?:s|ed)?[- ]?ups?|tidy\w*|simplif\w+"
    r"|re-?(?:format|indent|organi[sz]|structur|writ|work)\w*|split|extract|factor out|moderni[sz]e"
    r"|white ?space|code style|black|prettier|rustfmt|fmt|flake8|pep-?8|pyupgrade|isort|ruff"
    r"|type (?:hints?|annotations?|checking)|typing|mypy|warnings?)\b",
    re.IGNORECASE,
)
_FOCUSED_LINES = 30
_SWEPT_LINES = 5


class Reason(NamedTuple):
    commit: Commit
    role: str  # wrote, changed or moved
    score: float


def ranked(folder: str, trail: Trail, total: int) -> list[Reason]:
    """The likeliest first. `total` is the weight of the words that were asked about."""
    skipped = (UNCOMMITTED, *_ignored(folder))
    found = []
    for name, touches in trail.touches.items():
        if not name.startswith(skipped):
            commit = trail.commits[name]
            score = _share(commit, touches, total) * _focus(commit) * _candour(commit, touches)
            found.append(Reason(commit, _role(touches), score))
    return sorted(found, key=lambda reason: -reason.score)


def _ignored(folder: str) -> list[str]:
    configured = git.ask(folder, "config", "--path", "--get-all", "blame.ignoreRevsFile")
    names = {IGNORE_FILE, *filter(None, configured.split("\n"))}
    texts = (localfiles.read_text(os.path.join(folder, name)) for name in names)
    return re.findall(r"^\W?\s*([0-9a-f]{7,})\b", "\n".join(texts).lower(), re.MULTILINE)


def _role(touches: list[Touch]) -> str:
    if any(touch.is_new and touch.line.trust == 1 for touch in touches):
        return "wrote"
    is_change = any(touch.written or touch.dropped or touch.is_new for touch in touches)
    return "changed" if is_change else "moved"


def _share(commit: Commit, touches: list[Touch], total: int) -> float:
    """How much of the lines is this commit's work. One word may be the point, hence the root."""
    credit = 0.0
    for touch in touches:
        is_alive = likeness.weight(touch.line.words) * 2 >= total / len(touches)
        own = likeness.weight(touch.written) + likeness.weight(touch.dropped) * is_alive / 2
        credit += own * touch.line.trust * (0.25 if _is_swept(commit, touch) else 1)
    floor = 0.25 * max(touch.line.trust for touch in touches)
    return floor + math.sqrt(min(1, credit / max(total, 1)))


def _is_swept(commit: Commit, touch: Touch) -> bool:
    """Whether the commit made the same replacement in many places, as a renaming does."""
    if touch.is_new or not touch.dropped:
        return False
    removed = (line for hunk in commit.changed for line in hunk.removed)
    alike = sum(touch.dropped <= likeness.words(line) for line in removed)
    return alike >= _SWEPT_LINES or not commit.changed


def _focus(commit: Commit) -> float:
    """The message of a small commit is about each of its lines."""
    return 1 / math.sqrt(1 + commit.size / _FOCUSED_LINES)


def _candour(commit: Commit, touches: list[Touch]) -> float:
    """How likely the message is to give a reason, and one for these lines."""
    subject, explanation = commit.subject, messages.explanation(commit.body)
    is_upkeep = _UPKEEP.search(subject) or subjects.is_cosmetic(subject)
    factor = 1.0
    if commit.is_fix:
        factor = 1.5
    elif is_upkeep or subjects.is_routine(subject) or len(commit.parents) > 1:
        factor = 0.4
    if explanation or messages.references(subject):
        factor *= 1.2
    changed = " ".join(word for touch in touches for word in touch.written | touch.dropped)
    if _stems(changed) & _stems(f"{subject} {explanation}"):
        factor *= 1.4
    return factor


def _stems(text: str) -> set[str]:
    words = filekinds.words(" ".join(re.findall(r"\w+", text)))
    return {word[:5] for word in words if len(word) > 3}
