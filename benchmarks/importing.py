"""What it costs to import a large vault, to import it again, and to carry it through an export.

Usage: python -m benchmarks.importing [COUNT]
"""

import argparse

from benchmarks import harness, repositories
from benchmarks.notes import write_notes
from knowledge_graph.runtime.knowledge.notes import FOLDER


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, nargs="?", default=10_000)
    count = parser.parse_args().count
    with harness.throwaway_home() as scratch:
        vault, export = scratch / "vault", scratch / "export.json"
        write_notes(vault, count)
        repositories.init(scratch / "first")
        repositories.init(scratch / "second")
        steps = {
            "plan only": ("first", "import", vault),
            f"import {count:,} Markdown notes, and index them": ("first", "import", vault, "--yes"),
            "the same again, adding nothing": ("first", "import", vault, "--yes"),
            "export as JSON": ("first", "export", export),
            "import that into another project": ("second", "import", export, "--yes"),
        }
        rows = []
        for label, (name, *arguments) in steps.items():
            used = harness.measure([*harness.KG, *map(str, arguments)], scratch / str(name))
            held = sum(1 for _ in (scratch / str(name) / FOLDER).rglob("*.md"))
            rows.append((label, used.wall, used.cpu, round(used.peak_mb), held))
    harness.print_table(("command", "seconds", "CPU seconds", "peak MB", "notes after"), rows)


if __name__ == "__main__":
    main()
