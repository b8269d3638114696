"""Splitting a line of PowerShell into statements, without running or expanding anything."""

from knowledge_graph.runtime.commands.shellwords import MAX_NESTING, MAX_PIECES, OUTPUT

_BLANKS = " \t\r"
_SEPARATORS = ("&&", "||", "\n", ";", "|", "&")
_WORD_ENDS = frozenset(_BLANKS + "\n;|&)}")
_SPECIAL = _WORD_ENDS | frozenset("'\"`$@({,")
_CLOSERS = {"(": ")", "{": "}"}
_STREAMS = "123456*"


class Word:
    """One argument. `a, b` is one with two items, and `blocks` are those in its brackets."""

    def __init__(self, is_quoted: bool = False) -> None:
        self.items = [""]
        self.is_quoted = is_quoted
        self.blocks: list[list[Statement]] = []

    @property
    def text(self) -> str:
        return ",".join(self.items)


class Statement:
    """A command or an expression, with the files it is redirected to and the operator after it."""

    def __init__(self) -> None:
        self.words: list[Word] = []
        self.outputs: list[Word] = []
        self.is_call = False  # It opens with `&`, so even a quoted text names a program.
        self.end = ""

    def awaits_program(self) -> bool:
        return not self.words or self.words[-1].text.lower() in ("=", "return")


def split(line: str) -> list[Statement]:
    """Malformed text gives what could be read, never an error."""
    if not line.isascii():  # PowerShell takes typographic quotes for plain ones.
        line = line.translate(str.maketrans("‘’“”", "''\"\""))
    return _Reader(line).block("")


class _Reader:
    def __init__(self, line: str) -> None:
        self.line = line
        self.at = 0
        self.pieces = 0
        self.depth = 0

    def block(self, closer: str) -> list[Statement]:
        found = [Statement()]
        self.depth += 1
        while (character := self._peek()) and not (closer and self._take(closer)):
            statement = found[-1]
            if character in _BLANKS + ")}":
                self.at += 1
            elif self._skip_comment() or self._take("`\n", "`\r\n"):
                continue
            elif statement.awaits_program() and self._take("&"):
                statement.is_call = True
            elif separator := self._take(*_SEPARATORS):
                if statement.words:
                    statement.end = separator
                    found.append(Statement())
            elif not self._redirect(statement):
                statement.words.append(self._word(is_first=not statement.words))
        self.depth -= 1
        return [statement for statement in found if statement.words]

    def _peek(self) -> str:
        self.pieces += 1
        is_within_limits = self.pieces <= MAX_PIECES and self.depth <= MAX_NESTING
        if not is_within_limits:
            self.at = len(self.line)
        return self.line[self.at : self.at + 1]

    def _take(self, *options: str) -> str:
        for option in options:
            if self.line.startswith(option, self.at):
                self.at += len(option)
                return option
        return ""

    def _until(self, end: str) -> str:
        found = self.line.find(end, self.at)
        start, self.at = self.at, len(self.line) if found < 0 else found
        return self.line[start : self.at]

    def _skip(self, characters: str) -> None:
        while self.at < len(self.line) and self.line[self.at] in characters:
            self.at += 1

    def _skip_comment(self) -> bool:
        opener = self._take("<#", "#")
        if opener:
            self._until("\n" if opener == "#" else "#>")
            self._take("#>")
        return bool(opener)

    def _redirect(self, statement: Statement) -> bool:
        if self.line[self.at] in _STREAMS and self.line.startswith(">", self.at + 1):
            self.at += 1
        if not self._take(">>", ">"):
            return False
        if not self._take("&1", "&2"):
            self._skip(_BLANKS)
            statement.outputs.append(self._word())
        return True

    def _word(self, is_first: bool = False) -> Word:
        word = Word(self.line.startswith(("'", '"', "@'", '@"'), self.at))
        if is_first and self._assignment():
            word.items = ["="]
            return word
        start = self.at
        while character := self._peek():
            if character in _BLANKS and self._comma_follows():
                continue
            # After a quoted text, `>` redirects even with no blank before it.
            if character in _WORD_ENDS or (character == ">" and self.at > start):
                break
            if self._take(","):
                self._skip(_BLANKS + "\n")
                word.items.append("")
            else:
                piece = self._piece(word)
                word.items[-1] += piece
        return word

    def _assignment(self) -> bool:
        """Pass over `$name =`, if that is next."""
        target, sign, _ = self.line[self.at : self.at + 100].partition("=")
        name = target.rpartition("]")[2].rstrip(" +").removeprefix("$")
        is_variable = "$" in target and name.replace(":", "_").replace(".", "_").isidentifier()
        if not (sign and is_variable and target[0] in "$["):
            return False
        self.at += len(target) + 1
        return True

    def _comma_follows(self) -> bool:
        self._skip(_BLANKS)
        if self.line.startswith(",", self.at):
            return True
        self.at -= 1
        return False

    def _piece(self, word: Word) -> str:
        if opener := self._take("@'\n", "@'\r\n", '@"\n', '@"\r\n'):
            self.at -= 1
            text = self._until(f"\n{opener[1]}@")
            self.at += 3
            return text[1:]
        if self._take("'"):
            text = self._until("'")
            self.at += 1
            return text + "'" * self.line.startswith("'", self.at)
        if self._take('"'):
            return self._double_quoted(word)
        if self._take("${"):
            text = self._until("}")
            self.at += 1
            return f"${text}"
        if opener := self._take("$(", "@(", "@{", "(", "{"):
            word.blocks.append(self.block(_CLOSERS[opener[-1]]))
            return OUTPUT
        self._take("`")
        start = self.at
        self.at += 1
        while self.at < len(self.line) and self.line[self.at] not in _SPECIAL:
            self.at += 1
        return self.line[start : self.at]

    def _double_quoted(self, word: Word) -> str:
        parts = []
        while character := self.line[self.at : self.at + 1]:
            self.at += 1
            if character == '"' and not self._take('"'):
                break
            if character == "`":
                character = self.line[self.at : self.at + 1]
                self.at += 1
            elif character == "$" and self._take("("):
                word.blocks.append(self.block(")"))
                character = OUTPUT
            parts.append(character)
        return "".join(parts)
