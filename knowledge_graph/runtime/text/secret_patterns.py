"""Running the patterns that find secrets.

Each pattern has lower-case cues without which it cannot occur, which spare most texts the cost of
compiling it. Every unbounded repeat is possessive, so nothing backtracks. A group named `key` or
`password` must look like one, and any other must only be no placeholder.
"""

from __future__ import annotations

from knowledge_graph.runtime.text import secret_values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from knowledge_graph.runtime.text.secret_values import Span

    Form = tuple[str, tuple[str, ...], str]  # a kind, its cues and its pattern

WORD = r"""(?:'(?P<single>[^'\n]++)|"(?P<double>[^"\n]++)|(?P<secret>[^\s"'`-][^\s"'`]*+))"""


def find(text: str, lowered: str, forms: Iterable[Form], is_format: bool = False) -> Iterator[Span]:
    for kind, cues, pattern in forms:
        for cue in cues:
            if cue in lowered:
                yield from matches(text, kind, pattern, is_format)
                break


def matches(text: str, kind: str, pattern: str, is_format: bool = False) -> Iterator[Span]:
    import re

    for match in re.finditer(pattern, text):
        group = match.lastgroup or 0
        value = match[group]
        if group == "key":
            is_secret = secret_values.is_key(value)
        elif is_format:
            is_secret = value != secret_values.MASK and value[-12:].lower() != "x" * 12
        elif group == "password" and not secret_values.is_password(value):
            is_secret = False
        else:
            is_secret = secret_values.is_literal(value) and not _is_port(match[0], value)
        if is_secret:
            yield *match.span(group), kind


def _is_port(command: str, value: str) -> bool:
    """As in `docker run --name mysql -p3306:3306`."""
    numbers = value.removesuffix("/tcp").removesuffix("/udp")
    is_number = numbers.replace(":", "").replace(".", "").isdigit()
    return is_number and "-p" in command and (":" in value or len(value) < 6)
