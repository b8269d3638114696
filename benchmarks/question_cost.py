"""What searching a whole repository costs: the first index, and a question.

Usage: python -m benchmarks.question_cost REPOSITORY

It works in a throw-away clone. The questions are made from subjects all through its history.
"""

import argparse
import subprocess
from itertools import cycle
from pathlib import Path

from benchmarks import harness
from knowledge_graph.runtime import git
from knowledge_graph.runtime.project import Project

_ROUNDS = 21


def first_index(root: Path) -> None:
    reference = harness.timed(lambda: _run(root, "git", "log", "-p", "-U0", "-M"))
    used = harness.measure([*harness.KG, "refresh"], root)
    disk = sum(path.stat().st_size for path in Path(Project(root).data).glob("*.sqlite*"))
    print(
        f"First index: {used.cpu:.1f} s of CPU, {used.cpu / reference.cpu:.2f} times that of"
        f" `git log -p -U0 -M`; {used.peak_mb:.0f} MB of memory, {disk / 1e6:.0f} MB of disk\n"
    )


def later(root: Path) -> list[tuple[str, harness.Timing]]:
    subjects = git.run(str(root), "log", "--no-merges", "--format=%s").splitlines()
    asked = cycle(subjects[:: max(1, len(subjects) // _ROUNDS)])
    times = harness.interleaved(
        {
            "kg --version": lambda: _run(root, *harness.KG, "--version"),
            "a question": lambda: _run(root, *harness.KG, "query", f"Why {next(asked)}?"),
        },
        _ROUNDS,
    )
    return list(times.items())


def _run(root: Path, *command: str) -> None:
    subprocess.run(command, cwd=root, stdout=subprocess.DEVNULL, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    options = parser.parse_args()
    with harness.throwaway_home() as scratch:
        root = harness.clone(options.repository, scratch / "project")
        first_index(root)
        times = later(root)
    start = times[0][1]
    rows = [(name, t.cpu, f"{t.cpu / start.cpu:.1f}") for name, t in times]
    harness.print_table(("", "CPU, s", "× kg --version"), rows)


if __name__ == "__main__":
    main()
