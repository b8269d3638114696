"""Finding the nodes that govern a change, through `kg query`, beside two baselines.

Usage: python -m benchmarks.search_quality FOLDER [OPTION OF kg query ...]
"""

import argparse
import json
import posixpath
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from rank_bm25 import BM25Okapi

from benchmarks import harness, node_cases
from benchmarks.node_cases import Case

Rankings = list[list[str]]


def by_product(case: Case, root: Path, options: Sequence[str]) -> Rankings:
    """The root's node is always loaded, so it is no answer and is skipped."""
    questions = "".join(f"{query['query']}\n" for query in case["queries"])
    answers = harness.measure([*harness.KG, "query", "-", *options], root, questions).stdout
    return [
        [module for hit in json.loads(line)["hits"] if (module := posixpath.dirname(hit["path"]))]
        for line in answers.split("\n")[:-1]
    ]


def by_rank_bm25(case: Case) -> Rankings:
    ranker = BM25Okapi([node_cases.words(node["text"]) for node in case["nodes"]])
    modules = [node["dir"] for node in case["nodes"]]
    return [
        ranker.get_top_n(node_cases.words(query["query"]), modules, 3) for query in case["queries"]
    ]


def by_busiest(case: Case) -> Rankings:
    """The nodes that past commits changed most often, whatever the question."""
    changes = Counter(module for commit in case["history"] for module in commit["nodes"])
    return [[module for module, _ in changes.most_common(3)]] * len(case["queries"])


def figures(case: Case, rankings: Rankings) -> tuple[float, float]:
    pairs = [(set(q["truth"]), found) for q, found in zip(case["queries"], rankings, strict=True)]
    return (
        statistics.fmean(bool(truth.intersection(found[:1])) for truth, found in pairs),
        statistics.fmean(len(truth.intersection(found[:3])) / len(truth) for truth, found in pairs),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds one JSON file a repository")
    arguments, options = parser.parse_known_args()
    results: dict[str, dict[str, tuple[float, float]]] = defaultdict(dict)
    with harness.throwaway_home() as scratch:
        for name, case in node_cases.load(arguments.folder).items():
            node_cases.build(case, scratch / name)
            results["busiest nodes"][name] = figures(case, by_busiest(case))
            results["rank-bm25"][name] = figures(case, by_rank_bm25(case))
            results["kg query"][name] = figures(case, by_product(case, scratch / name, options))
    rows: list[tuple[object, ...]] = []
    for method, by_case in results.items():
        mean = map(statistics.fmean, zip(*by_case.values(), strict=True))
        rows += [(method, name, *found) for name, found in by_case.items()]
        rows.append((method, "mean", *mean))
    harness.print_table(("method", "repository", "hit@1", "recall@3"), rows)


if __name__ == "__main__":
    main()
