"""What benchmarks share: a throw-away home, fair timing, a child's peak memory, and tables."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import knowledge_graph
from knowledge_graph.runtime import git

KG = (sys.executable, "-m", "knowledge_graph")
_HOOK_ENTRY = Path(knowledge_graph.__file__).with_name("hook_entry.py")
HOOK = (sys.executable, "-I", "-S", "-X", "utf8", str(_HOOK_ENTRY))
BARE_PYTHON = (sys.executable, "-I", "-S", "-c", "pass")

FOREIGN_VARIABLES = (
    *("CLAUDE", "CODEX", "ANTHROPIC", "COPILOT", "GEMINI", "QWEN", "OPENCODE"),
    *("XDG", "KG", "GIT_DIR", "GIT_INDEX"),
)
GIT_CONFIG = "[user]\nname = dev\nemail = dev@example.invalid\n[gc]\nauto = 0\n"

# A child starts with its parent's peak memory as its own, so a small process must be the parent.
_MEASURE = """
import os, sys, time
start = time.perf_counter()
_, status, used = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
with open(sys.argv[1], "w") as report:
    print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss, file=report)
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass(frozen=True)
class Timing:
    """Seconds on the clock, and seconds of CPU, children's included."""

    wall: float
    cpu: float


@dataclass(frozen=True)
class Usage(Timing):
    peak_mb: float
    stdout: str


@contextmanager
def throwaway_home() -> Iterator[Path]:
    """A scratch folder that holds HOME meanwhile, with no agent's settings in the environment."""
    with tempfile.TemporaryDirectory(prefix="kg-benchmark-") as name:
        scratch = Path(name).resolve()
        home = scratch / "home"
        home.mkdir()
        (home / ".gitconfig").write_text(GIT_CONFIG, encoding="utf-8")
        kept = {k: v for k, v in os.environ.items() if not k.startswith(FOREIGN_VARIABLES)}
        kept.pop("PYTHONDONTWRITEBYTECODE", None)  # Every start would compile the package anew.
        # Rustup finds its toolchains under the home that is about to be replaced.
        kept.setdefault("RUSTUP_HOME", str(Path.home() / ".rustup"))
        ours = {"HOME": str(home), "USERPROFILE": str(home), "KG_BACKGROUND_REFRESH": "0"}
        ours |= dict.fromkeys(("LOCALAPPDATA", "WIN_PD_OVERRIDE_LOCAL_APPDATA"), str(home))
        with mock.patch.dict(os.environ, kept | ours, clear=True):
            yield scratch


def clone(source: Path, root: Path) -> Path:
    """A checkout that borrows the objects of `source`, and is in the state of one in daily use."""
    cloning = ("clone", "-q", "--shared", "--no-checkout", str(source), str(root))
    git.run(".", *cloning, timeout=600, may_fetch=True)
    git.run(str(root), "reset", "-q", timeout=600)
    git.ask(str(root), "checkout", "--", ".", timeout=600)  # A partial copy may lack a large file.
    # Until git saves its index in a later second than the files, each status reads them all.
    time.sleep(1.1)
    git.ask(str(root), "update-index", "-q", "--refresh", "--force-write-index", timeout=600)
    return root


def interleaved(cases: Mapping[str, Callable[[], object]], rounds: int) -> dict[str, Timing]:
    """Each case's median. They take turns, after one warm-up, so that noise falls on all alike."""
    runs = [{name: timed(case) for name, case in cases.items()} for _ in range(rounds + 1)][1:]
    return {
        name: Timing(
            statistics.median(run[name].wall for run in runs),
            statistics.median(run[name].cpu for run in runs),
        )
        for name in cases
    }


def timed(action: Callable[[], object]) -> Timing:
    cpu, start = _cpu_seconds(), time.perf_counter()
    action()
    return Timing(time.perf_counter() - start, _cpu_seconds() - cpu)


def measure(command: Sequence[str | Path], cwd: str | Path = ".", stdin: str = "") -> Usage:
    """Run a command that must succeed. Peak memory is that of its largest process."""
    with tempfile.NamedTemporaryFile("r", encoding="utf-8") as report:
        done = subprocess.run(
            [sys.executable, "-I", "-S", "-c", _MEASURE, report.name, *command],
            cwd=cwd,
            input=stdin,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            check=True,
        )
        wall, cpu, peak = map(float, report.read().split())
    return Usage(wall, cpu, peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024), done.stdout)


def fire_hook(root: Path, payload: Mapping[str, object]) -> str:
    """What the hook process prints for a payload of Claude Code's."""
    return subprocess.check_output(HOOK, input=json.dumps(payload), cwd=root, encoding="utf-8")


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Print aligned Markdown, ready for the docs. Floats get three decimals."""
    cells = [[f"{c:.3f}" if isinstance(c, float) else str(c) for c in r] for r in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    for row in cells:
        print("|", " | ".join(map(str.ljust, row, widths)), "|")


def _cpu_seconds() -> float:
    import resource  # `os.times` counts in steps of 10 ms, as long as a whole hook.

    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime
