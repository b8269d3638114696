"""Whether an edit undoes a fix: it brings back what the fix removed, or drops what it added."""

from __future__ import annotations

from knowledge_graph.runtime.guard import arguments, fingerprints
from knowledge_graph.runtime.guard.finding import UNDOES_FIX, Finding, quoted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from sqlite3 import Connection

    from knowledge_graph.runtime.guard.hunks import Hunk

PART_NAME = "fixes"
# A line that the project has this often is an idiom, whatever a fix once did with it.
_COMMON = 3
# Any line of a fix this small is the fix. Of a larger one, a third must be undone.
_SMALL_FIX = 6
# Code that is being rewritten loses its guards along with what they guarded.
_REWRITE_LINES = 12
# Away from where it was fixed, a line must be this long to be more than a coincidence.
_SHORT_LINE, _LONG_LINE = 16, 30
_MAX_HUNK_LINES = 10_000


class _Edit:
    """A hunk of the edit, less the lines that only moved."""

    def __init__(self, hunk: Hunk, balance: dict[int, int]) -> None:
        self.hunk = hunk
        self.removed, self.added = fingerprints.changed_lines(hunk, balance)


class _Overlap:
    """A hunk of the edit beside a hunk of a fix that changed some of the same lines."""

    def __init__(self, edit: _Edit, path: str, *sides: str) -> None:
        self.edit = edit
        self.same_file = path == edit.hunk.path
        self.removed, self.added, self.around = ({*map(int, side.split())} for side in sides)
        self.back = [mark for mark in edit.added if mark in self.removed]
        self.lost = [mark for mark in edit.removed if mark in self.added]

    def is_same_spot(self) -> bool:
        """Its neighbours identify a place in the code, whichever file holds it now."""
        around = fingerprints.of_all(self.edit.hunk.around, self.edit.hunk.path)
        shared = len(around & self.around)
        enough = 1 if self.same_file else 2
        return shared >= enough and shared * 2 >= min(len(around), len(self.around))


def find(
    db: Connection, hunks: list[Hunk], committed: Mapping[int, int] | None = None
) -> list[Finding]:
    """One finding for each fix and file. Pass all hunks of an edit, so that moves cancel out.

    `committed` is the net change of those hunks that the index has counted already.
    """
    hunks = [hunk for hunk in hunks if fingerprints.is_code(hunk.path)]
    balance = fingerprints.net_changes(hunks)
    files: dict[str, list[_Edit]] = {}
    for hunk in hunks:
        if len(hunk.removed) + len(hunk.added) <= _MAX_HUNK_LINES:
            files.setdefault(hunk.path, []).append(_Edit(hunk, balance))
    found = [each for edits in files.values() for each in _in_file(db, edits, committed or {})]
    told = {(each.source, each.path) for each in found}
    for hunk, word, commit, subject in arguments.dropped(db, hunks):
        if (commit[:7], hunk.path) not in told:
            told.add((commit[:7], hunk.path))
            message = _message(commit, subject, "drops", word)
            identity = f"{commit} {word}"
            found.append(Finding(UNDOES_FIX, hunk.path, hunk.line, message, commit[:7], identity))
    return found


def _in_file(db: Connection, edits: list[_Edit], committed: Mapping[int, int]) -> list[Finding]:
    fixes: dict[tuple[str, str, int], list[_Overlap]] = {}
    for edit in edits:
        for commit, subject, size, *fix_hunk in _fix_hunks(db, [*edit.removed, *edit.added]):
            fixes.setdefault((commit, subject, size), []).append(_Overlap(edit, *fix_hunk))
    changed = {mark for edit in edits for mark in edit.removed | edit.added}
    found: dict[int, Finding] = {}
    for (commit, subject, size), overlaps in fixes.items():
        undone = {mark for overlap in overlaps for mark in _meaningful(overlap)}
        others = len(changed.difference(*(overlap.back + overlap.lost for overlap in overlaps)))
        if not _is_enough(len(undone), size, others):
            continue
        uses = {mark: _uses(db, mark) - committed.get(mark, 0) for mark in undone}
        for overlap in overlaps:
            mark = _brought_back(overlap, uses) or _dropped(overlap, uses, edits, others)
            if mark := mark or _switched(overlap, uses):
                # Of two fixes to one line, such as a fix and its backport, the latest speaks.
                found.setdefault(mark, _finding(overlap.edit, mark, commit, subject))
                break
    return list(found.values())


def _is_enough(undone: int, size: int, others: int) -> bool:
    """Whether to speak of `undone` of a fix's `size` lines, amid `others` changed in the file."""
    if others > _REWRITE_LINES:
        return undone * 3 >= size * 2
    return size <= _SMALL_FIX or undone * 3 >= size


def _brought_back(overlap: _Overlap, uses: dict[int, int]) -> int:
    """A line that the fix removed and that the edit adds where it does harm again, or 0."""
    edit = overlap.edit
    is_mostly_old = len(overlap.back) * 2 >= len(edit.added)
    is_all_back = len(overlap.back) * 2 >= len(overlap.removed)
    for mark in overlap.back:
        if mark not in uses or uses[mark] >= _COMMON:
            continue
        line = edit.added[mark]
        was_there = fingerprints.is_part_of(line, edit.hunk.removed, edit.hunk.path)
        is_rewrapped = was_there and len(edit.added) > len(overlap.back)
        if is_mostly_old and not is_rewrapped and overlap.is_same_spot():
            return mark
        is_telling = len(line.strip()) >= (_SHORT_LINE if overlap.same_file else _LONG_LINE)
        if uses[mark] <= 0 and not was_there and is_all_back and is_telling:
            return mark
    return 0


def _dropped(overlap: _Overlap, uses: dict[int, int], edits: list[_Edit], others: int) -> int:
    """A line that the fix added and that the edit removes with nothing in its place, or 0."""
    edit, path = overlap.edit, overlap.edit.hunk.path
    lost = [mark for mark in overlap.lost if uses.get(mark, _COMMON + 1) <= _COMMON]
    if not lost or len(overlap.lost) * 2 <= len(edit.removed):
        return 0
    is_only_copy = any(uses[mark] == 1 for mark in lost)
    if not (overlap.same_file or is_only_copy or overlap.is_same_spot()):
        return 0
    if overlap.back and len(overlap.back) * 2 >= len(edit.added):
        return lost[0]
    if others > _REWRITE_LINES:
        return 0
    guards = [mark for mark in lost if fingerprints.is_guard(edit.removed[mark], path)]
    is_insertion_deleted = not (edit.added or overlap.removed) and overlap.added == {*edit.removed}
    if not (guards or (is_insertion_deleted and others <= len(lost))):
        return 0
    return 0 if _lives_on(edit, guards or lost, edits) else (guards or lost)[0]


def _switched(overlap: _Overlap, uses: dict[int, int]) -> int:
    """A setting that the fix added and that the edit turns the other way, or 0."""
    edit, hunk = overlap.edit, overlap.edit.hunk
    for mark in overlap.lost if overlap.same_file and overlap.is_same_spot() else ():
        if mark in uses and fingerprints.is_switched(edit.removed[mark], hunk.added, hunk.path):
            return mark
    return 0


def _lives_on(edit: _Edit, lost: list[int], edits: list[_Edit]) -> bool:
    """Whether the lost lines are still there in other words."""
    path = edit.hunk.path
    old = fingerprints.words((edit.removed[mark] for mark in lost), path)
    new = fingerprints.words((line for each in edits for line in each.added.values()), path)
    has_guard = any(fingerprints.is_guard(line, path) for line in edit.added.values())
    return has_guard or len(old & new) * 2 > len(old)


def _meaningful(overlap: _Overlap) -> list[int]:
    lines = overlap.edit.removed | overlap.edit.added
    path, marks = overlap.edit.hunk.path, overlap.back + overlap.lost
    return [mark for mark in marks if fingerprints.is_meaningful(lines[mark], path)]


def _fix_hunks(db: Connection, marks: list[int]) -> list[tuple[str, str, int, str, str, str, str]]:
    """The hunks of fixes that changed any of these lines, the latest first."""
    return db.execute(
        "SELECT hash, subject, size, path, removed, added, around FROM fix_hunks JOIN fixes"
        " USING (hash) WHERE id IN"
        f" (SELECT hunk FROM fix_lines WHERE mark IN ({','.join(map(str, marks))}))"
        " ORDER BY time DESC, id"
    ).fetchall()


def _uses(db: Connection, mark: int) -> int:
    row = db.execute("SELECT uses FROM line_uses WHERE mark = ?", (mark,)).fetchone()
    return int(row[0]) if row else 0


def _finding(edit: _Edit, mark: int, commit: str, subject: str) -> Finding:
    hunk = edit.hunk
    if mark in edit.added:
        verb, line = "brings back", edit.added[mark]
        number = hunk.line + hunk.added.index(line)
    else:
        verb, line, number = "removes", edit.removed[mark], hunk.line
    message = _message(commit, subject, verb, line)
    return Finding(UNDOES_FIX, hunk.path, number, message, commit[:7], f"{commit} {mark}")


def _message(commit: str, subject: str, verb: str, code: str) -> str:
    from knowledge_graph.runtime.text import quoting

    title = quoting.inline(subject, "commit text")
    return f"undoes {commit[:7]} ({title}): it {verb} {quoted(code)}"
