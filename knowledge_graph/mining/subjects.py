"""What kind of commit this is, by its message, its author and its files."""

import re
from collections.abc import Sequence

from knowledge_graph.runtime import filekinds
from knowledge_graph.runtime.guard.hunks import Hunk

_ROUTINE = re.compile(
    r"\bdeps(?:-dev)?\b|\bdependenc(?:y|ies)\b.*\b(?:to|from) v?\d|\bbump(?:s|ed)?\b|\bunpin\b"
    r"|^\W*(?:\w+(?:\(.*?\))?: )?(?:release|cut|prepare|pin|upgrade)\b.*\d\.\d"
    r"|\bprepar\w+\b.*\brelease\b|^\W*release\b[:( ]|^(?:v|version )?\d+\.\d+\S*(?: \(#\d+\))?$"
    r"|\bupdate\b.*(?:\bdependenc|\bto v?\d+\.\d)",
    re.IGNORECASE,
)
_BOT = re.compile(r"\[bot\]|^(?:bot|renovate|dependabot)\b|[-_.]bot@")
_REVERT = re.compile(r"^(?:[\w/(), -]{1,40}: ?)?revert\b", re.IGNORECASE)
_COSMETIC = re.compile(
    r"^(?:docs?|style|ci|chore|tests?)\b[:(]|\b(?:typos?|spelling|lint\w*|clippy|formatting)\b",
    re.IGNORECASE,
)


def is_routine(subject: str, author: str = "") -> bool:
    """A release or a dependency update: its files go together by a script, not by their design."""
    return bool(_ROUTINE.search(subject) or _BOT.search(author))


def is_revert(subject: str) -> bool:
    return bool(_REVERT.match(subject))


def is_cosmetic(subject: str) -> bool:
    return bool(_COSMETIC.search(subject))


def is_fix(
    subject: str,
    body: str = "",
    paths: Sequence[str] = (),
    changed: Sequence[Hunk] = (),
    *,
    probably: bool = False,
) -> bool:
    """Whether a commit mends or reverts what is shipped, and not tests, docs, style or speed.

    `paths` are all the files that it touched. The more that is given, the better the verdict.
    `probably` also counts signs that are too weak to raise an alarm on.
    """
    from knowledge_graph.mining import fix_signs  # Slow to load, and a question needs none of it.

    if subject.startswith("Merge pull request ") and body.strip():
        subject, _, body = body.strip().partition("\n")  # GitHub puts the title in the body.
    subject = fix_signs.TICKET.sub("", subject.lower())
    if fix_signs.NO_BUG.search(subject) or (paths and not any(map(filekinds.is_shipped, paths))):
        return False
    if fix_signs.FIX_TYPE.match(subject):
        return True
    shipped = [hunk for hunk in changed if filekinds.is_shipped(hunk.path)]
    if is_routine(subject) or (shipped and all(map(fix_signs.only_comments, shipped))):
        return False
    if is_revert(subject):
        return True
    title = fix_signs.AREA.sub("", subject)
    points = fix_signs.in_title(title) + fix_signs.in_body(body)
    points += fix_signs.in_changelog(paths, changed)
    # Both go by the change's size, so only one counts.
    weak = fix_signs.in_small_patch(title, body, shipped) if probably else 0
    return points + (weak or fix_signs.in_shape(paths, shipped)) >= fix_signs.ENOUGH
