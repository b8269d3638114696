"""Changes to the code that were tried, taken back, and have not returned."""

import re
import sqlite3
from dataclasses import dataclass

from knowledge_graph.core.errors import UserError
from knowledge_graph.core.files import printable, read_text
from knowledge_graph.mining import history, subjects
from knowledge_graph.runtime import filekinds, git
from knowledge_graph.runtime.guard import hunks
from knowledge_graph.runtime.project import Project

_YEAR = 365 * 86_400
_LATEST = 40
_TELLING_LINE = 12  # A shorter line, such as a closing brace, is found in any file.
_NOT_CODE = (".md", ".mdx", ".rst", ".txt", ".adoc")

_REVERTED_HASH = re.compile(r"This reverts commit ([0-9a-f]{7,40})")
_QUOTED = re.compile(r'"(.+)"')
_REFERENCES = re.compile(r"(?:\s{0,4}\(#\d+\)){1,20}$")
_TYPE = re.compile(r"^[\w/(), -]{1,40}!?: ")
_BOILERPLATE = re.compile(
    r"^(?:This reverts commit|Reverts \S+#|Merge |[\w-]+-by:"
    r"|(?:Fixes|Closes|Refs):? \S+$|[#*<>|`])",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Revert:
    hash: str
    time: int
    title: str  # of the change that was taken back
    reason: str  # the first paragraph that the revert gives, if any
    path: str  # the file that it changed most, by today's name


def standing(project: Project, db: sqlite3.Connection) -> list[Revert]:
    """Those of the history's last year, newest first."""
    rows = db.execute(
        "SELECT * FROM commits WHERE focused AND subject LIKE '%revert%'"
        " AND time > (SELECT time FROM commits ORDER BY id DESC LIMIT 1) - ? ORDER BY id DESC",
        (_YEAR,),
    )
    commits = [row for row in rows if subjects.is_revert(row["subject"])][:_LATEST]
    return [found for commit in commits if (found := _examine(project, db, commit))]


def body(project: Project, commit: str) -> str:
    """A commit's message below its subject. For a merge, those of its branch follow."""
    return _ask(project, "log", "-10", "--format=%b%n", f"{commit}^..{commit}", "--")


def explanation(message: str) -> str:
    """The first paragraph of a commit's body that a person wrote."""
    paragraphs = (each.strip() for each in re.split(r"\n\s*\n", message))
    written = (each for each in paragraphs if each and not _BOILERPLATE.match(each))
    return " ".join(next((each for each in written if not each.startswith("Revert")), "").split())


def _examine(project: Project, db: sqlite3.Connection, commit: sqlite3.Row) -> Revert | None:
    message = body(project, commit["hash"])
    title = _reverted_title(project, commit["subject"], message)
    is_dull = any(
        subjects.is_routine(t) or subjects.is_cosmetic(t) for t in (commit["subject"], title)
    )
    if not title or is_dull or subjects.is_revert(title):
        return None
    title = _TYPE.sub("", _REFERENCES.sub("", title))
    again = "SELECT 1 FROM commits WHERE id > ? AND instr(lower(subject), lower(?))"
    if db.execute(again, (commit["id"], title)).fetchone():
        return None
    path = _main_file(project, db, commit["hash"])
    return (
        Revert(commit["hash"], commit["time"], title, explanation(message), path) if path else None
    )


def _reverted_title(project: Project, subject: str, message: str) -> str:
    if quoted := _QUOTED.search(subject):
        return quoted[1]
    named = _REVERTED_HASH.search(message)
    return _ask(project, "log", "-1", "--format=%s", named[1], "--") if named else ""


def _main_file(project: Project, db: sqlite3.Connection, commit: str) -> str:
    """Empty if the revert touched no code that is left, or if what it removed has come back."""
    removed, added = _changed_lines(project, db, commit)
    texts = {path: text for path in removed if _is_code(path) and (text := _lines(project, path))}
    gone = [(path, line) for path in texts for line in removed[path] - added[path]]
    telling = [(path, line) for path, line in gone if len(line) >= _TELLING_LINE]
    if sum(line in texts[path] for path, line in telling) * 2 > len(telling):
        return ""
    return max(texts, key=lambda path: len(removed[path]) + len(added[path]), default="")


def _changed_lines(
    project: Project, db: sqlite3.Connection, commit: str
) -> tuple[dict[str, set[str]], dict[str, set[str]]]:
    """The lines that it removed, and those it added, in each file that it kept, by today's name."""
    options = ("--no-renames", "--diff-filter=d", f"{commit}^", commit, "--")
    patch = git.ask(project.root, *hunks.git_arguments("diff", *options))
    removed, added = {}, {}
    for file in hunks.from_diff(printable(patch).split("\n")):
        path = history.current_name(db, printable(file[0].path))
        removed[path] = {line.strip() for hunk in file for line in hunk.removed}
        added[path] = {line.strip() for hunk in file for line in hunk.added}
    return removed, added


def _is_code(path: str) -> bool:
    is_aside = filekinds.is_noise(path) or filekinds.is_test(path) or path.endswith(_NOT_CODE)
    return not (is_aside or path.startswith((".", "/")))


def _lines(project: Project, path: str) -> set[str]:
    try:
        real = project.relative(path)
        text = read_text(project.path(real), path).readable if real else ""
    except (UserError, OSError):
        return set()
    return {line.strip() for line in text.splitlines()}


def _ask(project: Project, *command: str) -> str:
    return printable(git.ask(project.root, *git.OFFLINE, *command))
