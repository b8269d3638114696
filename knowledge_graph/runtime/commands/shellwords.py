"""Splitting a shell command line into simple commands, without running or expanding anything.

`shlex` knows neither redirects nor here-documents, and imports `re`.
"""

# A here-document or a quoted text is one piece, however long.
MAX_PIECES = 4000

_BLANKS = " \t\r"
_SEPARATORS = "\n;&|()`"
_WORD_ENDS = frozenset(_BLANKS + _SEPARATORS + "<>")
_SPECIAL = _WORD_ENDS | frozenset("'\"\\")
_REDIRECTS = ("&>>", "<<<", "<<-", "&>", ">>", ">|", ">&", "<&", "<<", "<>", ">", "<")


class Command:
    """One program's words without their quotes, and its `(operator, target)` redirects.

    `end` is the character that ended it, such as `|`, `;` or `(`; empty for the last.
    """

    def __init__(self) -> None:
        self.words: list[str] = []
        self.redirects: list[tuple[str, str]] = []
        self.end = ""


def split(line: str) -> list[Command]:
    """The commands of `line` in order. Malformed text gives what could be read, never an error."""
    return _Reader(line).commands()


class _Reader:
    def __init__(self, line: str) -> None:
        self.line = line
        self.at = 0
        self.pieces = 0
        self.open_documents: list[str] = []

    def commands(self) -> list[Command]:
        found = [Command()]
        while character := self._peek():
            if character in _BLANKS:
                self.at += 1
            elif self.line.startswith("\\\n", self.at):
                self.at += 2
            elif character == "#":
                self._until("\n")
            elif self.line.startswith(_REDIRECTS, self.at):
                found[-1].redirects.append(self._redirect())
            elif character in _SEPARATORS:
                found[-1].end = character
                found.append(Command())
                self.at += 1
                if character == "\n":
                    self._skip_documents()
            else:
                word = self._word()
                # The 2 of `2>` belongs to the redirect.
                if not (word.isdigit() and self.line.startswith(("<", ">"), self.at)):
                    found[-1].words.append(word)
        return found

    def _peek(self) -> str:
        self.pieces += 1
        return self.line[self.at : self.at + 1] if self.pieces <= MAX_PIECES else ""

    def _until(self, end: str) -> str:
        found = self.line.find(end, self.at)
        start, self.at = self.at, len(self.line) if found < 0 else found
        return self.line[start : self.at]

    def _redirect(self) -> tuple[str, str]:
        operator = next(each for each in _REDIRECTS if self.line.startswith(each, self.at))
        self.at += len(operator)
        while self.line.startswith((" ", "\t"), self.at):
            self.at += 1
        target = self._word()
        if operator in ("<<", "<<-"):
            self.open_documents.append(target)
        return operator, target

    def _skip_documents(self) -> None:
        for delimiter in self.open_documents:
            while self.at < len(self.line):
                text = self._until("\n")
                self.at += 1
                if text.strip() == delimiter:
                    break
        self.open_documents = []

    def _word(self) -> str:
        word = ""
        while (character := self._peek()) and character not in _WORD_ENDS:
            self.at += 1
            if character == "'":
                word += self._until("'")
                self.at += 1
            elif character == '"':
                word += self._double_quoted()
            elif character == "\\":
                word += self.line[self.at : self.at + 1].strip("\n")
                self.at += 1
            else:
                word += character + self._plain()
        return word

    def _plain(self) -> str:
        start = self.at
        while self.at < len(self.line) and self.line[self.at] not in _SPECIAL:
            self.at += 1
        return self.line[start : self.at]

    def _double_quoted(self) -> str:
        parts = []
        while True:
            parts.append(self._until('"'))
            self.at += 1
            backslashes = len(parts[-1]) - len(parts[-1].rstrip("\\"))
            if backslashes % 2 == 0 or self.at >= len(self.line):
                break
        pieces = '"'.join(parts).split("\\\\")
        return "\\".join(piece.replace('\\"', '"').replace("\\$", "$") for piece in pieces)
