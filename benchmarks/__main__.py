"""Print every figure, one benchmark after another.

    python -m benchmarks --data FOLDER --repositories CLONE… [--only NAME…] [--list]

A benchmark that lacks its input is named and skipped. Each also runs alone, with options of its
own: python -m benchmarks.NAME --help. Clones are only read. FOLDER holds:

    cochange     a .jsonl.gz history for each project, as histories.py describes
    corrections  prompts.json and mirrors/, as corrections.py describes
    nodes        chatter.txt, and a .json case for each project; make_node_cases.py makes one
    recall       a .json for each conversation: `sessions` of id, date and turns (speaker, text),
                 and `queries` of query and truth (ids of sessions)
    scanners     a checkout of another secret scanner, as masking.py describes
    why          an OWNER__NAME.json for each repository, as reasons.py describes

Samples are hosts' config files and nodes, in the PLACES of install_round_trip.py.
"""

import argparse
import os
import platform
import shlex
import sqlite3
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path

# By topic, as the pages under docs/benchmarks are. A word in capitals stands for an input.
TOPICS = {
    "hooks": ["hook_cost FIRST_REPOSITORY"],
    "events": ["event_log"],
    "speed": [
        "search_start FIRST_REPOSITORY",
        "history_index HISTORIES",
        "scale",
        "change_cost FIRST_REPOSITORY",
    ],
    "prediction": ["prediction HISTORIES"],
    "corrections": ["corrections PROMPTS"],
    "rules": ["first_rules REPOSITORIES", "hook_relevance REPOSITORIES"],
    "checks": ["command_checks SESSION_LOGS", "hook_cost FIRST_REPOSITORY --checks 200"],
    "guard": [
        "undone_fixes REPOSITORIES",
        "solved_errors",
        "forgotten_files REPOSITORIES --commits 600",
        "guard_cost REPOSITORIES --rounds 30",
    ],
    "freshness": ["freshness REPOSITORIES --files 30 --seed 3"],
    "search": ["search_quality NODES", "hints NODES", "search_speed NODES"],
    "why": [
        "questions WHY REPOSITORIES",
        "question_cost FIRST_REPOSITORY",
        "reasons WHY REPOSITORIES --timed curl",
    ],
    "sessions": ["recall CONVERSATIONS", "transcripts"],
    "notes": ["notes"],
    "embeddings": ["recall CONVERSATIONS --semantic", "search_quality NODES --semantic"],
    "graph": ["graph"],
    "dashboard": ["dashboard"],
    "import": ["importing"],
    "masking": ["masking SCANNERS REPOSITORIES", "huge_input"],
    "install": ["install_round_trip SAMPLES"],
}
_DATA_FOLDERS = {
    "HISTORIES": "cochange",
    "NODES": "nodes",
    "WHY": "why",
    "CONVERSATIONS": "recall",
    "PROMPTS": "corrections",
    "SCANNERS": "scanners",
}

Inputs = Mapping[str, list[Path]]


def inputs_of(data: Path | None, repositories: list[Path], samples: Path | None) -> Inputs:
    found = {
        word: [data / name] if data and (data / name).is_dir() else []
        for word, name in _DATA_FOLDERS.items()
    }
    return found | {
        "HISTORIES": found["HISTORIES"] or repositories,
        "REPOSITORIES": repositories,
        "FIRST_REPOSITORY": repositories[:1],
        "SAMPLES": [samples] if samples else [],
    }


def chosen(names: list[str]) -> list[list[str]]:
    """The words of each benchmark that is named, itself or by its topic; of all, if none is."""
    return [
        line.split()
        for topic, lines in TOPICS.items()
        for line in lines
        if not names or topic in names or line.split()[0] in names
    ]


def run(words: list[str], inputs: Inputs, only_list: bool) -> bool:
    """Whether it did not fail."""
    if missing := [word for word in words if inputs.get(word) == []]:
        print(f"## {words[0]}: skipped, as it needs {missing[0].lower().replace('_', ' ')}\n")
        return True
    given = [str(each) for word in words[1:] for each in inputs.get(word, [word])]
    arguments = ["-m", f"benchmarks.{words[0]}", *given]
    print(f"## python {shlex.join(arguments)}\n", flush=True)
    if only_list:
        return True
    start = time.monotonic()
    status = subprocess.run([sys.executable, *arguments]).returncode
    outcome = "Failed after" if status else "Took"
    print(f"\n{outcome} {time.monotonic() - start:.0f} s; load {os.getloadavg()[0]:.1f}\n")
    return not status


def _folder(text: str) -> Path:
    if not os.path.isdir(text):
        raise argparse.ArgumentTypeError(f"{text} is not a folder")
    return Path(text).resolve()


def main() -> int:
    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser("benchmarks", description=__doc__, formatter_class=layout)
    names = sorted({*TOPICS, *(words[0] for words in chosen([]))})
    parser.add_argument("--data", type=_folder, help="holds " + ", ".join(_DATA_FOLDERS.values()))
    parser.add_argument("--repositories", type=_folder, nargs="+", default=[], metavar="CLONE")
    parser.add_argument("--logs", type=Path, nargs="+", default=[], metavar="GIT_DIR@COMMIT")
    parser.add_argument("--samples", type=_folder, help="holds hosts' config files, and nodes")
    parser.add_argument(
        "--only", nargs="+", default=[], choices=names, metavar="NAME", help=", ".join(names)
    )
    parser.add_argument("--list", action="store_true", help="print the commands, and run none")
    options = parser.parse_args()
    inputs = inputs_of(options.data, options.repositories, options.samples)
    inputs = {**inputs, "SESSION_LOGS": options.logs}
    print(
        f"{platform.system()} on {platform.machine()}, {os.cpu_count()} cores,",
        f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}\n",
    )
    passed = [run(words, inputs, options.list) for words in chosen(options.only)]
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main())
