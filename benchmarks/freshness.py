"""Seed changes under anchored rules in real repositories, and count which rules are flagged.

    python -m benchmarks.freshness REPOSITORY… [--files N] [--seed N]

It needs ruff, prettier and rustfmt on PATH for the languages that they format.
"""

import argparse
import posixpath
import random
import re
import subprocess
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from benchmarks import harness
from knowledge_graph.core.errors import UserError
from knowledge_graph.freshness import states
from knowledge_graph.lifecycle import entry_actions
from knowledge_graph.runtime import filekinds, git
from knowledge_graph.runtime.project import Project

_PRETTIER = "prettier --write --log-level silent --no-config --ignore-path none"
_RUSTFMT = "rustfmt --edition 2021 --config"
# Two styles each, both far from what projects commonly use.
FORMATTERS = {
    ".py": (
        "ruff format -qn --isolated --line-length 50 --config format.quote-style='single'",
        "ruff format -qn --isolated --line-length 160 --config format.indent-style='tab'"
        " --config format.skip-magic-trailing-comma=true",
    ),
    ".ts": (
        f"{_PRETTIER} --print-width 50 --tab-width 4 --arrow-parens avoid",
        f"{_PRETTIER} --print-width 160 --use-tabs --single-quote --no-semi --trailing-comma none",
    ),
    ".rs": (
        f"{_RUSTFMT} max_width=60,tab_spaces=2",
        f"{_RUSTFMT} max_width=160,hard_tabs=true,use_small_heuristics=Max",
    ),
    ".go": (),
}
# Functions are found without the product's help, so one that it cannot see counts as a miss.
_FUNCTION = re.compile(
    r"^([ \t]*)(?:export |pub(?:\(\w+\))? |async |unsafe )*(?:def|function|fn|func(?: \(.*?\))?) "
    r"(\w{6,})\b.*\n(?:(?:\1[ \t)].*|\1(?:where|\{|\}[^\n]*\{)|)\n)+(?:\1\}\n)?",
    re.MULTILINE,
)
_NOT_CODE = re.compile(r'"""[\s\S]*?"""|/\*[\s\S]*?\*/|(?:#|//).*')
_MUTATIONS = {
    "operator": (r" (?:==|<|&&|and|\+) ", " != "),
    "number": (r"(?<=[ (\[])\d+\b", r"1\g<0>"),
    "string": (r"""(?<=[ (])["'](?=\w)""", r"\g<0>x"),
    "call": (r"(?<=\.)\w+(?=\()", r"\g<0>_other"),
    "argument": (r"(?<=\w)\((\w+), (\w+)\)", r"(\2, \1)"),
    "negation": (r"(?<=if )(?:not |!)", ""),
    "line": (r"(?m)^[ \t]+[\w.]+(?: :?= .*\w|\(.*\));?\n", ""),
}


@dataclass(frozen=True)
class Target:
    """A rule's code: a function, or else the whole file, which holds that function."""

    rule: str
    path: str
    name: str
    is_file: bool


class Trial:
    def __init__(self, source: Path, root: Path, count: int, seed: int) -> None:
        harness.clone(source, root)
        self.root, self.project, self.random = root, Project(root), random.Random(seed)
        paths = [
            path
            for path in self.git("ls-files").splitlines()
            if Path(path).suffix in FORMATTERS
            and not (filekinds.is_test(path) or filekinds.is_noise(path) or path[0] == ".")
        ]
        self.random.shuffle(paths)
        self.targets: list[Target] = []
        for path in paths:
            if len(self.targets) < count and (target := self._remember(path)):
                self.targets.append(target)
        self.base = self.commit()

    def _remember(self, path: str) -> Target | None:
        text = self.read(path)
        names = [f[2] for f in _FUNCTION.finditer(text) if f[0].strip().count("\n") >= 4]
        if not (names := [n for n in names if len(re.findall(rf"\b{n}[(<]", text)) == 1]):
            return None
        name, is_file = self.random.choice(names), len(self.targets) % 3 == 0
        subject = f"`{path}`" if is_file else f"`{name}` in `{posixpath.basename(path)}`"
        try:
            saved = entry_actions.remember(
                self.project, f"Never block in {subject}", [posixpath.dirname(path) or "."]
            )
        except UserError:  # Its node is full.
            return None
        return Target(saved["id"], path, name, is_file)

    def git(self, *args: str) -> str:
        return git.run(str(self.root), *args)

    def commit(self) -> str:
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "--no-verify", "-m", "Seed")
        return git.head(str(self.root))

    def read(self, path: str) -> str:
        return (self.root / path).read_text(encoding="utf-8")

    def write(self, path: str, text: str) -> None:
        (self.root / path).parent.mkdir(exist_ok=True)
        (self.root / path).write_text(text, encoding="utf-8")

    def function(self, target: Target) -> str:
        return next(f[0] for f in _FUNCTION.finditer(self.read(target.path)) if f[2] == target.name)

    def swap(self, target: Target, old: str, new: str) -> bool:
        self.write(target.path, self.read(target.path).replace(old, new))
        return old != new

    def mutated(self, code: str) -> str:
        """With one small change, outside comments and below the first line."""
        skipped = [(0, code.index("\n")), *(found.span() for found in _NOT_CODE.finditer(code))]
        by_kind = [
            [
                code[: found.start()] + found.expand(new) + code[found.end() :]
                for found in re.finditer(old, code)
                if not any(start <= found.end() - 1 < end for start, end in skipped)
            ]
            for old, new in _MUTATIONS.values()
        ]
        return self.random.choice(self.random.choice([k for k in by_kind if k] or [[code]]))


def edit(trial: Trial, target: Target) -> bool:
    old = trial.function(target)
    return trial.swap(target, old, trial.mutated(old))


def delete_function(trial: Trial, target: Target) -> bool:
    return trial.swap(target, trial.function(target), "")


def delete_file(trial: Trial, target: Target) -> bool:
    (trial.root / target.path).unlink()
    return True


def rename_file(trial: Trial, target: Target) -> bool:
    trial.write(_elsewhere(target), trial.read(target.path))
    return delete_file(trial, target)


def rename_function(trial: Trial, target: Target) -> bool:
    old = trial.read(target.path)
    new = re.sub(rf"\b{target.name}(?=[(<])", f"{target.name}_renamed", old)
    return not target.is_file and trial.swap(target, old, new)


def move_function(trial: Trial, target: Target) -> bool:
    code = trial.function(target)
    if target.is_file or code[0].isspace():
        return False
    above = r"(?m)(?:^(?:@|#\[).*\n(?:[ \t)\]].*\n)*(?:///.*\n)*)*"
    decorated = re.search(above + re.escape(code), trial.read(target.path))
    trial.write(_elsewhere(target), decorated[0] if decorated else code)
    return trial.swap(target, decorated[0] if decorated else code, "")


def edit_neighbour(trial: Trial, target: Target) -> bool:
    own = trial.function(target)
    others = [f[0] for f in _FUNCTION.finditer(trial.read(target.path)) if f[0] != own]
    other = trial.random.choice(others or [""])
    return bool(other) and not target.is_file and trial.swap(target, other, trial.mutated(other))


def comment(trial: Trial, target: Target) -> bool:
    old, mark = trial.function(target), "#" if target.path.endswith(".py") else "//"
    return trial.swap(target, old, old.replace("\n", f"\n{mark} Don't (yet)\n\n", 1))


def reformat(trial: Trial, target: Target, style: int = 0) -> bool:
    if not (commands := FORMATTERS[Path(target.path).suffix]):
        return False
    old = trial.read(target.path)
    if commands[style].startswith("rustfmt"):  # Given a file, it formats its modules too.
        done = subprocess.run(commands[style].split(), input=old.encode(), stdout=subprocess.PIPE)
        trial.write(target.path, done.stdout.decode() or old)
    else:
        subprocess.run([*commands[style].split(), target.path], cwd=trial.root, check=False)
    return trial.read(target.path) != old


def _elsewhere(target: Target) -> str:
    folder, name = posixpath.split(target.path)
    return posixpath.join(folder, "relocated", f"new_{name}")


Seed = Callable[[Trial, Target], bool]
REAL: dict[str, Seed] = {
    "edit": edit,
    "edit, and rename the file": lambda t, x: edit(t, x) and rename_file(t, x),
    "delete the function": delete_function,
    "delete the file": delete_file,
}
HARMLESS: dict[str, Seed] = {
    "reformat, narrow": reformat,
    "reformat wide, and rename the file": lambda t, x: reformat(t, x, 1) and rename_file(t, x),
    "rename the file": rename_file,
    "rename the function": rename_function,
    "move the function": move_function,
    "edit another function": edit_neighbour,
    "add a comment": comment,
}


def run(trial: Trial, name: str, seed: Seed) -> Counter[str]:
    """Each seeded rule is judged twice: before the change is staged, and once it is committed."""
    seeded = {each.rule: each for each in trial.targets if seed(trial, each)}
    tally: Counter[str] = Counter()
    for _ in ("uncommitted", "committed"):
        for found in states.of_project(trial.project):
            if target := seeded.get(found.rule.id):
                is_flagged = found.state == "stale"
                tally.update(cases=1, flagged=is_flagged)
                if is_flagged != (name in REAL):
                    print(f"wrong: {name}: {target.path} {target.name} {found.reason}")
        trial.commit()
    trial.git("reset", "-q", "--hard", trial.base)
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--files", type=int, default=40, help="rules in each repository")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    with harness.throwaway_home() as scratch:
        for source in options.repositories:
            trial = Trial(source.resolve(), scratch / source.name, options.files, options.seed)
            for name, seed in (REAL | HARMLESS).items():
                tally, kind = run(trial, name, seed), "real" if name in REAL else "harmless"
                for key in (name, f"{kind}, in {source.name}", f"{kind}, in all"):
                    totals[key].update(tally)
    order = [*REAL, *HARMLESS, *sorted(totals.keys() - REAL - HARMLESS.keys(), reverse=True)]
    rows = [(name, totals[name]["cases"], totals[name]["flagged"]) for name in order]
    harness.print_table(
        ("Change", "Cases", "Flagged", "Share"),
        [(*row, f"{row[2] / row[1]:.1%}") for row in rows if row[1]],
    )


if __name__ == "__main__":
    main()
