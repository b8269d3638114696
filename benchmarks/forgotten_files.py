"""How often "probably forgotten" is right when it speaks.

    python -m benchmarks.forgotten_files REPOSITORY… [--commits N]

The index is built at an old commit and then learns one commit at a time, so nothing looks ahead.
Each commit is first asked about twice: whole, when any advice is wrong, and with one of its files
left out, when advice is right only if it names that file.
"""

import argparse
import hashlib
import sqlite3
from collections import Counter
from pathlib import Path

from benchmarks import harness
from knowledge_graph.core import index
from knowledge_graph.mining import calibration, gitlog, history
from knowledge_graph.runtime import git
from knowledge_graph.runtime.guard import forgotten
from knowledge_graph.runtime.project import Project


def score_commit(project: Project, db: sqlite3.Connection, commit: gitlog.Commit) -> Counter[str]:
    paths = [change.old_path or change.path for change in commit.changes]
    score = Counter(commits=1, needless=len(forgotten.find(project, db, paths)))
    edited = [change.path for change in commit.changes if change.status == "M"]
    if edited and len(paths) > 1:
        left_out = min(edited, key=lambda p: hashlib.sha256(f"{commit.hash}{p}".encode()).digest())
        advice = forgotten.find(project, db, [path for path in paths if path != left_out])
        score.update(["incomplete", *("right" if a.path == left_out else "wrong" for a in advice)])
    return score


def learn(project: Project, db: sqlite3.Connection, commit: gitlog.Commit) -> None:
    """Add it to the index. Prediction only asks of the tree which files exist."""
    with index.writing(db):
        history.append(db, commit)
    for change in commit.changes:
        path = Path(project.path(change.path))
        gone = change.path if change.status == "D" else change.old_path
        if gone and Path(project.path(gone)).is_file():
            Path(project.path(gone)).unlink()
        if change.status != "D" and not any(each.is_file() for each in (path, *path.parents)):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()


def measure(source: Path, clone: Path, limit: int) -> Counter[str]:
    git.run(".", "clone", "-q", "--shared", "--no-checkout", str(source), str(clone))
    line = list(gitlog.first_parents(str(clone), "HEAD"))
    *later, start = line[: min(limit, len(line) // 2) + 1]
    git.run(str(clone), "checkout", "-q", start)
    project = Project(clone)
    score: Counter[str] = Counter()
    with index.current(project, calibration.PART) as db:
        for commit in gitlog.read(project.root, later[::-1]):
            if commit.changes:
                score.update(score_commit(project, db, commit))
                learn(project, db, commit)
    return score


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=1000, help="the latest N are replayed")
    arguments = parser.parse_args()
    with harness.throwaway_home() as scratch:
        scores = {
            folder.name: measure(folder, scratch / str(number), arguments.commits)
            for number, folder in enumerate(map(Path.resolve, arguments.repositories))
        }
    counts = ("commits", "needless", "incomplete", "right", "wrong")
    harness.print_table(
        ("repository", *counts, "right when it speaks"),
        [
            (name, *(s[count] for count in counts), _precision(s))
            for name, s in (scores | {"all": sum(scores.values(), Counter())}).items()
        ],
    )


def _precision(score: Counter[str]) -> str:
    spoken = score["right"] + score["wrong"] + score["needless"]
    return f"{score['right'] / spoken:.1%}" if spoken else "silent"


if __name__ == "__main__":
    main()
