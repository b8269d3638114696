"""Changing a node one bullet at a time. Every other line stays exactly as it was.

Our part of a section starts at a marker comment. A marker is left for each empty section too, so
that branches which add rules to different sections touch different lines, and merge cleanly.
"""

import re

from knowledge_graph.core.errors import UserError
from knowledge_graph.core.files import TextFile, printable
from knowledge_graph.documents import blocks
from knowledge_graph.documents.blocks import Block
from knowledge_graph.entries import markup, parser
from knowledge_graph.entries.model import Entry, Section
from knowledge_graph.runtime import formats
from knowledge_graph.runtime.knowledge.rules import RULES_FOLDER

VERSION = 1
MAX_LINES = 20

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)")
_BULLET = re.compile(r"[ \t]*(?:[-*+]|\d+[.)])")
_CONFLICT = re.compile(r"^<{7} ", re.MULTILINE)


class NodeFull(UserError):
    """One more rule would take our part of the node over MAX_LINES."""


class Editor:
    """The text of the node at `path`, and the edits that can be made to it."""

    def __init__(self, text: str, path: str) -> None:
        self.path = path
        self._newline = TextFile(text).newline
        self._unended = bool(text) and not text.endswith(("\n", "\r"))
        self._lines = _LINE.findall(text + self._newline * self._unended)
        if any(_CONFLICT.search(block.text) for block in self._blocks() if block.kind != "code"):
            raise UserError(f"{path} has a merge conflict. Nothing was changed: resolve it first.")
        comments = map(markup.comment_fields, self._lines)
        if any(formats.is_newer(fields, VERSION, "v") for fields in comments):
            raise UserError(str(formats.NewerFormatError(f"A rule in {path}")))

    @property
    def text(self) -> str:
        text = "".join(self._lines)
        return text.removesuffix(self._newline) if self._unended else text

    def add(self, rule: Entry, lead: str = "") -> None:
        """Put `rule` last in its section. `lead` opens a file that is still empty."""
        if not self._lines:
            # A path-scoped file is named for its one rule, so no branch will add another.
            sections = [rule.section] if self.path.startswith(RULES_FOLDER) else list(markup.TITLES)
            self._insert(0, [*lead.splitlines(), *map(_marker, sections)])
        if rule.section not in self._markers():
            self._mark(rule.section)
        at = self._end_of(rule.section)
        heading, bullet = self._context(at, rule.section)
        opening = [] if heading == _title(rule.section) else [f"## {markup.TITLES[rule.section]}"]
        self._insert(at, [*opening, *markup.rule_lines(rule, bullet)])
        self._check(rule)
        if lines_taken([each.rule for each in self._ours().values()]) > MAX_LINES:
            raise NodeFull(
                f"{self.path} already has {len(self._ours()) - 1} rules of ours, which is all that "
                f"fits in {MAX_LINES} lines. Nothing was changed: withdraw or replace one, or put "
                "this rule in a module further down."
            )

    def replace(self, rule: Entry) -> None:
        """Reword the rule with this id where it stands, or move it if its section has changed."""
        old = self._ours()[rule.id]
        if old.rule.section != rule.section:
            self.remove(rule.id)
            self.add(rule)
            return
        start = old.rule.line - 1
        bullet = _BULLET.match(markup.hidden_bullet(self._lines[start]) or self._lines[start])
        self._cut(old)
        self._insert(start, markup.rule_lines(rule, bullet[0] if bullet else "-"))
        self._check(rule)

    def remove(self, rule_id: str) -> None:
        """Take a rule out, with the heading and markers that only it needed."""
        while old := self._ours().get(rule_id):
            self._cut(old)
        found = self._blocks()
        for at in reversed(range(1, len(found))):
            is_empty = at + 1 == len(found) or _ends_list(found[at + 1])
            if is_empty and _is_our_heading(found[at], found[at - 1]):
                del self._lines[found[at - 1].end : found[at].end]
        if not self._ours():
            self._unmark()

    def _blocks(self) -> list[Block]:
        return blocks.split("".join(printable(line).rstrip("\r\n") + "\n" for line in self._lines))

    def _ours(self) -> dict[str, parser.Found]:
        found = parser.rules_in(self._blocks(), self.path, "")
        return {each.rule.id: each for each in found if each.rule.origin != "prose"}

    def _markers(self) -> dict[str, Block]:
        return {section: block for block in self._blocks() if (section := _marked(block))}

    def _insert(self, at: int, lines: list[str]) -> None:
        self._lines[at:at] = [line + self._newline for line in lines]

    def _cut(self, old: parser.Found) -> None:
        for span in reversed(old.spans):
            del self._lines[span]

    def _mark(self, section: Section) -> None:
        """Join the user's list under the same heading, or else start a part at the end."""
        found = self._blocks()
        if at := _list_end(found, section):
            self._insert(at, [_marker(section)])
            return
        marked = self._markers()
        missing = [each for each in markup.TITLES if each not in marked]
        markers = [_marker(each) for each in missing if not _list_end(found, each)]
        self._insert(len(self._lines), ["", *markers])

    def _unmark(self) -> None:
        found = self._blocks()
        for block, following in reversed(list(zip(found, [*found[1:], None], strict=False))):
            if _marked(block) and not (following and _is_our_heading(following, block)):
                del self._lines[block.start : block.end]
                if block.start and not self._lines[block.start - 1].strip():
                    del self._lines[block.start - 1]

    def _end_of(self, section: Section) -> int:
        """The line after the marker, its heading, and the bullets that follow them."""
        last = self._markers().get(section)
        if not last:
            raise self._unreadable()
        for block in self._blocks():
            if block.start >= last.end:
                is_rule = block.depth and block.kind != "heading"
                if not (is_rule or parser.is_rule_comment(block) or _is_our_heading(block, last)):
                    break
                last = block
        return last.end

    def _context(self, line: int, section: Section) -> tuple[str, str]:
        """The heading that `line` will stay under, if any, and the bullet mark to use there."""
        heading, bullet = "", "-"
        for block in self._blocks():
            if block.start < line and block.kind == "heading":
                heading, bullet = block.text.lower(), "-"
            elif block.start < line and _marked(block) not in ("", section):
                heading, bullet = "", "-"  # That section's own heading may come between.
            elif block.start < line and block.bullet in ("*", "+"):
                bullet = block.bullet
        return heading, bullet

    def _check(self, rule: Entry) -> None:
        written = self._ours().get(rule.id)
        if not written or (written.rule.text, written.rule.section) != (rule.text, rule.section):
            raise UserError(
                f"The rule would not read as one bullet in {self.path}. Nothing was changed: "
                "start it with a word, or put its first characters in backticks."
            )

    def _unreadable(self) -> UserError:
        return UserError(
            f"{self.path} ends inside a code block or a comment, which would swallow the rule. "
            "Nothing was changed: close it and try again."
        )


def lines_taken(ours: list[Entry]) -> int:
    """Our part as the model sees it: a title or a blank line, headings and bullets."""
    return 1 + len({rule.section for rule in ours}) + len(ours)


def _title(section: Section) -> str:
    return markup.TITLES[section].lower()


def _marker(section: Section) -> str:
    return markup.comment({"section": section})


def _marked(block: Block) -> str:
    return markup.comment_fields(block.text).get("section", "") if block.kind == "html" else ""


def _ends_list(block: Block) -> bool:
    return block.kind in ("heading", "html") and not parser.is_hidden_rule(block)


def _is_our_heading(block: Block, before: Block) -> bool:
    titles = (_title(section) for section in markup.TITLES if section == _marked(before))
    return block.kind == "heading" and block.text.lower() in titles


def _list_end(found: list[Block], section: Section) -> int:
    """The line after the user's own heading for `section`, if only a list stands below it."""
    for at, heading in enumerate(found):
        if heading.kind == "heading" and heading.text.lower() == _title(section):
            last = heading
            for block in found[at + 1 :]:
                is_repeat = block.kind == "heading" and block.text.lower() == _title(section)
                if (block.kind == "heading" and not is_repeat) or _marked(block):
                    break
                if block.kind not in ("bullet", "heading") and not parser.is_rule_comment(block):
                    return 0
                last = block
            return last.end
    return 0
