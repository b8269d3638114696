"""How many standing instructions the prompt hook notices, and how often it is wrong.

Usage: python -m benchmarks.corrections FOLDER [--mirrors DIR]

FOLDER holds prompts.json: labelled pointers into public logs. The git directory of each repository
that it names is DIR/OWNER+NAME/repo, and DIR is FOLDER/mirrors unless it is given.
"""

import argparse
import json
import os
import re
import subprocess
from collections import Counter
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from benchmarks import harness, hints
from hooks import dispatch
from knowledge_graph.runtime import git

LABELS = ("standing", "correction", "other")


class Prompt(NamedTuple):
    repository: str
    text: str
    label: str


def load(folder: Path, mirrors: Path) -> list[Prompt]:
    @cache
    def blob(repository: str, name: str) -> bytes:
        git_dir = mirrors / repository.replace("/", "+") / "repo"
        return subprocess.check_output(["git", f"--git-dir={git_dir}", "cat-file", "blob", name])

    prompts = []
    for row in json.loads((folder / "prompts.json").read_text(encoding="utf-8")):
        log = blob(row["repository"], f"{row['commit']}:{row['path']}")
        raw = log[row["offset"] : row["offset"] + row["length"]].decode()
        text = json.loads(raw) if row["decode"] == "json-string" else raw
        prompts.append(Prompt(row["repository"], text, row["label"]))
    return prompts


def by_hook(root: Path, text: str) -> bool:
    with mock.patch.dict(os.environ, KG_PROJECT_DIR=str(root)):
        return "kg_remember" in dispatch.respond([], hints.payload(root, text))


def by_baseline(text: str) -> bool:
    return bool(re.search(r"\b(?:always|never)\b", text, re.IGNORECASE))


def shares(prompts: list[Prompt], notices: Callable[[str], bool]) -> list[str]:
    total = Counter(prompt.label for prompt in prompts)
    noticed = Counter(prompt.label for prompt in prompts if notices(prompt.text))
    return [f"{noticed[k]} of {total[k]} ({noticed[k] / (total[k] or 1):.1%})" for k in LABELS]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--mirrors", type=Path)
    options = parser.parse_args()
    mirrors = options.mirrors or options.folder / "mirrors"
    if not mirrors.is_dir():
        parser.error(f"{mirrors} is not a folder: name the repositories' folder with --mirrors")
    prompts = load(options.folder, mirrors)
    standing = Counter(prompt.repository for prompt in prompts if prompt.label == "standing")
    keenest = standing.most_common(1)[0][0]
    samples = {"all": prompts, f"not {keenest}": [p for p in prompts if p.repository != keenest]}
    with harness.throwaway_home() as scratch:
        git.run(str(scratch), "init", "-q", "project")
        detectors: dict[str, Callable[[str], bool]] = {
            "prompt hook": lambda text: by_hook(scratch / "project", text),
            "always or never": by_baseline,
        }
        rows = [
            (name, detector, *shares(sample, notices))
            for name, sample in samples.items()
            for detector, notices in detectors.items()
        ]
    harness.print_table(("prompts", "detector", *LABELS), rows)


if __name__ == "__main__":
    main()
