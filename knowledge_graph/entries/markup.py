"""How a rule of ours is spelled in a node: a bullet, its citation, and a comment below it."""

import json
import re
from collections.abc import Mapping, Sequence

from knowledge_graph.entries.model import Entry, Section
from knowledge_graph.runtime.knowledge import comments

TITLES: dict[Section, str] = {
    "prohibition": "Prohibitions",
    "when-changing": "When Changing",
    "convention": "Conventions",
}

# With this key, which names its successor, a rule is all comment: its bullet is under `HIDDEN`.
SUPERSEDED = "superseded"
HIDDEN = "bullet"
# A rule's section, where its words alone would suggest another.
UNDER = "under"
# Stands where a committed rule was, so that git has a line to merge another branch's rule at.
VACANCY = "<!-- kg vacant -->"

CODE_SPAN = re.compile(r"(?<!`)(`{1,3})(?!`)(.{1,500}?)(?<!`)\1(?!`)", re.DOTALL)

_BARE_VALUE = re.compile(r"[\w.,:/@#+-]+")
WORDED_BY, AGENT = "worded", "agent"  # Without this key, the words are a person's.
_CITATION = re.compile(r" \((stated|observed|agent|[0-9a-f]{7,40}(?:, ?[0-9a-f]{7,40})*)\)$")


def comment(fields: Mapping[str, str]) -> str:
    return f"<!-- kg {' '.join(f'{key}={_quoted(value)}' for key, value in fields.items())} -->"


def comment_fields(line: str) -> dict[str, str]:
    """The keys and values of one of our comments; none for any other line."""
    return comments.fields(line)


def rule_lines(rule: Entry, bullet: str = "-") -> list[str]:
    source = AGENT if rule.meta.get(WORDED_BY) == AGENT else "stated"
    cited = ", ".join(rule.evidence) or ("observed" if rule.origin == "failure" else source)
    origin = {} if rule.origin == "stated" else {"origin": rule.origin}
    said, fields = f"{bullet} {rule.text} ({cited})", {"id": rule.id, **origin, **rule.meta}
    return [comment(fields | {HIDDEN: said})] if SUPERSEDED in fields else [said, comment(fields)]


def hidden_bullet(line: str) -> str:
    """The bullet, with its mark, that the comment of a superseded rule holds; else empty."""
    fields = comment_fields(line)
    return fields.get(HIDDEN, "") if SUPERSEDED in fields else ""


def split_citation(text: str) -> tuple[str, str]:
    """A bullet's statement, and what it cites: commits, `stated`, `observed` or nothing."""
    found = _CITATION.search(text)
    return (text[: found.start()], found[1]) if found else (text, "")


def commented(bullets: Sequence[str]) -> int:
    """Which of the bullets above a rule's comment is the rule: the last that cites, else the last.

    Enter at the end of our bullet puts the user's next one between it and its comment.
    """
    cited = (at for at, text in enumerate(bullets) if _CITATION.search(text))
    return max(cited, default=len(bullets) - 1)


def commits_in(citation: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[0-9a-f]{7,40}", citation))


def _quoted(value: str) -> str:
    if _BARE_VALUE.fullmatch(value) and "--" not in value:
        return value
    # Still a JSON string, but with nothing in it that could end the comment.
    return json.dumps(value, ensure_ascii=False).replace("--", r"-\u002d").replace(">", r"\u003e")
