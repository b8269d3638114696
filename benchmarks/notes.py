"""What a large folder of notes costs: to index, to recheck, and after one note changes.

Usage: python -m benchmarks.notes [COUNT]
"""

import argparse
import random
import string
from itertools import accumulate
from pathlib import Path

from benchmarks import harness, repositories
from knowledge_graph.notes.model import CATEGORIES
from knowledge_graph.runtime.knowledge.notes import FOLDER

_VOCABULARY = 20_000


def write_notes(folder: Path, count: int) -> None:
    """Notes of about 1 kB, whose words are as unevenly common as those of real text."""
    chance = random.Random(1)
    words = [
        "".join(chance.choices(string.ascii_lowercase, k=chance.randint(3, 9)))
        for _ in range(_VOCABULARY)
    ]
    weights = list(accumulate(1 / rank for rank in range(1, _VOCABULARY + 1)))

    def text(length: int) -> str:
        return " ".join(chance.choices(words, cum_weights=weights, k=length))

    for number in range(count):
        path = folder / chance.choice(CATEGORIES) / f"{number}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        front = f"title: {text(5)}\ntags: [{text(1)}, {text(1)}]\ndate: 2025-01-01"
        body = "\n\n".join(text(45) for _ in range(3))
        path.write_text(f"---\n{front}\n---\n{body}\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, nargs="?", default=10_000)
    count = parser.parse_args().count
    ask = [*harness.KG, "query", "anything"]
    with harness.throwaway_home() as scratch:
        root = scratch / "project"
        repositories.init(root)
        harness.measure(ask, root)
        used = {"query, no notes": harness.measure(ask, root)}
        write_notes(root / FOLDER, count)
        used[f"query that indexes {count:,} notes"] = harness.measure(ask, root)
        used["query, nothing changed"] = harness.measure(ask, root)
        (root / FOLDER / "new.md").write_text("One more.", encoding="utf-8")
        used["query, one note changed"] = harness.measure(ask, root)
        used["note add"] = harness.measure([*harness.KG, "note", "add", "Another"], root, "Text.")
    rows = [(name, each.wall, each.cpu, round(each.peak_mb)) for name, each in used.items()]
    harness.print_table(("command", "seconds", "CPU seconds", "peak MB"), rows)


if __name__ == "__main__":
    main()
