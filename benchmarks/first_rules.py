"""What `kg init` writes at an earlier commit, what that costs, and whether later commits agree.

python -m benchmarks.first_rules REPOSITORY…
"""

import argparse
import json
import subprocess
from pathlib import Path

from benchmarks import harness
from knowledge_graph.core import index
from knowledge_graph.mining import cochange, gitlog, subjects
from knowledge_graph.runtime import git
from knowledge_graph.runtime.prediction.changesets import MAX_SIZE
from knowledge_graph.runtime.project import Project, module_of
from knowledge_graph.tasks import mined_rules

HELD_BACK = 500


def measure(source: Path, clone: Path) -> list[object]:
    subprocess.run(["git", "clone", "-q", "--shared", "--no-checkout", source, clone], check=True)
    later = git.run(str(clone), "rev-list", "--first-parent", f"-{HELD_BACK}", "HEAD").split()
    git.run(str(clone), "reset", "-q", f"{later[-1]}^")
    # A mirror may lack its largest files, which no rule needs.
    subprocess.run(["git", "checkout-index", "-a"], cwd=clone, capture_output=True)
    project = Project(str(clone))
    with index.current(project, cochange.PART) as db:
        findings = {each.candidate.entry.id: each for each in mined_rules.findings(project, db)}
    used = harness.measure([*harness.KG, "init", "--json"], clone)
    report = json.loads(used.stdout)
    commits = [
        {name for change in commit.changes for name in (change.path, module_of(change.path))}
        for commit in gitlog.read(str(clone), later)
        if len(commit.changes) <= MAX_SIZE
        and not subjects.is_routine(commit.subject, commit.author)
    ]
    companions = [rule for rule in report["rules"] if rule["section"] == "when-changing"]
    named = [findings[rule["id"]].candidate.context["paths"].split("\n") for rule in companions]
    held = [not c.isdisjoint(partners) for first, *partners in named for c in commits if first in c]
    counts = (len(report["rules"]), len(report["nodes"]), len(held), sum(held))
    return [source.name, *counts, f"{used.cpu:.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    sources = [path.resolve() for path in parser.parse_args().repositories]
    with harness.throwaway_home() as scratch:
        rows = [measure(source, scratch / source.name) for source in sources]
    header = ("Repository", "Rules", "Files", "Later changes", "With a companion", "CPU seconds")
    harness.print_table(header, rows)


if __name__ == "__main__":
    main()
