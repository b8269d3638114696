"""How often the prompt hook gives a hint, and how often it names a node that the change touched.

Usage: python -m benchmarks.hints FOLDER
"""

import argparse
import json
import os
import re
import statistics
import uuid
from pathlib import Path
from unittest import mock

from benchmarks import harness, node_cases
from benchmarks.node_cases import Case
from hooks import dispatch


def payload(root: Path, prompt: str) -> bytes:
    """Each prompt opens a session of its own, since a session hears a hint only once."""
    fields = {"session_id": uuid.uuid4().hex, "cwd": str(root), "prompt": prompt}
    return json.dumps({"hook_event_name": "UserPromptSubmit", **fields}).encode()


def hinted(root: Path, prompt: str) -> str:
    """The module that the hook points at, or else all that it says."""
    with mock.patch.dict(os.environ, KG_PROJECT_DIR=str(root)):
        reply = dispatch.respond([], payload(root, prompt))
    named = re.search(r"rules in (\S+)/CLAUDE\.md", reply)
    return named[1] if named else reply


def figures(case: Case, root: Path, chatter: list[str]) -> list[float]:
    answers = [(hinted(root, query["query"]), query["truth"]) for query in case["queries"]]
    # A subject such as "use X instead of Y" may be taken for an instruction, which is no hint.
    right = [said in truth for said, truth in answers if said and not said.startswith("{")]
    spoken = [
        statistics.fmean(bool(hinted(root, prompt)) for prompt in prompts)
        for prompts in (case["root_only"], chatter)
    ]
    return [len(right) / len(answers), sum(right) / (len(right) or 1), *spoken]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="one JSON file a repository, and chatter.txt")
    folder = parser.parse_args().folder
    chatter = (folder / "chatter.txt").read_text(encoding="utf-8").splitlines()
    results = {}
    with harness.throwaway_home() as scratch:
        for name, case in node_cases.load(folder).items():
            node_cases.build(case, scratch / name)
            harness.measure([*harness.KG, "refresh"], scratch / name)
            results[name] = figures(case, scratch / name, chatter)
    results["mean"] = list(map(statistics.fmean, zip(*results.values(), strict=True)))
    header = ("repository", "speaks", "right when it speaks", "on root-only", "on chatter")
    harness.print_table(header, [(name, *found) for name, found in results.items()])


if __name__ == "__main__":
    main()
