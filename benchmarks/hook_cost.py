"""What a hook costs, launcher included, as a multiple of starting a bare interpreter.

    python -m benchmarks.hook_cost REPOSITORY [--events N] [--rounds N] [--beside CHECKOUT]
    python -m benchmarks.hook_cost REPOSITORY --checks N

It installs into two throw-away clones, logs N events in one of them, and fires the commands that
the installer wired, in the ten modules that changed most of late. The file used in each
has an uncommitted edit, so that a check of the working tree has something to read. A tool call's
figure is that of all the hooks that the host waits for, before it and after it.
With `--beside`, the second clone is instead installed by the release in that checkout.
With `--checks`, it has N enforced checks, and only the hook before a call is fired, also alone.
"""

import argparse
import json
import os
import random
import re
import subprocess
import time
from collections import Counter
from collections.abc import Callable
from itertools import cycle
from pathlib import Path
from typing import Any

from benchmarks.harness import (
    BARE_PYTHON,
    HOOK,
    KG,
    clone,
    interleaved,
    print_table,
    throwaway_home,
)
from knowledge_graph import BUNDLE
from knowledge_graph.runtime import events, faults, filekinds, git
from knowledge_graph.runtime.project import Project, module_of

Payload = dict[str, Any]

_WIRING = {"claude": ".claude/settings.json", "codex": ".codex/hooks.json"}
_MODULES = 10
_SESSION_EVENTS = 200


def _tool(event: str, name: str, given: Payload, **more: object) -> Payload:
    return {"hook_event_name": event, "tool_name": name, "tool_input": given, **more}


def _read(path: str) -> Payload:
    return _tool("PreToolUse", "Read", {"file_path": path})


def _edit(path: str) -> Payload:
    given = {"file_path": path, "old_string": "total = 0", "new_string": "total = len(items)"}
    return _tool("PostToolUse", "Edit", given, tool_response={"originalFile": "a = 1\n" * 2000})


def _shell(command: str) -> Payload:
    return _tool("PostToolUse", "Bash", {"command": command}, tool_response="some output\n")


def _before(command: str) -> Payload:
    return _tool("PreToolUse", "Bash", {"command": command})


def _failure(path: str) -> Payload:
    error = "Exit code 1\n" + "a test passed\n" * 50 + f"{path}:12: AssertionError: 1 != 2"
    return _tool("PostToolUseFailure", "Bash", {"command": "make test"}, error=error)


def _patch(path: str) -> Payload:
    hunk = f"*** Update File: {path}\n@@\n-total = 0\n+total = len(items)\n"
    return _tool("PostToolUse", "apply_patch", {"command": f"*** Begin Patch\n{hunk}*** End Patch"})


def _moment(event: str, **more: object) -> Callable[[str], Payload]:
    return lambda _: {"hook_event_name": event, **more}


def _prompt(path: str) -> Payload:
    task = f"Make {' '.join(filekinds.words(path)[-4:-1])} report a missing option"
    return {"hook_event_name": "UserPromptSubmit", "prompt": task}


# The host, whether each call is in a new session, and the payload for a file.
CASES: dict[str, tuple[str, bool, Callable[[str], Payload]]] = {
    "Read": ("claude", False, _read),
    "Edit": ("claude", False, _edit),
    "`git status`": ("claude", False, lambda _: _shell("git status")),
    "`sed -n`": ("claude", False, lambda path: _shell(f"sed -n '1,80p' {path}")),
    "`sed -i`": ("claude", False, lambda path: _shell(f"sed -i s/a/b/ {path}")),
    "`python script.py`": ("claude", False, lambda _: _shell("python script.py")),
    "Failing command": ("claude", False, _failure),
    "Codex `sed -n`": ("codex", False, lambda path: _shell(f"sed -n '1,80p' {path}")),
    "Codex `python script.py`": ("codex", False, lambda _: _shell("python script.py")),
    "Codex patch": ("codex", False, _patch),
    "First touch, Read": ("claude", True, _read),
    "First touch, Edit": ("claude", True, _edit),
    "First touch, Codex `cat`": ("codex", True, lambda path: _shell(f"cat {path}")),
    "Prompt, chatter": ("claude", False, _moment("UserPromptSubmit", prompt="go on")),
    "Prompt, a task": ("claude", True, _prompt),
    "Stop": ("claude", False, _moment("Stop")),
    "SessionStart": ("claude", True, _moment("SessionStart", source="startup")),
}

_BUILD = "cd . && CI=1 npm run build 2>&1 | tail -20"
BEFORE_CASES: dict[str, tuple[str, bool, Callable[[str], Payload]]] = {
    "Before `git status`": ("claude", False, lambda _: _before("git status")),
    "Before a pipeline": ("claude", False, lambda _: _before(_BUILD)),
    "Before `sed -i`": ("claude", False, lambda path: _before(f"sed -i s/a/b/ {path}")),
    "Before Edit": ("claude", False, lambda path: _edit(path) | {"hook_event_name": "PreToolUse"}),
    "Before Codex `cat`": ("codex", False, lambda path: _before(f"cat {path}")),
}
_CHECKS = (
    'command="git push --force-{0}"',
    'command="npm install tool-{0}"',
    'protect="gen{0}/**"',
    'when="schema{0}/**/*.json" run="make stubs{0}"',
    "pattern=forbidden_{0}",
)
_CHECKS_A_FILE = 10


class Case:
    """Fires one kind of payload on each file in turn, and notes whether the hook spoke."""

    def __init__(self, root: Path, files: list[str], name: str, is_alone: bool = False) -> None:
        host, self.is_fresh, self.payload = (CASES | BEFORE_CASES)[name]
        wired = json.loads((root / _WIRING[host]).read_bytes())["hooks"]
        event, tool = (self.payload("").get(key, "") for key in ("hook_event_name", "tool_name"))
        matchers = [group["matcher"] for group in wired.get("PreToolUse", [])]
        self.events = [event]
        if event.startswith("PostToolUse") and any(re.fullmatch(m, tool) for m in matchers):
            self.events.insert(0, "PreToolUse")
        script = wired[event][0]["hooks"][0]["command"]
        self.command = [*HOOK, host] if is_alone else ["sh", "-c", script]
        self.root, self.name, self.files = root, name, cycle(files)
        self.env = _environment(root) | {"CLAUDE_PROJECT_DIR": str(root)}
        self.spoke: list[bool] = []
        for _ in files:
            self()
        self.spoke.clear()

    def __call__(self) -> None:
        session = os.urandom(8).hex() if self.is_fresh else self.name
        payload = {"session_id": session, "cwd": str(self.root)} | self.payload(next(self.files))
        said = b""
        for event in self.events:
            said += _run(self.command, self.root, self.env, payload | {"hook_event_name": event})
        self.spoke.append(bool(said))


def _environment(root: Path) -> dict[str, str]:
    """Each clone has a home of its own, where the launcher finds the release that installed it."""
    return os.environ | {"HOME": f"{root}-home"}


def _run(command: list[str], root: Path, env: dict[str, str], payload: Payload) -> bytes:
    stdin = json.dumps(payload).encode()
    return subprocess.check_output(command, input=stdin, cwd=root, env=env)


def _busy_files(repository: Path) -> list[str]:
    """The file that changed most in each of the busiest modules: those with the most history."""
    changed = git.ask(str(repository), "log", "-500", "--format=", "--name-only", timeout=60)
    by_module: dict[str, str] = {}
    for path, _ in Counter(changed.split("\n")).most_common():
        if " " not in path and (repository / path).is_file():
            by_module.setdefault(module_of(path), path)
    return list(by_module.values())[:_MODULES]


def _install(repository: Path, root: Path, edited: list[str], logged: int, release: Path) -> None:
    def kg(*words: str | Path) -> None:
        env = _environment(root)
        subprocess.run([*KG, *words], cwd=release, env=env, check=True, capture_output=True)

    clone(repository, root)
    os.mkdir(_environment(root)["HOME"])
    kg("install", root)
    for path in edited:
        with open(root / path, "ab") as file:
            file.write(b"total = len(items)\n")
    paths = git.ask(str(root), "ls-files", timeout=60).split("\n")
    chance, began = random.Random(0), int(time.time()) - logged
    for start in range(0, logged, _SESSION_EVENTS):
        near = chance.sample(paths, 10)
        kinds = chance.choices((events.READ, events.EDITED), (4, 1), k=_SESSION_EVENTS)
        session = [
            events.new(kind, chance.choice(near), t=began + start + step, s=f"s{start}")
            for step, kind in enumerate(kinds)
        ]
        events.append(Project(root), session)
    kg("refresh", "--project", root)


def _add_checks(root: Path, count: int) -> None:
    """All are for the whole project, so that each has to be tried on each call."""
    (root / ".claude/rules").mkdir(exist_ok=True)
    for number in range(count):
        check = _CHECKS[number % len(_CHECKS)].format(number)
        with open(root / f".claude/rules/checks-{number // _CHECKS_A_FILE}.md", "a") as file:
            file.write(f"- Never do thing {number}, as it breaks the nightly build (stated)\n")
            file.write(f"<!-- kg id=root-{number} {check} enforce=yes -->\n")
    refresh = [*KG, "refresh", "--project", str(root)]
    subprocess.run(refresh, env=_environment(root), check=True, capture_output=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--events", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=40)
    parser.add_argument("--beside", type=Path)
    parser.add_argument("--checks", type=int)
    options = parser.parse_args()
    setups = {"0 events": (0, Path(BUNDLE))}
    if options.checks:
        setups = dict.fromkeys(("no checks", f"{options.checks} checks"), setups["0 events"])
    elif options.beside:
        setups["other release"] = (0, options.beside)
    else:
        setups[f"{options.events:,} events"] = (options.events, Path(BUNDLE))
    kinds = {name: (name, False) for name in (BEFORE_CASES if options.checks else CASES)}
    files = _busy_files(options.repository)
    with throwaway_home() as scratch:
        roots = {setup: scratch / f"clone-{number}" for number, setup in enumerate(setups)}
        for setup, root in roots.items():
            _install(options.repository, root, files, *setups[setup])
        if options.checks:
            _add_checks(scratch / "clone-1", options.checks)
            kinds |= {f"{name}, alone": (name, True) for name in BEFORE_CASES}
        cases = {f"{n} {k}": Case(r, files, *kinds[n]) for n in kinds for k, r in roots.items()}
        env = dict(os.environ)
        bare = {"bare": lambda: _run(list(BARE_PYTHON), scratch, env, {})}
        times = interleaved({**bare, **cases}, options.rounds)
        if fault := next(filter(None, (faults.last(Project(r)) for r in roots.values())), None):
            raise SystemExit(f"A hook failed, so its time means nothing: {fault}")
    base = times["bare"]
    print(f"Bare interpreter: {base.wall * 1000:.1f} ms, {base.cpu * 1000:.1f} ms of CPU\n")
    rows = []
    for name in kinds:
        spoke = cases[f"{name} {next(iter(roots))}"].spoke
        timings = [times[f"{name} {setup}"] for setup in roots]
        ratios = [f"{x:.2f}" for t in timings for x in (t.wall / base.wall, t.cpu / base.cpu)]
        rows.append([name, f"{sum(spoke) / len(spoke):.0%}", *ratios])
    columns = [f"{kind}, {setup}" for setup in roots for kind in ("Clock", "CPU")]
    print_table(["Hook", "Spoke", *columns], rows)


if __name__ == "__main__":
    main()
