"""What is wrong in a file's own text: secrets, unfinished parts, length and citations."""

import re
from collections.abc import Iterator

from knowledge_graph.core import secret_scanner
from knowledge_graph.entries import editor, parser
from knowledge_graph.lint.page import Finding, Page

MAX_NODE_LINES = 200
MAX_SKILL_LINES = 500
MAX_NODE_BYTES = 32_768  # Codex reads no more than this of all its AGENTS.md files together.

_MARKS = "TODO|FIXME|TBD|待补充|待完善"
# As a marker, and not as a word in "leave no TODO comments".
_TODO = re.compile(
    rf"(?m)(?:^|(?<=[|:：(\[—→] )|(?<=[：(\[]))[*_\[]{{0,8}}({_MARKS})\b"
    r"(?! (?:comment|list|item|marker)|[./-]\w)"
    rf"|(?<![\w\"'/-])({_MARKS})(?=[:：]|\(\w|\.?$)"
)
_CONFLICT = re.compile(r"<{7} ")


def secrets(page: Page) -> Iterator[Finding]:
    """In code blocks and comments too, as those are committed like the rest."""
    for number, line in enumerate(page.text.split("\n"), 1):
        if kind := secret_scanner.find_secret(f"{line}\n"):
            message = f"seems to hold a secret ({kind}): remove it, and replace it if it is real"
            yield Finding(page.path, number, "secret", message)


def unfinished(page: Page) -> Iterator[Finding]:
    for line, found in page.matches(_TODO):
        message = f"{found[1] or found[2]} text, which agents read as guidance: finish or remove it"
        yield Finding(page.path, line, "todo", message)


def conflicts(page: Page) -> Iterator[Finding]:
    for line, _ in page.matches(_CONFLICT):
        yield Finding(page.path, line, "broken", "an unresolved merge conflict")


def length(page: Page) -> Iterator[Finding]:
    limit, lines = MAX_SKILL_LINES if page.is_skill else MAX_NODE_LINES, len(page.visible)
    size = len("\n".join(page.visible).encode())
    if lines > limit or (size > MAX_NODE_BYTES and not page.is_skill):
        over = f"{lines} lines, over {limit}" if lines > limit else f"{size // 1024} KiB, over 32"
        message = f"{over}, all loaded at once: move parts to the folders that they are about"
        yield Finding(page.path, 1, "too-long", message)


def our_rules(page: Page) -> Iterator[Finding]:
    ours = [e for e in parser.rules_in(page.blocks, page.path, "") if e.rule.origin != "prose"]
    seen = set()
    for each in ours:
        rule = each.rule
        if not each.citation:
            message = f"{rule.id} cites nothing: end it with a commit in parentheses, or (stated)"
            yield Finding(page.path, rule.line, "uncited", message)
        if rule.id in seen:
            yield Finding(page.path, rule.line, "broken", f"{rule.id} is here twice: keep one")
        seen.add(rule.id)
    if (lines := editor.lines_taken([each.rule for each in ours])) > editor.MAX_LINES:
        message = f"our rules take {lines} lines, over {editor.MAX_LINES}: withdraw some"
        yield Finding(page.path, ours[-1].rule.line, "too-long", message)
