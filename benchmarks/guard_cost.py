"""What mining fixes costs, and what checking an edit adds to its hook.

    python -m benchmarks.guard_cost REPOSITORY… [--rounds N]

In a throw-away clone, it mines all history but the last ten commits, then those ten. It then times
the hook process on real edits: the latest commits' changes to source files.
"""

import argparse
import subprocess
import sys
from itertools import cycle
from pathlib import Path

from benchmarks import harness
from knowledge_graph.core import index
from knowledge_graph.guard import fixes
from knowledge_graph.runtime import faults, git
from knowledge_graph.runtime.guard import fingerprints, hunks, worktree
from knowledge_graph.runtime.project import Project

_EDITS = 20
_BUILD = (
    "from knowledge_graph.core import index; from knowledge_graph.guard import fixes\n"
    "from knowledge_graph.runtime.project import Project\n"
    "with index.current(Project('.'), fixes.PART): pass"
)


def real_edits(root: Path) -> list[dict[str, object]]:
    """The first hunk in each of the source files that changed last, as an Edit's payload."""
    changed = worktree.diff(str(root), "HEAD~100", "HEAD", "--diff-filter=M", "--")
    first = {h.path: h for h in reversed(changed) if fingerprints.is_code(h.path) and h.removed}
    return [_payload(root, hunk) for hunk in list(first.values())[:_EDITS]]


def _payload(root: Path, hunk: hunks.Hunk) -> dict[str, object]:
    old, new = "\n".join(hunk.removed), "\n".join(hunk.added)
    return {
        "hook_event_name": "PostToolUse",
        "session_id": "benchmark",
        "cwd": str(root),
        "tool_name": "Edit",
        "tool_input": {"file_path": str(root / hunk.path), "old_string": old, "new_string": new},
        "tool_response": {"originalFile": git.run(str(root), "show", f"HEAD~100:{hunk.path}")},
    }


def hook_ratio(root: Path, payloads: list[dict[str, object]], rounds: int) -> str:
    for payload in payloads:  # What is said on a module's first touch is said here.
        harness.fire_hook(root, payload)
    turns = cycle(payloads)
    cases = {
        "bare": lambda: subprocess.run(harness.BARE_PYTHON, check=True),
        "hook": lambda: harness.fire_hook(root, next(turns)),
    }
    bare, hook = harness.interleaved(cases, rounds).values()
    assert not faults.last(Project(root))
    return f"{hook.wall / bare.wall:.1f}× ({hook.cpu / bare.cpu:.1f}× CPU)"


def measure(source: Path, root: Path, rounds: int) -> list[object]:
    head = git.head(str(harness.clone(source, root)))
    usages = []
    for revision in ("HEAD~10", head):
        git.run(str(root), "reset", "-q", "--soft", revision)
        usages.append(harness.measure([sys.executable, "-c", _BUILD], root))
    first, later = usages
    with index.current(Project(root), fixes.PART) as db:
        mined = db.execute("SELECT count(*) FROM fixes").fetchone()[0]
    payloads = real_edits(root)
    plain = hook_ratio(root, payloads, rounds)
    harness.measure([*harness.KG, "remember", "Never sleep", "--pattern", "sleep(9"], root)
    return [
        len(fixes.recent_commits(str(root), fixes.MAX_COMMITS)),
        mined,
        f"{first.wall:.0f} s ({first.cpu:.1f} s CPU)",
        f"{first.peak_mb:.0f} MB",
        f"{later.cpu:.1f} s CPU",
        plain,
        hook_ratio(root, payloads, rounds),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--rounds", type=int, default=60)
    arguments = parser.parse_args()
    with harness.throwaway_home() as scratch:
        rows = [
            [folder.name, *measure(folder, scratch / str(number), arguments.rounds)]
            for number, folder in enumerate(map(Path.resolve, arguments.repositories))
        ]
    mining = ("commits", "fixes", "first mining", "peak", "next 10 commits")
    harness.print_table(("repository", *mining, "edit hook", "with a pattern"), rows)


if __name__ == "__main__":
    main()
