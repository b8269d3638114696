"""How often `kg why` finds a line's reason and knows a fix, and how long a line takes.

    python -m benchmarks.reasons SETS REPOSITORY… [--timed NAME]

SETS is a folder of `OWNER__NAME.json`, each with a `pin`, labelled `lines` and labelled `fixes`.
A repository is matched to its set by its folder's name, and is cloned, not changed.
"""

import argparse
import json
import random
import re
import statistics
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import TypedDict

from benchmarks import harness
from knowledge_graph.mining.reasons import commits
from knowledge_graph.runtime import filekinds, git
from knowledge_graph.runtime.guard import fingerprints, hunks
from knowledge_graph.runtime.project import Project
from knowledge_graph.tasks.code_reasons import answers

_HASH = re.compile(r"^[0-9a-f]{40}", re.MULTILINE)
_LINE_METHODS = ("kg why", "blame -w -M -C", "log -L")
_FIX_METHODS = ("kg why", "fix or bug in the subject")
_TIMED_LINES = 21


class LineCase(TypedDict):
    path: str
    line: int
    commits: list[str]  # any of these is right


class FixCase(TypedDict):
    commit: str
    fix: bool


class Cases(TypedDict):
    lines: list[LineCase]
    fixes: list[FixCase]


def line_answers(root: str, path: str, line: int) -> list[list[str]]:
    """One list of commits for each of _LINE_METHODS."""
    report = answers.about_code(Project(root), f"{path}:{line}")
    assert report
    blame = git.run(root, "blame", "-lsw", "--root", "-M", "-C", f"-L{line},{line}", "--", path)
    log = git.run(root, "log", "-s", "--format=%H", f"-L{line},{line}:{path}")
    return [[each["commit"] for each in report["commits"]], *map(_HASH.findall, (blame, log))]


def score(root: str, cases: Cases) -> Counter[str]:
    marks: Counter[str] = Counter(lines=len(cases["lines"]))
    for case in cases["lines"]:
        found = line_answers(root, case["path"], case["line"])
        for method, names in zip(_LINE_METHODS, found, strict=True):
            marks[f"{method} first"] += any(name in case["commits"] for name in names[:1])
            marks[f"{method} three"] += any(name in case["commits"] for name in names[:3])
    for label in cases["fixes"]:
        commit = commits.read(root, label["commit"])
        verdicts = (commit.is_fix, bool(re.search(r"(?i)\b(fix|bug)", commit.subject)))
        marks["fixes"] += label["fix"]
        for method, verdict in zip(_FIX_METHODS, verdicts, strict=True):
            marks[f"{method} said"] += verdict
            marks[f"{method} right"] += verdict and label["fix"]
    return marks


def random_lines(root: str) -> list[str]:
    """Meaningful lines of shipped source, each as likely as any other."""
    found = []
    for path in git.run(root, "ls-files", "-z").split("\0")[:-1]:
        if filekinds.is_shipped(path) and fingerprints.is_code(path):
            lines = hunks.split_lines(Path(root, path).read_text("utf-8", "replace"))
            numbers = (
                n for n, line in enumerate(lines, 1) if fingerprints.is_meaningful(line, path)
            )
            found += [f"{path}:{number}" for number in numbers]
    return random.Random(0).sample(found, _TIMED_LINES)


def cost(root: str, *arguments: str) -> tuple[float, float]:
    usage = harness.measure([sys.executable, "-m", "knowledge_graph", *arguments], root)
    return usage.wall, usage.cpu


def report_time(root: str) -> None:
    pairs = [(cost(root, "why", line), cost(root, "--version")) for line in random_lines(root)]
    rows = []
    for column, name in enumerate(("clock", "CPU")):
        answer, start = ([pair[side][column] for pair in pairs] for side in (0, 1))
        median, base = statistics.median(answer), statistics.median(start)
        rows.append((name, f"{median:.2f} s", f"{median / base:.1f}×", f"{max(answer):.2f} s"))
    harness.print_table(("time", "median line", "of kg --version", "slowest"), rows)


def report(scores: dict[str, Counter[str]]) -> None:
    rows = [
        (name, s["lines"], *(f"{s[f'{m} first']} / {s[f'{m} three']}" for m in _LINE_METHODS))
        for name, s in scores.items()
    ]
    harness.print_table(("first / among three", "lines", *_LINE_METHODS), rows)
    print()
    rows = [
        (name, s["fixes"], *(f"{s[f'{m} right']} of {s[f'{m} said']}" for m in _FIX_METHODS))
        for name, s in scores.items()
    ]
    harness.print_table(("right, of those called a fix", "fixes", *_FIX_METHODS), rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--timed", metavar="NAME", help="time random lines of this repository")
    arguments = parser.parse_args()
    scores = {}
    for source in (each.resolve() for each in arguments.repositories):
        for labels in arguments.sets.glob(f"*__{source.name}.json"):
            cases = json.loads(labels.read_text("utf-8"))
            with harness.throwaway_home(), tempfile.TemporaryDirectory() as root:
                harness.clone(source, Path(root))
                git.run(root, "checkout", "-q", cases["pin"])
                scores[source.name] = score(root, cases)
                if source.name == arguments.timed:
                    report_time(root)
    report(scores | {"all": sum(scores.values(), Counter())})


if __name__ == "__main__":
    main()
