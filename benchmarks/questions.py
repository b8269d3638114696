"""How often `kg query` answers "why" from a repository, beside full-text search of its commits.

    python -m benchmarks.questions SETS REPOSITORY…

SETS is a folder of `OWNER__NAME.json`, each with a `pin`, labelled `questions` and a list of
`unanswerable` ones. A repository is matched to its set by its folder's name, and is cloned.
"""

import argparse
import json
import re
import sqlite3
from collections import Counter
from pathlib import Path
from typing import TypedDict

from benchmarks import harness
from knowledge_graph.runtime import git
from knowledge_graph.search.answers import HitReport

_TOP = 3
_SLACK = 10  # lines on either side of a true place
_COLUMNS = ("questions", "kg query", "confident", "baseline", "unanswerable", "not called high")


class Place(TypedDict):
    path: str
    start: int
    end: int


class Question(TypedDict):
    question: str
    commits: list[str]  # any of these is right
    places: list[Place]  # and so is any of these


def is_right(hit: HitReport, case: Question) -> bool:
    return hit.get("commit") in case["commits"] or any(
        hit["path"] == place["path"]
        and place["start"] - _SLACK <= hit["line"] <= place["end"] + _SLACK
        for place in case["places"]
    )


def ask(root: Path, questions: list[str]) -> list[list[HitReport]]:
    asked = "".join(f"{question}\n" for question in questions)
    replies = harness.measure([*harness.KG, "query", "-"], root, asked).stdout
    return [json.loads(line)["hits"][:_TOP] for line in replies.split("\n")[:-1]]


def baseline(root: Path, cases: list[Question]) -> int:
    """How many are answered by FTS5's own BM25 over each commit's message and diff."""
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE log USING fts5(hash UNINDEXED, text, tokenize = porter)")
    records = git.stream(str(root), "log", "-p", "-U0", "--format=%x00%H %B", separator=b"\0")
    texts = (record.encode(errors="replace").decode() for record in records)
    rows = (text.split(" ", 1) for text in texts if re.match(r"[0-9a-f]{40} ", text))
    db.executemany("INSERT INTO log VALUES (?, ?)", rows)
    right = 0
    for case in cases:
        words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", case["question"]))
        best = "SELECT hash FROM log WHERE log MATCH ? ORDER BY rank LIMIT ?"
        right += any(name in case["commits"] for (name,) in db.execute(best, (words, _TOP)))
    return right


def score(root: Path, cases: list[Question], unanswerable: list[str]) -> Counter[str]:
    marks = Counter(questions=len(cases), unanswerable=len(unanswerable))
    for case, hits in zip(cases, ask(root, [case["question"] for case in cases]), strict=True):
        right = [hit for hit in hits if is_right(hit, case)]
        marks["kg query"] += bool(right)
        marks["confident"] += any(hit["confidence"] == "high" for hit in right)
    for hits in ask(root, unanswerable):
        marks["not called high"] += all(hit["confidence"] != "high" for hit in hits)
    marks["baseline"] = baseline(root, cases)
    return marks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("repositories", type=Path, nargs="+")
    options = parser.parse_args()
    scores: dict[str, Counter[str]] = {}
    with harness.throwaway_home() as scratch:
        for source in options.repositories:
            for path in options.sets.glob(f"*__{source.name}.json"):
                cases = json.loads(path.read_text("utf-8"))
                if not cases["questions"]:
                    continue
                root = harness.clone(source, scratch / source.name)
                git.run(str(root), "checkout", "-q", cases["pin"])
                harness.measure([*harness.KG, "refresh"], root)
                scores[source.name] = score(root, cases["questions"], cases["unanswerable"])
    scores["all"] = sum(scores.values(), Counter())
    rows = [(name, *(marks[column] for column in _COLUMNS)) for name, marks in scores.items()]
    harness.print_table(("repository", *_COLUMNS), rows)


if __name__ == "__main__":
    main()
