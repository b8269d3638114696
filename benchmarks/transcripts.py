"""Time and memory for indexing a large set of transcripts, and for rechecking it.

Usage: python -m benchmarks.transcripts [--megabytes N]
"""

import argparse
import random
from itertools import accumulate
from pathlib import Path

from benchmarks import harness, repositories
from benchmarks.claude_writer import ClaudeWriter
from knowledge_graph.core import user

SESSION_BYTES = 1_000_000
# One long session holds this share of all bytes, so that reading a file whole would show.
LONGEST_SHARE = 0.4


class Prose:
    """Made-up words whose frequencies follow Zipf's law."""

    def __init__(self) -> None:
        self.random = random.Random(0)
        letters = "etaoinshrdlucmfwyp"
        sizes = self.random.choices(range(3, 10), k=50_000)
        self._words = ["".join(self.random.choices(letters, k=size)) for size in sizes]
        self._weights = list(accumulate(1 / rank for rank in range(1, len(sizes) + 1)))
        self.source_file = self.of(3_000)

    def of(self, count: int) -> str:
        return " ".join(self.random.choices(self._words, cum_weights=self._weights, k=count))


def write_exchange(writer: ClaudeWriter, prose: Prose) -> None:
    """About 64 kB, most of it what tools printed."""
    path = str(writer.folder / f"src/{prose.of(1)}.py")
    writer.prompt(prose.of(40)).reply(prose.of(40))
    for _ in range(2):
        writer.call("Read", prose.source_file, file_path=path)
    writer.call("Bash", f"{prose.source_file}\nValueError: {prose.of(5)}", True, command="pytest")
    writer.call("Edit", "Done.", file_path=path, old_string=prose.of(30), new_string=prose.of(40))
    writer.call("Bash", "1 passed", command="pytest").reply(prose.of(150))


def write_session(project: Path, prose: Prose, size: float) -> ClaudeWriter:
    writer = ClaudeWriter(project, start=1.7e9 + prose.random.random() * 3e7).prompt("Start")
    while writer.path.stat().st_size < size:
        write_exchange(writer, prose)
    return writer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1_000)
    wanted = parser.parse_args().megabytes * 1e6
    with harness.throwaway_home() as scratch:
        project, prose = scratch / "project", Prose()
        repositories.init(project)
        longest = write_session(project, prose, wanted * LONGEST_SHARE)
        sizes = [longest.path.stat().st_size]
        while sum(sizes) < wanted:
            sizes.append(write_session(project, prose, SESSION_BYTES).path.stat().st_size)

        def row(name: str, *arguments: str) -> tuple[str, float, float, int]:
            used = harness.measure([*harness.KG, *arguments], project)
            return name, used.wall, used.cpu, round(used.peak_mb)

        rows = [row("first refresh", "refresh")]
        rows += [row("refresh, nothing changed", "refresh")]
        rows += [row("recall, nothing changed", "recall", prose.of(6))]
        write_exchange(longest, prose)
        rows += [row("recall, the longest session grew", "recall", prose.of(6))]
        rows += [row("refresh after that", "refresh")]
        stored = sum(path.stat().st_size for path in user.data_folder().rglob("*.sqlite"))
    print(f"{sum(sizes) / 1e6:.0f} MB in {len(sizes)} files; the index has {stored / 1e6:.0f} MB")
    harness.print_table(("run", "seconds", "CPU seconds", "peak MB"), rows)


if __name__ == "__main__":
    main()
