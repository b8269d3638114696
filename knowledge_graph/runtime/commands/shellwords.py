"""Splitting a shell command line into simple commands, without running or expanding anything.

`shlex` knows neither redirects nor here-documents, and imports `re`.
"""

# A here-document or a quoted text is one piece, however long.
MAX_PIECES = 4000
MAX_NESTING = 20
# What a word holds in place of a command's output.
OUTPUT = "$(…)"

_BLANKS = " \t\r"
_SEPARATORS = "\n;&|()"
_WORD_ENDS = frozenset(_BLANKS + _SEPARATORS + "<>")
_SPECIAL = _WORD_ENDS | frozenset("'\"\\$`")
_REDIRECTS = ("&>>", "<<<", "<<-", "&>", ">>", ">|", ">&", "<&", "<<", "<>", ">", "<")
_JOINERS = ("&&", "||", "|&")
_VERBS = (
    "add clear compare compress convertfrom convertto copy disable enable expand export foreach"
    " format get import install invoke join measure move new out pop publish push read register"
    " remove rename resolve restart select send set sort split start stop tee test uninstall"
    " unregister update wait where write"
)


class Command:
    """One program's words without their quotes, and its `(operator, target)` redirects.

    `end` is the operator that ended it, such as `|`, `&&` or `(`; empty for the last.
    """

    def __init__(self, end: str = "") -> None:
        self.words: list[str] = []
        self.redirects: list[tuple[str, str]] = []
        self.end = end
        self.wrappers: list[str] = []  # Such as `sudo` or `CI=1`, once `shell` has taken them off.


def split(line: str) -> list[Command]:
    """The commands of `line` in order. Malformed text gives what could be read, never an error.

    Those of a `$(…)` come as a subshell, before the command that takes their output.
    """
    reader = _Reader(line)
    reader.read_until("")
    return reader.found


def is_cmdlet(program: str) -> bool:
    """Whether it has the form of a PowerShell command's name, such as `Get-Content`."""
    verb, _, noun = program.lower().partition("-")
    return noun.isalpha() and verb in _VERBS.split()


class _Reader:
    def __init__(self, line: str) -> None:
        self.line = line
        self.at = 0
        self.pieces = 0
        self.closers: list[str] = []  # What ends each substitution that is being read.
        self.open_documents: list[tuple[str, str]] = []
        self.found: list[Command] = []

    def read_until(self, closer: str) -> None:
        command, subshells = Command(), 0
        self.closers.append(closer)
        while (character := self._peek()) and (character != closer or subshells):
            if character in _BLANKS:
                self.at += 1
            elif self.line.startswith("\\\n", self.at):
                self.at += 2
            elif character == "#":
                self._until("\n")
            elif self.line.startswith(("<(", ">("), self.at):
                self.at += 2
                command.words.append(self._substitution(")"))
            elif self.line.startswith(_REDIRECTS, self.at):
                command.redirects.append(self._redirect())
            elif character in _SEPARATORS:
                # Neither a pattern of `case` nor the name of a new function is run.
                if (character == ")" and not subshells) or self.line.startswith("()", self.at):
                    command.words = []
                subshells = max(0, subshells + (character == "(") - (character == ")"))
                command.end = self._separator()
                self.found.append(command)
                command = Command()
            else:
                word = self._word()
                # The 2 of `2>` belongs to the redirect.
                if not (word.isdigit() and self.line.startswith(("<", ">"), self.at)):
                    command.words.append(word)
        self.closers.pop()
        command.end = ")" if closer else ""
        self.found.append(command)

    def _peek(self) -> str:
        self.pieces += 1
        return self.line[self.at : self.at + 1] if self.pieces <= MAX_PIECES else ""

    def _until(self, end: str) -> str:
        found = self.line.find(end, self.at)
        start, self.at = self.at, len(self.line) if found < 0 else found
        return self.line[start : self.at]

    def _separator(self) -> str:
        pair = self.line[self.at : self.at + 2]
        separator = pair if pair in _JOINERS else pair[0]
        self.at += len(separator)
        if separator == "\n":
            self._skip_documents()
        return separator

    def _redirect(self) -> tuple[str, str]:
        operator = next(each for each in _REDIRECTS if self.line.startswith(each, self.at))
        self.at += len(operator)
        while self.line.startswith((" ", "\t"), self.at):
            self.at += 1
        target = self._word()
        if operator in ("<<", "<<-"):
            self.open_documents.append((target, "\t " if operator == "<<-" else ""))
        return operator, target

    def _skip_documents(self) -> None:
        for delimiter, indent in self.open_documents:
            while self.at < len(self.line):
                text = self._until("\n")
                self.at += 1
                if text.lstrip(indent).rstrip() == delimiter:
                    break
        self.open_documents = []

    def _word(self) -> str:
        word = ""
        while (character := self._peek()) and character not in _WORD_ENDS:
            if character == self.closers[-1]:
                break
            self.at += 1
            if character == "'":
                word += self._until("'")
                self.at += 1
            elif character == '"':
                word += self._double_quoted()
            elif character == "\\":
                word += self.line[self.at : self.at + 1].strip("\n")
                self.at += 1
            elif self.line.startswith("$'", self.at - 1):
                word += self._escaped_text()
            elif character in "$`":
                word += self._expansion(character)
            else:
                word += character + self._plain()
            if word.endswith("=") and self.line.startswith("(", self.at):  # An array.
                word += self._until(")")
                self.at += 1
        return word

    def _plain(self) -> str:
        start = self.at
        while self.at < len(self.line) and self.line[self.at] not in _SPECIAL:
            self.at += 1
        return self.line[start : self.at]

    def _expansion(self, opener: str) -> str:
        """What starts with the `$` or the backtick that was just read."""
        if opener == "`":
            return self._substitution("`")
        for start, end in (("((", "))"), ("{", "}")):
            if self.line.startswith(start, self.at):
                text = self._until(end)
                self.at += len(end)
                return f"${text}{end}"
        if self.line.startswith("(", self.at):
            self.at += 1
            return self._substitution(")")
        return "$"

    def _substitution(self, closer: str) -> str:
        if len(self.closers) > MAX_NESTING:
            self.at = len(self.line)
        else:
            self.found.append(Command("("))
            self.read_until(closer)
            self.at += 1
        return OUTPUT

    def _escaped_text(self) -> str:
        """The text of `$'…'`, in which a backslash protects a quote."""
        start = self.at = self.at + 1
        while self.line[self.at : self.at + 1] not in ("", "'"):
            self.at += 2 if self.line[self.at] == "\\" else 1
        self.at += 1
        return self.line[start : self.at - 1]

    def _double_quoted(self) -> str:
        parts = []
        while character := self.line[self.at : self.at + 1]:
            self.at += 1
            if character == '"':
                break
            if character == "\\" and self.line.startswith(('"', "\\", "$", "`"), self.at):
                character = self.line[self.at]
                self.at += 1
            elif character in "$`":
                character = self._expansion(character)
            parts.append(character)
        return "".join(parts)
