"""The errors in a command's output, reduced to what stays the same when one comes back."""

from __future__ import annotations

import re

from knowledge_graph.runtime.text import tokens
from knowledge_graph.runtime.text.cued import Cued

MAX_PROBLEMS = 8

_MAX_OUTPUT = 200_000
_MAX_LINE = 400
_LOOK_AHEAD = 12

_PLACE = r"(?P<file>[^\s:(]*\.\w+)[:(](?P<line>\d+)(?:[:,]\d+)?\)?"
_COMPILER = Cued(rf"(?:^|\s|:){_PLACE}(?::| -) (?:fatal )?error(?P<text>[ :\[].+)", "error")
_RUSTC = Cued(r"error(?P<text>(?:\[E\d+\])?: .+)", "error")
_LINKER = Cued(
    r"(?:undefined reference to|multiple definition of|undefined symbol:) [^\s;]+",
    "undefined ",
    "multiple ",
)
_PANIC = Cued(rf"thread '(?P<test>[^']+)'.* panicked at {_PLACE}", "panicked")
_EXCEPTION = Cued(
    rf"(?:E +|{_PLACE}: )?(?:\w+\.)*(?P<text>(?:[A-Z]\w*)?(?:Error|Exception)\b(?: \[\w+\])?: .+"
    r"|[A-Z]\w+(?:Error|Exception)$|(?<=[ ])assert .+)",
    "Error",
    "Exception",
    "assert ",
)
# Whatever its name, the first line that pytest marks is the exception.
_MARKED = Cued(r"E +(?:\w+\.)*(?P<text>[A-Z]\w+: .+)", "E ")
_FRAME = Cued(rf'File "(?P<quoted>[^"]+)", line \d+|^{_PLACE}: in ', 'File "', ": in ")
_RAISED_AT = Cued(rf"^{_PLACE}: \w+$|^\s+at .*?(?P<script>[^\s:(]+):\d+:\d+\)?$")
_TEST = Cued(
    r"_+ (?:ERROR at \w+ of )?(?:\w+\.)*(\w\S*) _+$|(?:FAIL|ERROR): (\w+) \(",
    "_ ",
    "FAIL: ",
    "ERROR: ",
)
_SUMMARY = Cued(
    r"(?:FAILED|ERROR) (?P<file>\S+?)::(?:\w+::)*(?P<test>\S+)(?: - (?P<text>.+))?",
    "FAILED ",
    "ERROR ",
)
_CUE = Cued(
    r"(?i)error|fail|fatal|panic|denied|not found|no such|cannot|assert|expect|receiv|\.\w+:\d+"
)
_TOTALS = Cued(r"(?i)^exit code|^\W*\d+ (?:failed|errors?)\b|^make.*\*\*\*|^FAIL(?:ED)?\W*$")

_TEMPORARY = Cued(
    r"(?i)(?<![\w./\\~-])(?:[a-z]:)?[\w./\\~-]*[/\\](?:tmp|temp|var/folders)[/\\][^\s'\"`:,)]+",
    "/",
    "\\",
)
_VOLATILE = Cued(
    r"(?i)\b0x[0-9a-f]{6,}\b|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b[0-9a-f]{12,}\b"
    r"|\b\d{4}-\d\d-\d\d[T ][\d:.,]+Z?|\b\d\d:\d\d:\d\d[\d.,]*|\b\d[\d.]* ?(?:[mµn]?s|seconds)\b"
    r"|\b(?:mon|tue|wed|thu|fri|sat|sun) \w{3} +\d+ [\d:]{8} \d{4}"
    r"|(?:(?<=\bline )|(?<=\bpid )|(?<=\bpid=)|(?<=localhost:)|(?<=0\.0\.1:))\d+"
    r"|(?<=[a-z])[:(]\d+(?:[:,]\d+)?\)?(?=[:\s]|$)| \[-W[\w=+-]+\]|\btmp\w{6,}",
)
_FOLDERS = Cued(r"(?<![\w.~@/\\-])(?:[A-Za-z]:)?(?:[\w.~@-]*+[/\\])+(?=[\w-]+\.\w+)", "/", "\\")
_QUOTES = str.maketrans('‘’`"', "''''")


class Problem:
    """One error. `details` tell apart errors with one message, as far as the output gives them."""

    def __init__(self, text: str, file: str = "", **details: str) -> None:
        self.text = text.strip(" :")
        self.message = steady(self.text)
        self.details = {name: "".join(steady(value).split()) for name, value in details.items()}
        self.details["file"] = steady(file).replace("\\", "/").rpartition("/")[2]


def problems(output: str, *, guess: bool = True) -> list[Problem]:
    """The first few errors. With `guess`, output in no known format counts as one error."""
    output = tokens.uncoloured(tokens.ends(output, _MAX_OUTPUT))
    lines = [line[:_MAX_LINE].rstrip() for line in output.splitlines()]
    found = _from_compilers(lines) + _from_programs(lines)
    # Pytest cuts its summary to the terminal's width, and what is left fits many errors.
    if not found and guess and not any(map(_SUMMARY.match, lines)):
        found = _from_anything(lines)
    unique = {(each.message, *each.details.values()): each for each in found}
    return list(unique.values())[:MAX_PROBLEMS]


def sounds_bad(output: str) -> bool:
    """Whether output speaks of a failure, other than to count none."""
    return bool(re.search(r"(?i)(?<!\b0 )(?<!\bno )\b(?:errors?|failed|failures?)\b", output))


def steady(text: str) -> str:
    """`text` without line numbers, times, addresses, folders and temporary names."""
    text = _TEMPORARY.sub(_temporary_name, text.translate(_QUOTES))
    text = _VOLATILE.sub("", _FOLDERS.sub("", text))
    return " ".join(text.replace("AssertionError: assert ", "assert ").split())


def _temporary_name(path: re.Match[str]) -> str:
    """The file's own name, unless that is made up too."""
    name = re.split(r"[/\\]", path[0])[-1]
    return name if re.fullmatch(r"(?!tmp|cc)[A-Za-z_-]+\d?\.\w+", name) else "tmp"


def _from_compilers(lines: list[str]) -> list[Problem]:
    found = []
    for at, line in enumerate(lines):
        after = lines[at + 1 : at + _LOOK_AHEAD]
        if match := _COMPILER.search(line):
            found.append(_compiled(match["text"], match, after))
        elif (match := _RUSTC.match(line)) and after and "--> " in after[0]:
            if place := re.search(_PLACE, after[0]):
                found.append(_compiled(match["text"], place, after))
        elif match := _LINKER.search(line):
            found.append(Problem(match[0]))
        elif match := _PANIC.match(line):
            values = [each for each in after[1:3] if each.lstrip().startswith(("left:", "right:"))]
            text = " ".join(after[:1] + values)
            found.append(Problem(text, match["file"], test=match["test"]))
        if len(found) >= MAX_PROBLEMS:
            break
    return found


def _compiled(text: str, place: re.Match[str], after: list[str]) -> Problem:
    quoted = (re.match(rf"\s*{place['line']} +\|?(.*)", line) for line in after)
    code = next((match[1] for match in quoted if match), "")
    if not place["file"].endswith(".rs"):
        return Problem(text, place["file"], code=code)
    # Rust's short format puts after the message what its long one puts under the code.
    short = re.fullmatch(r"((?:\[\w+\])?: (?:[^`]|`[^`]*`)+?): (.+)", text)
    marked = (re.search(r"\^ (\w.*)", line) for line in after)
    label = short[2] if short else next((match[1] for match in marked if match), "")
    return Problem(short[1] if short else text, place["file"], code=code, label=label)


def _from_programs(lines: list[str]) -> list[Problem]:
    """Exceptions and failed assertions, as Python, pytest and Node print them."""
    found: list[Problem] = []
    test = file = code = ""
    for at, line in enumerate(lines):
        if match := _TEST.match(line):
            test, file, code = match[1] or match[2], "", ""
        elif match := _FRAME.search(line):
            file, code = match["quoted"] or match["file"], "".join(lines[at + 1 : at + 2])
        elif line.startswith(">   "):
            file, code = "", line[1:]
        elif len(found) < MAX_PROBLEMS and (match := _exception(line, lines[at - 1])):
            where = match.groupdict().get("file") or file
            where = where or _raised_at(lines[at + 1 : at + _LOOK_AHEAD])
            found.append(_raised(match["text"], where, code.removeprefix("E "), test))
            file = code = ""
    return _with_summary(found, lines)


def _exception(line: str, previous: str) -> re.Match[str] | None:
    if _RAISED_AT.match(line):
        return None  # It repeats the exception's name alone.
    return _EXCEPTION.match(line) or (None if previous.startswith("E ") else _MARKED.match(line))


def _raised(text: str, file: str, code: str, test: str) -> Problem:
    # A crash is the same whichever test runs into it, but an assertion belongs to its test.
    is_assertion = text.startswith(("assert ", "AssertionError", "Failed: "))
    return Problem(text, file, code=code, **({"test": test} if is_assertion else {}))


def _raised_at(after: list[str]) -> str:
    places = filter(None, map(_RAISED_AT.match, after))
    return next((match["file"] or match["script"] for match in places), "")


def _with_summary(found: list[Problem], lines: list[str]) -> list[Problem]:
    """Pytest's closing lines name the tests, and are all that there is with `--tb=no`."""
    rows = [match for line in lines if (match := _SUMMARY.match(line))][:MAX_PROBLEMS]
    if not found:
        whole = [row for row in rows if row["text"] and not row["text"].endswith("...")]
        return [_raised(row["text"], "", "", row["test"]) for row in whole]
    for problem in found:
        if problem.details.get("test") == "":
            starts = ((row, steady(row["text"] or "").removesuffix("...")) for row in rows)
            tests = (row["test"] for row, start in starts if problem.message.startswith(start))
            problem.details["test"] = "".join(steady(next(tests, "")).split())
    return found


def _from_anything(lines: list[str]) -> list[Problem]:
    """The lines that sound like an error, each with the next, or else the last ones."""
    lines = [line for line in lines if line and not _TOTALS.search(line)]
    cued = [at for at, line in enumerate(lines) if _CUE.search(line)][:MAX_PROBLEMS]
    telling = [lines[at] for at in sorted({*cued, *(at + 1 for at in cued)}) if at < len(lines)]
    return [Problem(" ".join(telling or lines[-3:]))] if lines else []
