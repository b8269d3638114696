"""An edit as the checks see it, whichever host or git command it came from."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

CONTEXT_LINES = 3
MAX_FILE_BYTES = 1_000_000


class Hunk:
    """Adjacent lines of one file that were replaced. `line` is where `added` starts.

    `around` holds unchanged lines on either side, if they are known.
    """

    __slots__ = ("added", "around", "line", "path", "removed")

    def __init__(
        self,
        path: str,
        removed: Iterable[str] = (),
        added: Iterable[str] = (),
        line: int = 1,
        around: Iterable[str] = (),
    ) -> None:
        self.path = path
        self.removed = list(removed)
        self.added = list(added)
        self.line = max(line, 1)
        self.around = list(around)


def from_patch(path: str, lines: list[str], start: int = 1) -> list[Hunk]:
    """The hunks in diff lines that begin with ` `, `-` or `+`; `start` numbers the first."""
    lines = [line for line in lines if not line.startswith("\\")]
    found = []
    removed_so_far = 0
    for first, end in _changed_runs(lines):
        removed = [line[1:] for line in lines[first:end] if line[0] == "-"]
        added = [line[1:] for line in lines[first:end] if line[0] == "+"]
        near = lines[max(0, first - CONTEXT_LINES) : first] + lines[end : end + CONTEXT_LINES]
        around = [line[1:] for line in near if line[:1] == " "]
        found.append(Hunk(path, removed, added, start + first - removed_so_far, around))
        removed_so_far += len(removed)
    return found


def side(lines: list[str], sign: str) -> list[str]:
    """What diff lines say of the text before the change, for `-`, or after it, for `+`."""
    return [line[1:] for line in lines if line.startswith((" ", sign))]


def git_arguments(command: str, *options: str) -> tuple[str, ...]:
    """The arguments that make git print what `from_diff` reads, whatever the user has set."""
    # A large file then counts as binary, and a partial clone fails instead of downloading.
    return (
        *("-c", f"core.bigFileThreshold={MAX_FILE_BYTES}", "-c", "protocol.allow=never"),
        *("-c", "diff.suppressBlankEmpty=false", command, f"-U{CONTEXT_LINES}", "-l300"),
        *("--relative", "--src-prefix=a/", "--dst-prefix=b/", "--ignore-submodules=all"),
        *("--no-ext-diff", "--no-textconv", "--no-color", *options),
    )


def from_diff(lines: Iterable[str]) -> Iterator[list[Hunk]]:
    """The hunks of each file in git's unified diff. A deleted file keeps its old name."""
    path, start = "", 0
    body: list[str] = []
    found: list[Hunk] = []
    for line in lines:
        if start and line[:1] in " +-\\":
            body.append(line.removesuffix("\r"))
            continue
        found += from_patch(path, body, start)
        body, start = [], 0
        if line.startswith("@@ "):
            start = max(1, int(line.split(" ", 3)[2].partition(",")[0]))
        elif line.startswith(("--- ", "+++ ")) and line[4:] != "/dev/null":
            path = unquoted(line[4:].removesuffix("\t"))[2:]
        elif line.startswith("diff ") and found:
            yield found
            found = []
    if found := found + from_patch(path, body, start):
        yield found


def between(path: str, before: str, after: str) -> list[Hunk]:
    """The hunks that turn one text into the other, in linear time, which `difflib` cannot."""
    old, new = split_lines(before), split_lines(after)
    head, tail = _common_ends(old, new)
    first, rest = max(0, head - CONTEXT_LINES), max(0, tail - CONTEXT_LINES)
    old, new = old[first : len(old) - rest], new[first : len(new) - rest]
    patch: list[str] = []
    old_at = new_at = 0
    for old_end, new_end in [*_anchors(old, new), (len(old), len(new))]:
        patch += _replacement(old[old_at:old_end], new[new_at:new_end])
        old_at, new_at = old_end, new_end
    return from_patch(path, patch, first + 1)


def _common_ends(old: list[str], new: list[str]) -> tuple[int, int]:
    shorter = min(len(old), len(new))
    head = next((i for i in range(shorter) if old[i] != new[i]), shorter)
    return head, next((i for i in range(shorter - head) if old[~i] != new[~i]), shorter - head)


def _anchors(old: list[str], new: list[str]) -> Iterator[tuple[int, int]]:
    """Where lines that occur once on each side stand, as far as they keep their order."""
    in_old, in_new = _only_places(old), _only_places(new)
    last = -1
    for line, place in in_new.items():
        if place >= 0 and in_old.get(line, -1) > last:
            last = in_old[line]
            yield last, place


def _only_places(lines: list[str]) -> dict[str, int]:
    places: dict[str, int] = {}
    for place, line in enumerate(lines):
        places[line] = -1 if line in places else place
    return places


def _replacement(old: list[str], new: list[str]) -> list[str]:
    head, tail = _common_ends(old, new)
    end = len(new) - tail
    sides = (new[:head], old[head : len(old) - tail], new[head:end], new[end:])
    return [sign + line for sign, part in zip(" -+ ", sides, strict=True) for line in part]


def split_lines(text: str) -> list[str]:
    """Lines as git and editors count them, unlike `splitlines`, which breaks at a form feed."""
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


def size(hunks: Iterable[Hunk]) -> int:
    return sum(len(hunk.removed) + len(hunk.added) for hunk in hunks)


def _changed_runs(lines: list[str]) -> Iterator[tuple[int, int]]:
    first = None
    for number, line in enumerate([*lines, " "]):
        if line[:1] in ("-", "+"):
            first = number if first is None else first
        elif first is not None:
            yield first, number
            first = None


def unquoted(name: str) -> str:
    """Git writes a name that holds a quote, a backslash or a control character as C would."""
    if not name.startswith('"'):
        return name
    escaped = name[1:-1].encode("utf-8", "surrogateescape")
    return escaped.decode("unicode_escape").encode("latin-1").decode("utf-8", "surrogateescape")
