"""What rotating and folding cost, and where the local data stops growing.

python -m benchmarks.event_log [--events 1000000]
"""

from __future__ import annotations

import argparse
import os
import random
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks import harness
from knowledge_graph.eventlog import folded, rotation
from knowledge_graph.runtime import events, jsonio, localfiles
from knowledge_graph.runtime.project import Project

_SESSION_EVENTS = 200
_SHARES = {events.READ: 70, events.EDITED: 20, events.DELIVERED: 6, events.FAILED: 4}
_FIELDS: dict[str, dict[str, object]] = {
    events.DELIVERED: {"ids": {"api-7f3a": "0123456789ab"}, "tokens": 60, "via": "tool"},
    events.FAILED: {"err": "ValueError: the schema is out of date", "cmd": "pytest -q"},
}


def sessions() -> Iterator[list[events.Event]]:
    """Each works on 30 of 2,000 files, with an event every 10 seconds."""
    chance, now = random.Random(0), 1_700_000_000
    files = [f"packages/module{number // 10}/file{number}.py" for number in range(2000)]
    while True:
        name, own = chance.randbytes(18).hex(), chance.sample(files, 30)
        kinds = chance.choices(list(_SHARES), list(_SHARES.values()), k=_SESSION_EVENTS)
        yield [
            events.new(kind, chance.choice(own), t=now + 10 * step, s=name, **_FIELDS.get(kind, {}))
            for step, kind in enumerate(kinds)
        ]
        now += 10 * _SESSION_EVENTS


def cpu_seconds(action: Callable[[], object], times: int = 1) -> float:
    return harness.timed(lambda: [action() for _ in range(times)]).cpu / times


def measure(project: Project, count: int) -> dict[str, str]:
    def rotate() -> None:
        with rotation.settled(project):
            pass

    def size() -> str:
        return f"{sum(f.stat().st_size for f in Path(project.data).glob('*.jsonl')) / 1e6:.1f} MB"

    source, rows = sessions(), {}
    for _ in range(count // _SESSION_EVENTS):
        events.append(project, next(source))
    rows[f"{count:,} events that were never rotated"] = size()
    rows["Folding them"] = f"{cpu_seconds(rotate):.1f} s"
    rows["Left on disk"] = size()
    while not events.is_full(project):
        events.append(project, next(source))
    rows["The next rotation"] = f"{cpu_seconds(rotate):.2f} s"
    rows["Left on disk after it"] = size()
    rows["A refresh's check when none is due"] = f"{cpu_seconds(rotate, 20) * 1e3:.1f} ms"
    readers: dict[str, Callable[[], object]] = {
        "Reading all outcomes, as `why` and `decay` do": lambda: list(folded.outcomes(project)),
        "Reading deliveries, as `status` does": lambda: folded.latest(project, events.DELIVERED),
    }
    rows |= {name: f"{cpu_seconds(read, 3) * 1e3:.0f} ms" for name, read in readers.items()}
    event, plain = next(source)[0], os.path.join(project.data, "plain")
    ours = cpu_seconds(lambda: events.append(project, [event]), 5000)
    bare = cpu_seconds(lambda: localfiles.append_lines(plain, [jsonio.dumps(event)]), 5000)
    rows["Logging an event, and a plain append"] = f"{ours * 1e6:.0f} µs, {bare * 1e6:.0f} µs"
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=1_000_000)
    with harness.throwaway_home() as folder:
        figures = measure(Project(folder / "project"), parser.parse_args().events)
    harness.print_table(("", "Size or CPU time"), list(figures.items()))


if __name__ == "__main__":
    main()
