"""Regular expressions for hooks, where compiling one costs far more than running it."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


class Cued:
    """An expression that cannot match without one of its `cues`, and is not compiled until then."""

    def __init__(self, expression: str, *cues: str) -> None:
        self._expression = expression
        self._cues = cues or ("",)

    def match(self, text: str) -> re.Match[str] | None:
        return re.match(self._expression, text) if self._may_match(text) else None

    def search(self, text: str) -> re.Match[str] | None:
        return re.search(self._expression, text) if self._may_match(text) else None

    def sub(self, replacement: str | Callable[[re.Match[str]], str], text: str) -> str:
        return re.sub(self._expression, replacement, text) if self._may_match(text) else text

    def _may_match(self, text: str) -> bool:
        return any(map(text.__contains__, self._cues))
