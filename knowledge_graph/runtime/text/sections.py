"""Fitting titled lists of lines into a token budget."""

from knowledge_graph.runtime.text import tokens

# Everything we inject starts with this, so that it is never taken for evidence later.
MARKER = "knowledge-graph:"


class EntryLine(str):
    """A line that gives an entry, so that its delivery can be counted."""

    id: str
    digest: str


def entry_line(text: str, entry_id: str, digest: str) -> EntryLine:
    line = EntryLine(text)
    line.id, line.digest = entry_id, digest
    return line


class Section:
    """Lines under a title, best first.

    `share` weighs its claim on the budget against the others', and `most` caps the lines shown.
    """

    def __init__(self, title: str, lines: list[str], share: int = 1, most: int = 100) -> None:
        self.title = title
        self.lines = lines
        self.share = share
        self.most = most

    def text(self, count: int) -> str:
        """The title and the first `count` lines, saying how many were left out."""
        if not count:
            return ""
        rest = len(self.lines) - count
        bullets = [f"- {line}" for line in self.lines[:count]]
        return "\n".join([self.title, *bullets, *([f"- and {rest} more"] if rest else [])])

    def cost(self, count: int) -> int:
        return tokens.estimate(self.text(count)) + 1 if count else 0

    def fitting(self, budget: int) -> int:
        # The last line may cost less than the remark that it is missing, so try the longest first.
        most = len(tokens.fitting(self.lines[: self.most], budget))
        return next(count for count in range(most, -1, -1) if self.cost(count) <= max(budget, 0))


def pack(sections: list[Section], budget: int) -> list[int]:
    """How many lines of each section fit.

    In order of priority, each gets its first line, then its share, and then what is still unused.
    """
    counts, costs = [0] * len(sections), [0] * len(sections)
    filled = [(index, section) for index, section in enumerate(sections) if section.lines]
    shares = sum(section.share for _, section in filled)
    for step in range(3):
        for index, section in filled:
            claim = (section.cost(1), budget * section.share // shares, budget)[step]
            room = min(claim, budget - sum(costs) + costs[index])
            if room > costs[index] and counts[index] < len(section.lines):
                counts[index] = section.fitting(room)
                costs[index] = section.cost(counts[index])
    return counts


def digests(sections: list[Section], counts: list[int]) -> dict[str, str]:
    """By id, of the entries among the lines that fit."""
    found = {}
    for section, count in zip(sections, counts, strict=True):
        for line in section.lines[:count]:
            if isinstance(line, EntryLine):
                found[line.id] = line.digest
    return found


def render(sections: list[Section], counts: list[int]) -> str:
    return "\n".join(filter(None, map(Section.text, sections, counts)))
