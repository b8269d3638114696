"""PowerShell as a POSIX line that runs the same programs on the same files.

All that judges commands reads POSIX lines. The result is for reading, and is never run.
"""

from knowledge_graph.runtime.commands import cmdlets, powershell_words, shellwords
from knowledge_graph.runtime.commands.powershell_words import Statement, Word

_KEYWORDS = (
    "if elseif else for while do until switch try catch finally function filter param begin process"
    " end throw exit break continue class"
)
# What follows these is run. `=` is all that is left of `$name =`.
_LEADS = ("=", ".", "return")
# For the methods of `[System.IO.File]`, by how their names start.
_FILE_METHODS = {"read": "cat", "write": "set-content", "append": "add-content", "delete": "rm"}
_UNSAFE = frozenset(" \t\r\n'\"\\;&|()<>`#$")
_MAX_EVALUATIONS = 3


def as_posix(line: str, depth: int = 0) -> str:
    return _line(powershell_words.split(line), depth)


def script_of(arguments: list[str]) -> str:
    """What `pwsh -Command` or `cmd /c` is to run; empty if it is given no text."""
    for at, word in enumerate(arguments):
        if word.lower() == "/c" or (len(word) > 1 and "-command".startswith(word.lower())):
            return as_posix(" ".join(arguments[at + 1 :]))
    return ""


def _line(statements: list[Statement], depth: int) -> str:
    line = joiner = ""
    piped: list[str] = []
    for statement in statements:
        blocks = [block for word in statement.words + statement.outputs for block in word.blocks]
        parts = [f"( {inner} )" for block in blocks if (inner := _line(block, depth))]
        command, listed = _command(statement, piped, depth)
        piped = listed if statement.end == "|" else []
        if outputs := [word for word in statement.outputs if word.text.lower() != "$null"]:
            targets = [_quoted(_path(word)) for word in outputs]
            command = " > ".join([command or "echo", *targets])
        if text := "; ".join(filter(None, [*parts, command])):
            line += joiner + text
            joiner = f" {statement.end} " if statement.end in ("|", "&&", "||", "&") else "; "
    return line + " &" * (joiner == " & ")


def _command(statement: Statement, piped: list[str], depth: int) -> tuple[str, list[str]]:
    """The POSIX command, which is empty for a mere expression, and the paths that it lists."""
    words = statement.words
    while words and not words[0].is_quoted and words[0].text.lower() in _LEADS:
        words = words[1:]
    if not words:
        return "", []
    if not _names_program(words[0], statement.is_call):
        return _joined(_file_method(words[0])), []
    typed, arguments = words[0].text.lower(), [_resolved(word) for word in words[1:]]
    name = cmdlets.named(typed)
    if not shellwords.is_cmdlet(name):
        return _joined([_program(words[0]), *(_argument(w) for w in arguments)]), []
    if name == "invoke-expression" and arguments and depth < _MAX_EVALUATIONS:
        inner = as_posix(arguments[-1].text, depth + 1)
        return "; ".join(filter(None, [name, inner])), []
    call = cmdlets.Call(typed, arguments)
    if piped and name in ("remove-item", "move-item", "clear-content"):
        call.values.setdefault("path", piped)
    return _joined(call.words()), call.selected() if name in ("get-childitem", "get-item") else []


def _names_program(word: Word, is_call: bool) -> bool:
    text = word.text.lower()
    if word.blocks or not text or text.startswith("$"):
        return False
    return is_call or not (word.is_quoted or text[0] in "[!-@" or text in _KEYWORDS.split())


def _file_method(word: Word) -> list[str]:
    """The command that does what `[IO.File]::WriteAllText('a.txt', …)` does, and the like."""
    method = word.text.lower().partition("io.file]::")[2]
    program = next((p for start, p in _FILE_METHODS.items() if method.startswith(start)), "")
    if not (program and word.blocks and word.blocks[0]):
        return []
    return [program, word.blocks[0][0].words[0].items[0].replace("\\", "/")]


def _resolved(word: Word) -> Word:
    """`@('a', 'b')` and `(Join-Path a b)` as the paths that they come to."""
    if word.text != shellwords.OUTPUT or len(word.blocks) != 1 or len(word.blocks[0]) != 1:
        return word
    first, *rest = word.blocks[0][0].words
    if first.is_quoted and not rest:
        return first
    if first.text.lower() != "join-path":
        return word
    joined = Word(is_quoted=True)
    joined.items = ["/".join(part.text for part in rest if not part.text.startswith("-"))]
    return joined


def _program(word: Word) -> str:
    """Windows finds a program by any letter case, and `npm` there is `npm.cmd`."""
    folder, slash, name = _path(word).rpartition("/")
    if slash and not name.lower().endswith((".exe", ".cmd")):
        return folder + slash + name
    return folder + slash + name.lower().removesuffix(".exe").removesuffix(".cmd")


def _argument(word: Word) -> str:
    """A quoted backslash may be part of a pattern. A bare one parts folders."""
    return word.text if word.is_quoted else _path(word)


def _path(word: Word) -> str:
    return word.text.replace("\\", "/")


def _joined(words: list[str]) -> str:
    return " ".join(_quoted(word) for word in words if word != "--%")


def _quoted(word: str) -> str:
    if word and _UNSAFE.isdisjoint(word):
        return word
    return "'" + word.replace("'", "'\\''") + "'"
