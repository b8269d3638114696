"""What learning from history costs: a first index, a refresh after one commit, a prediction.

python -m benchmarks.history_index HISTORY_OR_REPOSITORY…
"""

import argparse
import os
import statistics
from contextlib import closing
from functools import partial
from pathlib import Path

from benchmarks import harness, histories
from knowledge_graph.runtime import git, lookup
from knowledge_graph.runtime.prediction import predict
from knowledge_graph.runtime.project import Project

HEADER = (
    *("history", "commits", "files", "first s", "first CPU s", "peak MB", "index MB"),
    *("next s", "next CPU s", "predict CPU ms"),
)


def measure(folder: Path) -> list[object]:
    project = Project(folder)
    commits = git.ask(project.root, "rev-list", "--count", "--first-parent", "HEAD")
    files = git.ask(project.root, "ls-files", "-z").count("\0")
    first = harness.measure([*harness.KG, "refresh"], folder)
    size = os.path.getsize(project.index_path) / 1e6
    log = git.ask(project.root, "log", "-200", "--first-parent", "--format=", "--name-only")
    recent = [path for path in log.splitlines() if (folder / path).is_file()][:200]
    runs = sorted(
        (_refresh_after_commit(folder, path) for path in recent[:3]), key=lambda r: r.wall
    )
    later = runs[len(runs) // 2]
    asked = statistics.median(harness.timed(partial(_ask, project, path)).cpu for path in recent)
    figures = (first.wall, first.cpu, first.peak_mb, size, later.wall, later.cpu, asked * 1000)
    return [folder.name, commits, files, *(f"{each:.1f}" for each in figures)]


def _refresh_after_commit(folder: Path, path: str) -> harness.Usage:
    with open(folder / path, "ab") as file:
        file.write(b"\n")
    git.run(str(folder), "commit", "-qam", "Fix one more")
    return harness.measure([*harness.KG, "refresh"], folder)


def _ask(project: Project, path: str) -> None:
    """As a hook does, on a connection of its own."""
    db = lookup.open_index(project)
    assert db
    with closing(db):
        predict.predict(project, db, [path], only_confident=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", type=Path)
    arguments = parser.parse_args()
    with harness.throwaway_home() as scratch:
        loaded = [histories.load(each, scratch) for each in histories.sources(arguments.sources)]
        rows = [measure(history.folder) for history in loaded]
    harness.print_table(HEADER, rows)


if __name__ == "__main__":
    main()
