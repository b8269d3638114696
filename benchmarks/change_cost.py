"""Whether work follows what changed: a refresh after a commit or a switch, and commands at size.

    python -m benchmarks.change_cost [REPOSITORY] [--beside CHECKOUT] [--keep FOLDER] [--sizes N…]

The latest commits of REPOSITORY, and of generated repositories, are checked out one at a time, with
a refresh after each. With `--beside`, the release in that checkout does the same in its own clones.
"""

import argparse
import os
import statistics
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import knowledge_graph
from benchmarks import generated, harness
from knowledge_graph.runtime import git

_START = "kg --version"
_REAL_COMMITS, _GENERATED_COMMITS = 15, 3


@dataclass
class Release:
    source: Path
    clones: Path
    seconds: dict[tuple[str, str], list[float]] = field(default_factory=lambda: defaultdict(list))

    def run(self, name: str, *arguments: str) -> float:
        """The CPU time of a command in the clone called `name`."""
        command = (sys.executable, "-P", "-m", "knowledge_graph", *arguments)
        given = os.environ | {"PYTHONPATH": str(self.source)}
        root = self.clones / name
        return harness.timed(lambda: subprocess.check_output(command, cwd=root, env=given)).cpu

    def measure(self, name: str, label: str, *arguments: str) -> None:
        self.seconds[name, label].append(self.run(name, *arguments))
        self.seconds["", _START].append(self.run(name, "--version"))

    def check_out(self, name: str, commit: str) -> None:
        git.run(str(self.clones / name), "checkout", "-q", "--detach", commit, timeout=600)

    def cell(self, name: str, label: str) -> str:
        start, times = statistics.median(self.seconds["", _START]), self.seconds[name, label]
        median, mean = statistics.median(times), statistics.mean(times)
        return f"{median:.3f} s, {median / start:.1f}× (mean {mean / start:.1f}×)"


def follow_commits(releases: list[Release], source: Path, count: int) -> None:
    listing = ("log", "--first-parent", "--reverse", f"-{count + 1}", "--format=%H %s")
    first, *commits = (line.partition(" ") for line in git.run(str(source), *listing).splitlines())
    name = source.name
    for release in releases:
        if not (release.clones / name).exists():
            harness.clone(source, release.clones / name)
        release.check_out(name, first[0])
        for warming in ("refresh", "status"):
            release.run(name, warming)
    for commit, _, _ in commits:
        for release in releases:
            release.check_out(name, commit)
            release.measure(name, "refresh after one commit", "refresh")
    for release in releases:
        release.run(name, "status")
    for _, _, subject in commits[-_GENERATED_COMMITS:]:
        for release in releases:
            release.measure(name, "kg query", "query", "--", subject)
            release.measure(name, "kg status", "status")


def switch(releases: list[Release], source: Path, away: int) -> None:
    head = git.head(str(source))
    for release in releases:
        release.check_out(source.name, f"{head}~{away}")
        release.run(source.name, "refresh")
        release.check_out(source.name, head)
        release.measure(source.name, f"refresh on return from {away:,} commits back", "refresh")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", nargs="?", type=Path)
    parser.add_argument("--beside", type=Path, help="a checkout of another release")
    parser.add_argument("--keep", type=Path, help="where indexed clones stay for next time")
    parser.add_argument("--away", type=int, default=8000, help="how far the other branch is")
    parser.add_argument("--sizes", nargs="*", type=int, default=[1, 10])
    options = parser.parse_args()
    with harness.throwaway_home() as scratch:
        kept = (options.keep or scratch).resolve()
        releases = [Release(Path(knowledge_graph.BUNDLE), kept / "ours")]
        if options.beside:
            releases.append(Release(options.beside.resolve(), kept / "beside"))
        if options.repository:
            real = options.repository.resolve()
            follow_commits(releases, real, _REAL_COMMITS)
            depth = int(git.run(str(real), "rev-list", "--count", "--first-parent", "HEAD"))
            switch(releases, real, min(options.away, depth - 1))
        for size in options.sizes:
            source = generated.repository(kept / f"x{size}", size)
            follow_commits(releases, source, _GENERATED_COMMITS)
    rows = [[*key, *(each.cell(*key) for each in releases)] for key in releases[0].seconds]
    harness.print_table(("repository", "median CPU", *(r.clones.name for r in releases)), rows)


if __name__ == "__main__":
    main()
