"""What a commit message holds: an explanation, issue numbers, and the commits that it reverts."""

import re

_LENGTH = 20_000
_REVERTED = re.compile(r"\breverts? (?:commit\s+)?([0-9a-f]{7,40})\b", re.IGNORECASE)
_NUMBER = re.compile(
    r"(?<![\w&/])((?:[\w.-]{1,40}/[\w.-]{1,40})?[#!]\d{1,7})\b"
    r"|https?://\S{1,200}?/(?:issues|pull|merge_requests)/(\d+)"
    r"|\b((?!(?:UTF|SHA|ISO|RFC|AES|TLS|HTTP|MD|CRC|PEP|GPL|BSD)-)[A-Z][A-Z\d]{1,9}-\d{2,}(?:-\d+)?)\b"
)
_NO_PROSE = re.compile(
    r"^\s*(?:[\w-]+-(?:by|id|on|to):.*|#+ .*|-{3,}|[-*] \[[ x]\].*|This reverts commit \w+\.?"
    r"|\(cherry picked from.*|git-svn-id:.*"
    r"|(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?|refs?|bug|see):?(?: +\S*\d\S*)+)\s*$",
    re.IGNORECASE,
)


def explanation(body: str) -> str:
    """The body less its trailers, headings and check lists, with each paragraph on one line."""
    text = re.sub(r"<!--.*?(?:-->|\Z)", "", body[:_LENGTH], flags=re.DOTALL)
    kept = ["" if _NO_PROSE.match(line) else line for line in text.splitlines()]
    paragraphs = (" ".join(each.split()) for each in re.split(r"\n\s*\n", "\n".join(kept)))
    return "\n".join(filter(None, paragraphs))


def references(message: str) -> list[str]:
    """Issue and pull request numbers, and ticket keys."""
    found = _NUMBER.findall(message[:_LENGTH])
    return list(dict.fromkeys(number or key or f"#{linked}" for number, linked, key in found))


def reverted(body: str) -> list[str]:
    return _REVERTED.findall(body[:_LENGTH])
