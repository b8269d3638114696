"""Changes to the code that were tried and taken back, and whether they have returned."""

import os
import re
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass

from knowledge_graph.core.files import printable
from knowledge_graph.mining import comebacks, history, objections, revert_messages, subjects
from knowledge_graph.mining.import_syntax import language_of
from knowledge_graph.mining.revert_messages import Message
from knowledge_graph.runtime import filekinds, git
from knowledge_graph.runtime.project import Project

_YEAR = 365 * 86_400
_LATEST = 40
_CLOCK_SKEW = 7 * 86_400
_MERGES = ("Merge pull request ", "Merge branch ", "Merge remote-tracking ")
_UPGRADE = re.compile(r"(?i)up(?:date|grade)\b")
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
    reason: str  # the words that say what was wrong with it, if there are any
    path: str  # the source file that it changed most, by today's name


@dataclass(frozen=True)
class Fate:
    """What became of a change that was reverted. Hashes are whole."""

    reverted_by: str  # the latest revert, if there were several
    reason: str  # empty if the revert gives none
    came_back_in: str  # empty while the revert stands


def fate(project: Project, commit: str) -> Fate | None:
    """None for a commit that was never reverted. It asks git alone."""
    return fates(project, [commit]).get(commit)


def fates(project: Project, commits: Sequence[str]) -> dict[str, Fate]:
    """For those of `commits` that were reverted, by the names given. History is read once."""
    changes = {name: each for name in commits for each in _log(project, "--no-walk", name)}
    if not changes:
        return {}
    hashes = [change.hash for change in changes.values()]
    # By date, since sorting by ancestry makes git walk the whole history first.
    times = _ask(project, "log", "--no-walk", "--format=%ct", *hashes, "--").split()
    since = max(0, min(map(int, times), default=0) - _CLOCK_SKEW)
    undoing = _log(project, "-i", "--grep=revert", f"--max-age={since}", "HEAD")
    found = {}
    for name, change in changes.items():
        is_reverted = any(revert_messages.undoes(each, change) for each in undoing)
        if is_reverted and (outcome := _followed(project, change)):
            found[name] = outcome
    return found


def standing(project: Project, db: sqlite3.Connection) -> list[Revert]:
    """Those of the history's last year that are meant to last and have lasted, newest first."""
    return _standing(project, db, needs_reason=False)


def explained(project: Project, db: sqlite3.Connection) -> list[Revert]:
    """The standing reverts that object to the change, and say why."""
    return _standing(project, db, needs_reason=True)


def has_come_back(project: Project, commit: str) -> bool:
    """Whether what this revert took out has been landed again."""
    revert = message(project, commit)
    change = _original(project, revert)
    later = _messages(project, f"{revert.hash}..HEAD")
    return bool(_comeback(project, change, revert, later))


def message(project: Project, commit: str) -> Message:
    """For a merge, the subject is that of the revert on its branch, and the bodies are joined."""
    found = _messages(project, "-10", f"{commit}^..{commit}") or [Message(commit, "", "")]
    own = next((each for each in found if subjects.is_revert(each.subject)), found[-1])
    bodies = dict.fromkeys((found[-1].body, own.body))
    return Message(found[-1].hash, own.subject, "\n\n".join(bodies))


def body(project: Project, commit: str) -> str:
    """A commit's message below its subject. For a merge, those of its branch follow."""
    return _ask(project, "log", "-10", "--format=%b%n", f"{commit}^..{commit}", "--")


def explanation(message: str) -> str:
    """The first paragraph of a commit's body that a person wrote."""
    paragraphs = (each.strip() for each in re.split(r"\n\s*\n", message))
    written = (each for each in paragraphs if each and not _BOILERPLATE.match(each))
    return " ".join(next((each for each in written if not each.startswith("Revert")), "").split())


def _followed(project: Project, change: Message) -> Fate | None:
    """A change may go out and come back several times."""
    later = _messages(project, f"{change.hash}..HEAD")
    carrier, outcome = change, None
    for position, each in enumerate(later):
        if outcome and each.hash == outcome.came_back_in:
            carrier = each
        elif revert_messages.undoes(each, carrier):
            if outcome and outcome.came_back_in != carrier.hash:
                continue  # The merge of a revert repeats its words.
            back = _comeback(project, change, each, later[position + 1 :])
            outcome = Fate(each.hash, revert_messages.reason(each), back)
    return outcome


def _comeback(project: Project, change: Message, revert: Message, later: list[Message]) -> str:
    """The first of `later` that says it brings the change back, or does so."""
    undone = comebacks.between(project, f"{revert.hash}^", revert.hash)
    redoing = comebacks.commits_redoing(project, revert.hash, undone)
    for each in later:
        if each.hash in redoing or revert_messages.redoes(each, change, revert):
            return each.hash
    return ""


def _standing(project: Project, db: sqlite3.Connection, needs_reason: bool) -> list[Revert]:
    rows = db.execute(
        "SELECT hash, time, subject FROM commits WHERE focused AND subject LIKE '%revert%'"
        " AND time > (SELECT time FROM commits ORDER BY id DESC LIMIT 1) - ? ORDER BY id DESC",
        (_YEAR,),
    )
    commits = [row for row in rows if revert_messages.is_undoing(row["subject"])][:_LATEST]
    found = []
    for commit in commits:
        revert = message(project, commit["hash"])
        reason = objections.stated(revert) if needs_reason else revert_messages.reason(revert)
        if (needs_reason and not reason) or revert_messages.is_passing(revert):
            continue
        change = _original(project, revert)
        if _is_about_behaviour(change, revert) and (
            path := _main_file(project, db, change, revert)
        ):
            title = revert_messages.title(change.subject)
            found.append(Revert(revert.hash, commit["time"], title, reason, path))
    return found


def _original(project: Project, revert: Message) -> Message:
    """The change that was taken back. Where it cannot be found, it has at most a subject."""
    quoted = revert_messages.title(revert.subject) * revert_messages.is_quoting(revert.subject)
    for name in revert_messages.targets(revert)[:1]:
        search = ("-F", f"--grep=({name})", f"{revert.hash}^") if name[0] == "#" else ()
        # To sort even one commit by ancestry, git would walk the whole history.
        for change in (_messages(project, *search) if search else _log(project, "-1", name))[:1]:
            is_merge = change.subject.startswith("Merge ")
            return change._replace(subject=quoted) if is_merge else change
    return Message("", quoted, "")


def _is_about_behaviour(change: Message, revert: Message) -> bool:
    is_untitled = not change.subject or change.subject.startswith(_MERGES)
    if is_untitled or revert_messages.is_undoing(change.subject):
        return False
    titles = (change.subject, revert.subject)
    return not any(subjects.is_routine(each) or subjects.is_cosmetic(each) for each in titles)


def _main_file(project: Project, db: sqlite3.Connection, change: Message, revert: Message) -> str:
    """Empty if that file is gone, or if the change may be in the project."""
    undone = comebacks.between(project, f"{revert.hash}^", revert.hash)
    paths = [history.current_name(db, path) for path in undone.paths]
    left = [path for path in paths if os.path.isfile(project.path(path))]
    # A manual page or a schema may have changed more than the code.
    main = next(filter(language_of, paths), paths[0]) if paths else ""
    if main not in left or not any(map(filekinds.is_shipped, left)):
        return ""
    if not language_of(main) and _UPGRADE.match(revert_messages.title(change.subject)):
        return ""  # The next version may well be sound.
    if change.hash and comebacks.is_partial(project, change.hash, undone):
        return ""
    later = _messages(project, f"{revert.hash}..HEAD")
    if _comeback(project, change, revert, later) or _is_retold(db, change, revert, left):
        return ""
    return "" if comebacks.may_be_back(project, revert.hash, undone, left) else main


def _is_retold(db: sqlite3.Connection, change: Message, revert: Message, paths: list[str]) -> bool:
    """Whether a later commit to the same files has much the same title, whatever its code."""
    rows = db.execute(
        f"SELECT DISTINCT subject FROM history WHERE path IN ({', '.join('?' * len(paths))})"
        " AND commit_id > (SELECT id FROM commits WHERE hash = ?)",
        (*paths, revert.hash),
    )
    return any(revert_messages.is_alike(subject, change.subject) for (subject,) in rows)


def _messages(project: Project, *revisions: str) -> list[Message]:
    """Oldest first, with no commit before its parent."""
    return _log(project, "--topo-order", "--reverse", *revisions)


def _log(project: Project, *revisions: str) -> list[Message]:
    options = ("-z", "--no-notes", "--format=%H%n%s%n%b")
    records = _ask(project, "log", *options, *revisions, "--").split("\0")
    return [Message(*f"{record}\n".split("\n", 2)) for record in records if "\n" in record]


def _ask(project: Project, *command: str) -> str:
    return printable(git.ask(project.root, *git.OFFLINE, *command))
