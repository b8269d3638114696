"""How many of another scanner's documented secrets are masked, and how much other text is kept.

    python -m benchmarks.masking SCANNERS [REPOSITORY ...] [--beside CHECKOUT]

SCANNERS holds any of the checkouts noseyparker (praetorian-inc), CredSweeper (Samsung), secretlint
and detect-secrets (Yelp; its tests are imported, and need `responses`). A form is an example of one
of their rules. It counts as masked if under half of the secret's runs of eight characters are left.
Other text is a sample of the lines in each repository's latest commits.
CHECKOUT is that of the first release.
"""

import argparse
import json
import random
import re
import runpy
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import yaml

from benchmarks.harness import print_table, throwaway_home
from knowledge_graph.core import secret_scanner
from knowledge_graph.runtime import git
from knowledge_graph.runtime.text import masking

_RULES = "crates/noseyparker/data/default/builtin/rules"
_FINDINGS = "tests/data/output.json"
# These find settings, whole files, addresses, or any hash.
_NO_SECRETS = (
    *("example", "pattern", "filter-comments", "preset", "no-", "gcp"),
    *("base_test", "ip_public", "high_entropy"),
)
_PER_PLUGIN = 5
_RUN = 8
_COMMITS = 150
_LINES = 12_000


def cred_sweeper(checkout: Path) -> Iterator[tuple[str, str, str]]:
    """The name, example and secret of each rule, from what it reports for its own samples."""
    seen = set()
    for finding in json.loads((checkout / _FINDINGS).read_text(encoding="utf-8")):
        if finding["rule"] not in seen:
            seen.add(finding["rule"])
            lines = finding["line_data_list"]
            text = "\n".join(dict.fromkeys(each["line"] for each in lines))
            yield finding["rule"], text, max((each["value"] for each in lines), key=len)


def nosey_parker(checkout: Path) -> Iterator[tuple[str, str, str]]:
    """The same for each rule for a secret that is not hashed: its pattern's last group."""
    for path in sorted((checkout / _RULES).glob("*.yml")):
        for rule in yaml.safe_load(path.read_text(encoding="utf-8"))["rules"]:
            categories = rule.get("categories", [])
            if "secret" not in categories or "hashed" in categories:
                continue
            example = rule["examples"][0]
            if secret := _last_group(rule["pattern"], example):
                yield rule["id"], example, secret
            else:
                print(f"Left out, as Python cannot run its pattern: {rule['id']}")


def secretlint(checkout: Path) -> Iterator[tuple[str, str, str]]:
    """The first report of each kind in each snapshot. Of an address, the password is the secret."""
    for path in sorted(checkout.glob("packages/*/secretlint-rule-*/test/snapshots/*/output.json")):
        rule = path.parents[3].name.removeprefix("secretlint-rule-")
        if rule.startswith(_NO_SECRETS):
            continue
        output = json.loads(path.read_text(encoding="utf-8"))
        text = output.get("sourceContent", "")
        ranges = {each["messageId"]: each["range"] for each in reversed(output["messages"])}
        for kind, (start, end) in ranges.items():
            in_address = re.search(r"://[^:/]*:(.+)@", text[start:end])
            secret = in_address[1] if in_address else text[start:end]
            yield f"{rule}/{path.parent.name}/{kind}", text, secret


def detect_secrets(checkout: Path) -> Iterator[tuple[str, str, str]]:
    """For each plugin, a sample of the texts in its tests' tables in which it finds a secret."""
    sys.path.append(str(checkout))
    for path in sorted(checkout.glob("tests/plugins/*_test.py")):
        if path.name.startswith(_NO_SECRETS):
            continue
        names = runpy.run_path(str(path))
        plugins = [each() for each in names.values() if hasattr(each, "analyze_string")]
        found = {
            text: secret
            for text in _tabled_texts(names)
            for plugin in plugins
            for secret in sorted(plugin.analyze_string(text))
        }
        texts = random.Random(0).sample(sorted(found), min(len(found), _PER_PLUGIN))
        for number, text in enumerate(texts):
            yield f"{path.stem}/{number}", text, found[text]


def _tabled_texts(names: dict[str, Any]) -> Iterator[str]:
    """The first column of each `parametrize`, less the rows that expect nothing."""
    classes = [each for name, each in names.items() if name.startswith("Test")]
    for test in [*names.values(), *(method for each in classes for method in vars(each).values())]:
        for mark in getattr(test, "pytestmark", []):
            for row in mark.args[1] if mark.name == "parametrize" else []:
                cells = [row] if isinstance(row, str) else list(row)
                if isinstance(cells[0], str) and all(cells[:2]):
                    yield cells[0]


def _last_group(pattern: str, example: str) -> str:
    # Python takes flags only at the very start.
    flags = "".join(re.findall(r"\(\?([imsx]+)\)", pattern))
    body = re.sub(r"\(\?[imsx]+\)", "", pattern)
    try:
        found = re.search(f"(?{flags}a){body}", example)
    except re.error:
        return ""
    return next(filter(None, reversed(found.groups())), "") if found else ""


def is_masked(secret: str, masked: str) -> bool:
    runs = [secret[at : at + _RUN] for at in range(max(1, len(secret) - _RUN + 1))]
    return sum(run in masked for run in runs) * 2 < len(runs)


def lines_of(repository: Path) -> list[str]:
    options = (f"-n{_COMMITS}", "-p", "-U0", "--no-merges", "--format=%B")
    lines = {line[:200].lstrip("+- \t") for line in git.stream(str(repository), "log", *options)}
    return random.Random(0).sample(sorted(lines), min(len(lines), _LINES))


def _share(title: str, forms: list[tuple[str, str, str]], mask: Callable[[str], str]) -> str:
    missed = [rule for rule, text, secret in forms if not is_masked(secret, mask(text))]
    print(f"{title} missed: {', '.join(missed)}")
    found = len(forms) - len(missed)
    return f"{found} of {len(forms)} ({found / len(forms):.1%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scanners", type=Path)
    parser.add_argument("repositories", type=Path, nargs="*")
    parser.add_argument("--beside", type=Path)
    given = parser.parse_args()
    ways: dict[str, Callable[[str], str]] = {
        "Hooks": masking.mask,
        "Hooks and scanner": secret_scanner.mask,
    }
    if given.beside:
        released = runpy.run_path(str(given.beside / "knowledge_graph/runtime/masking.py"))
        ways["First release"] = released["mask"]
    readers = {
        "noseyparker": nosey_parker,
        "CredSweeper": cred_sweeper,
        "secretlint": secretlint,
        "detect-secrets": detect_secrets,
    }
    lists = {
        name: list(read(given.scanners / name))
        for name, read in readers.items()
        if (given.scanners / name).is_dir()
    }
    lines = [line for repository in given.repositories for line in lines_of(repository)]
    rows = []
    with throwaway_home():
        for way, mask in ways.items():
            shares = [_share(f"{way}, {name}", forms, mask) for name, forms in lists.items()]
            changed = sum(mask(line) != line for line in lines)
            rows.append([way, *shares, f"{changed} of {len(lines):,}"])
    print_table(["Masking by", *lists, "Other lines changed"], rows)


if __name__ == "__main__":
    main()
