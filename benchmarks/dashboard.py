"""How soon the dashboard shows each view on 1,000 rules, and its map of a large repository.

python -m benchmarks.dashboard [MODULES] [IMPORTS]

With 0 for MODULES, the large repository is left out.
"""

import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from benchmarks import browsing, graph, harness, many_rules, repositories

Figures = tuple[float, ...]

_ROUNDS = 5
_FRAMES = 60
_SETTLING_MILLISECONDS = 1500
_COMMITS = 600
_TEAMS = 150  # sets of modules that change together
_NODE_EVERY = 20
_VIEW_ROUNDS = 3
# When the frame after a view's first element starts, the view has been painted.
_STOPWATCH = """
window.painted = new Promise((resolve) => {
  const view = () => document.querySelector("main > :not(noscript)");
  const look = () => requestAnimationFrame(view() ? () => resolve(performance.now()) : look);
  look();
});
"""
_ZOOM = """async () => {
  const map = document.querySelector(".map"), start = performance.now();
  for (let frame = 0; frame < FRAMES; frame++) {
    map.dispatchEvent(new WheelEvent("wheel", { deltaY: -25, clientX: 500, clientY: 500 }));
    await new Promise(requestAnimationFrame);
  }
  return performance.now() - start;
}""".replace("FRAMES", str(_FRAMES))


def main(modules: int = 5000, links: int = 50_000) -> None:
    time_views()
    if modules:
        time_map(modules, links)


def time_views() -> None:
    with harness.throwaway_home() as scratch, sync_playwright() as playwright:
        root = scratch / "project"
        views = many_rules.make(root)
        browser = browsing.launch(playwright)
        rows = []
        for name, address in views.items():
            runs = [_open(browser, root, address) for _ in range(_VIEW_ROUNDS)]
            rows.append(
                (name, *(round(statistics.median(each)) for each in zip(*runs, strict=True)))
            )
    harness.print_table(("median on 1,000 rules", "ms", "server CPU ms", "browser CPU ms"), rows)


def _open(browser: Browser, root: Path, address: str) -> Figures:
    """As the first page of a new server, in a new browser profile."""
    with _served(root) as (url, server), browser.new_context() as context:
        page = context.new_page()
        page.add_init_script(_STOPWATCH)
        before, browsers = _cpu_seconds(server), _browser_seconds(browser)
        page.goto(f"{url}#/{address}", wait_until="commit")
        wall = page.evaluate("painted")
        used = 1000 * (_cpu_seconds(server) - before)
        drawing = sum(now - browsers.get(pid, 0) for pid, now in _browser_seconds(browser).items())
        if "This cannot be shown" in (shown := page.inner_text("main")):
            raise RuntimeError(f"{address}: {shown}")
        return wall, used, 1000 * drawing


def time_map(modules: int, links: int) -> None:
    with harness.throwaway_home() as scratch, sync_playwright() as playwright:
        root = scratch / "project"
        _add_history(root, graph.make(root, modules, links))
        harness.measure([*harness.KG, "refresh"], root)
        browser = browsing.launch(playwright)
        runs = [_run(browser, root) for _ in range(_ROUNDS)]
    rows = [
        (
            name,
            *(round(statistics.median(run[name][column] for run in runs)) for column in range(3)),
        )
        for name in runs[0]
    ]
    harness.print_table(("median", "ms", "server CPU ms", "browser CPU ms"), rows)


def _add_history(root: Path, names: list[str]) -> None:
    """Nodes and recent commits, without which the map would have no colour and no curve."""
    chance = random.Random(0)
    teams = [chance.sample(names, 4) for _ in range(_TEAMS)]
    changes = [{f"{n}/CLAUDE.md": f"- Never block in {n}\n" for n in names[::_NODE_EVERY]}]
    for number in range(_COMMITS):
        touched = [*chance.choice(teams), *chance.sample(names, 4)]
        changes.append({f"{name}/data.py": f"VERSION = {number}\n" for name in touched})
    now = int(time.time())
    repositories.add(root, (repositories.commit("Change", files, now) for files in changes))
    repositories.check_out(root)


def _run(browser: Browser, root: Path) -> dict[str, Figures]:
    """A new server and a new browser profile, so that nothing is warm but the index."""
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        page = context.new_page()
        page.add_init_script(_STOPWATCH)
        page.wait_for_timeout(_SETTLING_MILLISECONDS)
        start = time.perf_counter()

        def spent() -> tuple[float, float]:
            return _cpu_seconds(server), sum(_browser_seconds(browser).values())

        def measured(script: str, url: str = "", times: int = 1) -> Figures:
            before = spent()
            if url:
                page.goto(url, wait_until="commit")
            wall = page.evaluate(script)
            used = (1000 * (now - then) / times for now, then in zip(spent(), before, strict=True))
            return wall / times, *used

        with _served(root) as (url, server):
            started = (1000 * (time.perf_counter() - start), 1000 * _cpu_seconds(server), 0)
            first = measured("painted", f"{url}#/map")
            page.get_by_text("Live").wait_for()
            page.wait_for_timeout(_SETTLING_MILLISECONDS)
            return {
                "the command prints its address": started,
                "first page of a new server": first,
                "the page once more": measured("painted", f"{url}?again#/map"),
                "a frame while zooming": measured(_ZOOM, times=_FRAMES),
            }


@contextmanager
def _served(root: Path) -> Iterator[tuple[str, int]]:
    command = [*harness.KG, "dashboard", "--port", "0"]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, encoding="utf-8") as server:
        assert server.stdout
        try:
            yield server.stdout.readline().split()[2], server.pid
        finally:
            server.terminate()


def _browser_seconds(browser: Browser) -> dict[int, float]:
    """CPU time by process."""
    processes = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
    return {each["id"]: each["cpuTime"] for each in processes}


def _cpu_seconds(process: int) -> float:
    """Of a process that is still running, with its children. Only Linux tells."""
    fields = Path(f"/proc/{process}/stat").read_text(encoding="utf-8").rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
