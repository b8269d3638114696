"""What kind of commit this is, by its message, its author and its files."""

import re
from collections.abc import Sequence

from knowledge_graph.mining import fix_signs
from knowledge_graph.runtime import filekinds
from knowledge_graph.runtime.guard import fingerprints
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
_TICKET = re.compile(r"^(?:[\[(]?(?:(?!cve|bug|defect)[a-z][a-z\d]+-|#)\d+[\])]?[\s:,|-]*)+")
_AREA = re.compile(r"^(?:\[[^\]]{1,30}\]:? ?|[\w./,()!+-]{1,40}: )+")
_FIX_TYPE = re.compile(r"\W*(?:bug|(?:bug|hot)?fix)\s*[(:!\]]")
_NO_BUG = re.compile(
    r"^\W*(?:docs?|tests?|style|chore|ci|build(?=\()|feat|feature|refactor|perf)\s*[(:!\]]"
    r"|^(?:docs?|tests?|ci)/\S+:|^\S+: (?:refactor|clean-?up|cosmetics?):"
    r"|^(?:📝|✨|🎨|♻|✅|⚡|💚|🚨|✏|:(?:memo|sparkles|art|recycle|zap|green_heart|pencil2):)"
    r"|\bfix\w*\W+(?:\w+\W+){0,2}?(?:typos?|spelling|grammar|wording|lint\w*|clippy|mypy|flake8"
    r"|formatting|style|indent\w*|white ?space|comments?|docs?|docstrings?|document\w+ion|warnings?"
    r"|tests?|ci|examples?|typing|type (?:hints?|errors?)|annotations?|findings?)"
    r"(?: issues?| errors?)?\W*(?:$|in\b|on\b|and\b|for\b|\(?#)"
    r"|\b(?:fix|correct)\w* (?:\S+ ){0,2}(?:docs|docstrings?|document\w+ion|warnings?|codespell"
    r"|pep ?8|mypy|pyright|eslint)\b"
    r"|\bfix.* in (?:\S+ ){0,2}(?:docs|docstrings?|comments?)\W*(?:\d+\))?$"
    r"|^fix\w* (?:(?:an?|the|broken|failing) )+(?:tests?|links)\b|\bclippy\b|^tidy-?up:"
    r"|\(deps\)|\btypos?\b|\bcompiler warnings?\b|\bflak(?:y|iness)\b|错别字|опечат|tippfehler"
)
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
    if subject.startswith("Merge pull request ") and body.strip():
        subject, _, body = body.strip().partition("\n")  # GitHub puts the title in the body.
    subject = _TICKET.sub("", subject.lower())
    if _NO_BUG.search(subject) or (paths and not any(map(filekinds.is_shipped, paths))):
        return False
    if _FIX_TYPE.match(subject):
        return True
    shipped = [hunk for hunk in changed if filekinds.is_shipped(hunk.path)]
    if is_routine(subject) or (shipped and all(map(_only_comments, shipped))):
        return False
    if is_revert(subject):
        return True
    title = _AREA.sub("", subject)
    points = fix_signs.in_title(title) + fix_signs.in_body(body)
    points += fix_signs.in_changelog(paths, changed)
    # Both go by the change's size, so only one counts.
    weak = fix_signs.in_small_patch(title, body, shipped) if probably else 0
    return points + (weak or fix_signs.in_shape(paths, shipped)) >= fix_signs.ENOUGH


def _only_comments(hunk: Hunk) -> bool:
    return not fingerprints.of_all((*hunk.removed, *hunk.added), hunk.path)
