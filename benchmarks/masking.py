"""How many of another scanner's documented secrets are masked, and how much other text is kept.

    python -m benchmarks.masking SCANNERS [REPOSITORY ...] [--beside CHECKOUT]

SCANNERS holds a checkout of trufflesecurity/trufflehog, which is only read. A form is the first
case with a result in one of its detectors' unit tests, and the secret is the longest stretch of
that result in the input. It counts as masked if under half of its runs of 8 characters are left.
Other text is a sample of the lines in each repository's latest commits.
CHECKOUT is that of the first release.
"""

import argparse
import ast
import random
import re
import runpy
from collections.abc import Callable, Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import print_table, throwaway_home
from knowledge_graph.core import secret_scanner
from knowledge_graph.runtime import git
from knowledge_graph.runtime.text import masking

_GO_TEXT = re.compile(r"""`[^`]*`|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'|//.*""")
_GO_CASE = re.compile(r"input: +(.+),\s+want: +\[\]string\{\s*([^,}\s][^,}]*)")
_RUN = 8
_COMMITS = 150
_LINES = 12_000


class Form(NamedTuple):
    name: str
    text: str
    secret: str
    is_templated: bool  # Most such texts read `vendor token = '…'`, which is easy.


def trufflehog(checkout: Path) -> Iterator[Form]:
    for path in sorted(checkout.glob("pkg/detectors/**/*_test.go")):
        if "integration" in path.name:
            continue
        code, names = _parsed(path.read_text(encoding="utf-8"))
        try:
            given, wanted = _GO_CASE.findall(code)[0]
            text, result = _string(given, names), _string(wanted, names)
        except (LookupError, SyntaxError, TypeError, ValueError):
            print(f"Left out, as it has no such case that we can read: {path.name}")
            continue
        start, _, size = SequenceMatcher(None, text, result, autojunk=False).find_longest_match()
        yield Form(path.stem, text, text[start : start + size], "Sprintf" in given)


def _parsed(source: str) -> tuple[str, dict[str, str]]:
    """Go code with a name in place of each string, and the string that each name stands for."""
    names: dict[str, str] = {}

    def named(match: re.Match[str]) -> str:
        if match[0][0] not in '`"':
            return ""
        name = f"text{len(names)}"
        names[name] = match[0][1:-1] if match[0][0] == "`" else ast.literal_eval(match[0])
        return name

    code = re.sub(r"([+(,])\n\s*(?=text\d|\))", r"\1", _GO_TEXT.sub(named, source))
    for name, expression in re.findall(r"(\w+) +:?= (.+)", code):
        with suppress(LookupError, SyntaxError, TypeError, ValueError):
            names.setdefault(name, _string(expression, names))
    return code, names


def _string(expression: str, names: dict[str, str]) -> str:
    """Names, `+` and `fmt.Sprintf` parse as Python too."""
    node = ast.parse(expression.strip(), mode="eval").body
    if isinstance(node, ast.BinOp):
        return _string(ast.unparse(node.left), names) + _string(ast.unparse(node.right), names)
    if isinstance(node, ast.Call) and ast.unparse(node.func) == "fmt.Sprintf":
        template, *values = (_string(ast.unparse(each), names) for each in node.args)
        return template % tuple(values)
    return names[ast.unparse(node)]


def is_masked(secret: str, masked: str) -> bool:
    runs = [secret[at : at + _RUN] for at in range(max(1, len(secret) - _RUN + 1))]
    return sum(run in masked for run in runs) * 2 < len(runs)


def lines_of(repository: Path) -> list[str]:
    options = (f"-n{_COMMITS}", "-p", "-U0", "--no-merges", "--format=%B")
    lines = {line[:200].lstrip("+- \t") for line in git.stream(str(repository), "log", *options)}
    return random.Random(0).sample(sorted(lines), min(len(lines), _LINES))


def _share(title: str, forms: list[Form], mask: Callable[[str], str]) -> str:
    missed = [form.name for form in forms if not is_masked(form.secret, mask(form.text))]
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
    forms = list(trufflehog(given.scanners / "trufflehog"))
    lists = {
        "All": forms,
        "Not from a template": [form for form in forms if not form.is_templated],
        "The value alone": [form._replace(text=form.secret) for form in forms],
    }
    lines = [line for repository in given.repositories for line in lines_of(repository)]
    rows = []
    with throwaway_home():
        for way, mask in ways.items():
            shares = [_share(f"{way}, {name}", some, mask) for name, some in lists.items()]
            changed = sum(mask(line) != line for line in lines)
            rows.append([way, *shares, f"{changed} of {len(lines):,}"])
    print_table(["Masking by", *lists, "Other lines changed"], rows)


if __name__ == "__main__":
    main()
