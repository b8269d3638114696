"""Changing a node one bullet at a time. Every other line stays exactly as it was.

Our part of a section starts at a marker comment. A marker is left for each empty section too, so
that branches which add rules to different sections touch different lines. Every block has a blank
line before it, which is how Markdown formatters would leave it.
"""

import re
from dataclasses import replace
from itertools import pairwise

from knowledge_graph.core.errors import UserError
from knowledge_graph.core.files import TextFile, printable
from knowledge_graph.documents import blocks
from knowledge_graph.documents.blocks import Block
from knowledge_graph.entries import generated, markup, parser, prose
from knowledge_graph.entries.model import Entry, Section
from knowledge_graph.runtime import formats

VERSION = 1
MAX_LINES = 20

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)")
_BULLET = re.compile(r"[ \t]*(?:[-*+]|\d+[.)])")
# With a line after the last rule, git keeps its removal apart from the addition of a next one.
_END = "<!-- kg section=end -->"
_UNFORMATTED = "<!-- prettier-ignore -->"
# What a formatter would escape or respell, outside code.
_MARKUP = re.compile(r"[*\\~\[]|\b_|_\b")


class NodeFull(UserError):
    """One more rule would take our part of the node over MAX_LINES."""


class Editor:
    """The text of the node at `path`, and the edits that can be made to it.

    `is_rewrapped` says that the project's formatter breaks long lines.
    """

    def __init__(self, text: str, path: str, is_rewrapped: bool = False) -> None:
        self.path = path
        self._is_rewrapped = is_rewrapped
        self._newline = TextFile(text).newline
        self._unended = bool(text) and not text.endswith(("\n", "\r"))
        self._lines = _LINE.findall(text + self._newline * self._unended)
        if any(block.kind == "conflict" for block in self._blocks()):
            raise UserError(f"{path} has a merge conflict. Nothing was changed: resolve it first.")
        comments = map(markup.comment_fields, self._lines)
        if any(formats.is_newer(fields, VERSION, "v") for fields in comments):
            raise UserError(str(formats.NewerFormatError(f"A rule in {path}")))

    @property
    def text(self) -> str:
        text = "".join(self._lines)
        return text.removesuffix(self._newline) if self._unended else text

    def is_for(self, rule: Entry) -> bool:
        """Whether the file is named for this one rule, so that no branch will add another."""
        return self.path.endswith(f"{rule.id}.md")

    def add(self, rule: Entry, lead: str = "") -> None:
        """Put `rule` last in its section. `lead` opens a file that is still empty."""
        is_alone = self.is_for(rule)
        if not self._lines:
            markers = map(_marker, [rule.section] if is_alone else markup.TITLES)
            self._insert(0, [*lead.splitlines(), *_spaced(*markers)][not lead :])
        self._drop_old_vacancies()
        if rule.section not in self._markers():
            self._mark(rule.section)
        at = self._end_of(rule.section)
        heading, bullet = self._context(at, rule.section)
        opening = [] if heading == _title(rule.section) else [f"## {markup.TITLES[rule.section]}"]
        closing = [_END] if at == len(self._lines) and not is_alone else []
        self._insert(at, [*_spaced(*opening), "", *self._spelled(rule, bullet), *_spaced(*closing)])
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
        first = self._lines[old.rule.line - 1]
        bullet = _BULLET.match(markup.hidden_bullet(first) or first)
        start = self._cut(old)
        self._insert(start, self._spelled(rule, bullet[0] if bullet else "-"))
        self._check(rule)

    def remove(self, rule_id: str, keep_place: bool = False) -> None:
        """Take a rule out, with the heading and markers that only it needed.

        `keep_place` is for a rule that other branches have, and may be adding theirs after.
        """
        while old := self._ours().get(rule_id):
            comment = self._lines[old.spans[-1].stop - 1].strip()
            start = self._cut(old)
            if keep_place and not self._is_followed(start):
                # Git needs one unchanged line before the next rule. Older nodes have no blank one.
                is_spaced = start < len(self._lines) and not self._lines[start].strip()
                is_kept = not (is_spaced or markup.hidden_bullet(comment))
                self._insert(start, [markup.VACANCY, comment] if is_kept else [markup.VACANCY])
            else:
                self._close_gap(start)
        found = self._blocks()
        for at in reversed(range(1, len(found))):
            is_empty = at + 1 == len(found) or _ends_list(found[at + 1])
            if is_empty and _is_our_heading(found[at], found[at - 1]):
                del self._lines[found[at - 1].end : found[at].end]
        if not self._ours() and markup.VACANCY not in self.text:
            self._unmark()

    def _blocks(self) -> list[Block]:
        return blocks.split("".join(printable(line).rstrip("\r\n") + "\n" for line in self._lines))

    def _ours(self) -> dict[str, parser.Found]:
        found = parser.rules_in(self._blocks(), self.path, "")
        return {each.rule.id: each for each in found if each.rule.origin != "prose"}

    def _markers(self) -> dict[str, Block]:
        return {
            section: block
            for block in self._unmanaged()
            if (section := parser.marked_section(block))
        }

    def _unmanaged(self) -> list[Block]:
        """The blocks that no other tool will write over."""
        managed = generated.managed_lines(self._lines)
        return [block for block in self._blocks() if block.start not in managed]

    def _spelled(self, rule: Entry, bullet: str) -> list[str]:
        if rule.section != prose.section_of(rule.text):
            rule = replace(rule, meta={**rule.meta, markup.UNDER: rule.section})
        *said, comment = markup.rule_lines(rule, bullet)
        if not said:
            return [comment]
        is_at_risk = self._is_rewrapped or _MARKUP.search(markup.CODE_SPAN.sub("x", rule.text))
        return [_UNFORMATTED, *said, "", comment] if is_at_risk else [*said, "", comment]

    def _insert(self, at: int, lines: list[str]) -> None:
        self._lines[at:at] = [line + self._newline for line in lines]

    def _cut(self, old: parser.Found) -> int:
        """Returns the line at which the rule began."""
        for span in reversed(old.spans):
            del self._lines[span]
        start: int = old.spans[0].start
        if start and self._lines[start - 1].strip() == _UNFORMATTED:
            start -= 1
            del self._lines[start]
        return start

    def _close_gap(self, at: int) -> None:
        """Drop the blank line that stood before a block, unless the next one needs it."""
        is_text = any(b.start == at and b.kind not in ("heading", "html") for b in self._blocks())
        if at and not self._lines[at - 1].strip() and not is_text:
            del self._lines[at - 1]

    def _is_followed(self, at: int) -> bool:
        """Whether more of a section's list comes after this line."""
        following = next((block for block in self._blocks() if block.start >= at), None)
        return bool(following and _is_in_list(following))

    def _drop_old_vacancies(self) -> None:
        for block, following in reversed(list(pairwise(self._blocks()))):
            has_comment = following.start == block.end and parser.is_rule_comment(following)
            end = following.end if has_comment else block.end
            if block.text.strip() == markup.VACANCY and self._is_followed(end):
                del self._lines[block.start : end]
                self._close_gap(block.start)

    def _mark(self, section: Section) -> None:
        """Join the user's list under the same heading, or else start a part at the end."""
        found = self._unmanaged()
        if at := _list_end(found, section):
            self._insert(at, _spaced(_marker(section)))
            return
        marked = self._markers()
        missing = [each for each in markup.TITLES if each not in marked]
        markers = [_marker(each) for each in missing if not _list_end(found, each)]
        self._insert(len(self._lines), _spaced(*markers))

    def _unmark(self) -> None:
        found = self._blocks()
        for block, following in reversed(list(zip(found, [*found[1:], None], strict=False))):
            if parser.marked_section(block) and not (
                following and _is_our_heading(following, block)
            ):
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
                if not (_is_in_list(block) or _is_our_heading(block, last)):
                    break
                last = block
        return last.end

    def _context(self, line: int, section: Section) -> tuple[str, str]:
        """The heading that `line` will stay under, if any, and the bullet mark to use there."""
        heading, bullet = "", "-"
        for block in self._blocks():
            if block.start < line and block.kind == "heading":
                heading, bullet = block.text.lower(), "-"
            elif block.start < line and parser.marked_section(block) not in ("", section):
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


def _spaced(*lines: str) -> list[str]:
    return [each for line in lines for each in ("", line)]


def _holds_a_place(block: Block) -> bool:
    return block.kind == "html" and block.text.strip() in (markup.VACANCY, _UNFORMATTED)


def _is_in_list(block: Block) -> bool:
    is_item = bool(block.depth) and block.kind != "heading"
    return is_item or parser.is_rule_comment(block) or _holds_a_place(block)


def _ends_list(block: Block) -> bool:
    is_part = parser.is_hidden_rule(block) or _holds_a_place(block)
    return block.kind in ("heading", "html") and not is_part


def _is_our_heading(block: Block, before: Block) -> bool:
    titles = (
        _title(section) for section in markup.TITLES if section == parser.marked_section(before)
    )
    return block.kind == "heading" and block.text.lower() in titles


def _list_end(found: list[Block], section: Section) -> int:
    """The line after the user's own heading for `section`, if only a list stands below it."""
    for at, heading in enumerate(found):
        if heading.kind == "heading" and heading.text.lower() == _title(section):
            last = heading
            for block in found[at + 1 :]:
                is_repeat = block.kind == "heading" and block.text.lower() == _title(section)
                if (block.kind == "heading" and not is_repeat) or parser.marked_section(block):
                    break
                if block.kind not in ("bullet", "heading") and not parser.is_rule_comment(block):
                    return 0
                last = block
            return last.end
    return 0
