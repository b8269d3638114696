"""How the costs grow with the repository: indexing, commands from a cold start, and installing.

    python -m benchmarks.scale [--sizes N…] [--keep FOLDER]

Each size is a generated repository. Size 10 is indexed twice, which takes several minutes.
"""

import argparse
import os
import shutil
import time
from pathlib import Path
from unittest import mock

from benchmarks import generated, harness, history_index, search_start
from knowledge_graph.runtime import faults, git
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.upkeep import background

_ROUNDS = 7
_POLL_SECONDS = 0.5
_GIVE_UP_SECONDS = 1800


def cold_starts(root: Path) -> list[str]:
    subjects = git.run(str(root), "log", "-20", "--format=%s").splitlines()
    times = search_start.starts(root, subjects, _ROUNDS)
    both = (times["kg query"], times["kg status"])
    return [f"{seconds * 1000:.0f}" for each in both for seconds in (each.wall, each.cpu)]


def install(root: Path) -> list[str]:
    """Seconds until `install --init` returns, and until the background has finished its index."""
    project = Project(root)
    shutil.rmtree(project.data)
    start = time.monotonic()
    with mock.patch.dict(os.environ, KG_BACKGROUND_REFRESH="1"):
        returned = harness.measure([*harness.KG, "install", "--init", root]).wall
    while background.is_behind(project):
        if (fault := faults.last(project)) or time.monotonic() - start > _GIVE_UP_SECONDS:
            raise SystemExit(f"The background refresh did not finish: {fault}")
        time.sleep(_POLL_SECONDS)
    return [f"{returned:.1f}", f"{time.monotonic() - start:.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", type=int, default=[1, 10])
    parser.add_argument("--keep", type=Path, help="where generated repositories stay for next time")
    options = parser.parse_args()
    indexing, using = [], []
    with harness.throwaway_home() as scratch:
        for size in options.sizes:
            source = generated.repository((options.keep or scratch) / f"x{size}", size)
            root = harness.clone(source, scratch / f"size {size}")
            indexing.append(history_index.measure(root))
            using.append([root.name, *cold_starts(root), *install(root)])
    harness.print_table(history_index.HEADER, indexing)
    print()
    commands = (f"{name} {unit}" for name in ("query", "status") for unit in ("ms", "CPU ms"))
    harness.print_table(("history", *commands, "install returns s", "index current s"), using)


if __name__ == "__main__":
    main()
