"""What was learned from events outlives both them and the index."""

import os
import random
import time
from pathlib import Path

from knowledge_graph.core import caches, index
from knowledge_graph.eventlog import burst_tables, folded, folding
from knowledge_graph.mining import bursts, failures
from knowledge_graph.runtime import events, localfiles
from knowledge_graph.runtime.search import usage
from knowledge_graph.runtime.upkeep import background
from knowledge_graph.tasks import injections
from tests.eventlog.support import errors, fill, log, push_out, rotate, size_of_log

FILES = [f"{module}/{name}.py" for module in ("api", "auth", "db") for name in "ab"]
ERROR = "ValueError: the schema is out of date"


def work(project):
    """Six sessions that were given a rule, with seeded reads, edits and failures."""
    for path in FILES:
        project.change(path)
    rule = project.json("remember", "Never edit the schema by hand", "--in", "db")["id"]
    digest = project.json("why", rule)["entries"][0]["digest"]
    chance, now = random.Random(1), int(time.time())
    for number in range(6):
        session = f"s{number}"
        steps = [("w:edit", "db/b.py", {}), ("i", "db/CLAUDE.md", {}), ("r", "auth/a.py", {})]
        steps += [("d", "", {"ids": {rule: digest}, "tokens": 20, "via": "tool"})]
        steps += [("w:edit", path, {}) for path in ("api/a.py", "db/a.py", "db/a.py")]
        steps += [(chance.choice(("r", "w:edit")), chance.choice(FILES), {}) for _ in range(30)]
        steps += [("f", "db/a.py", {"err": ERROR, "cmd": "make"})] * (number % 2)
        for kind, path, fields in steps:
            now += chance.randrange(40)
            log(project, session, kind, path, now, **fields)
    return rule


def known(project, rule):
    with index.current(project.project, bursts.PART) as db:
        tables = [[*map(tuple, db.execute(f"SELECT * FROM {t}"))] for t in burst_tables.TABLES[:3]]
    return {
        "bursts": tables,
        "sequences": project.json("sequences"),
        "cochange": project.json("cochange"),
        "predict": project.json("predict", "api/a.py"),
        "use": project.json("why", rule)["entries"][0]["use"],
        "decay": project.json("decay"),
        "failures": failures.logged(project.project),
        "deliveries": injections.latest(project.project),
    }


def test_every_reader_knows_the_same_after_rotations_and_a_deleted_index(project, monkeypatch):
    with monkeypatch.context() as unrotated:
        unrotated.setattr(events, "FULL_BYTES", 10**9)
        rule = work(project)
        before = known(project, rule)
    assert all(before["bursts"]) and before["sequences"]["sequences"] and before["failures"]
    assert before["use"]["edits_after"] > 12 and before["use"]["failures_after"] == 3
    assert before["decay"]["rules"][0]["sessions"]["failed"] == 3
    fill(project)
    project.run("refresh")
    assert size_of_log(project) == 0
    assert known(project, rule) == before
    push_out(project)
    caches.discard(project.project.index_path)
    assert known(project, rule) == before


def test_a_burst_and_its_reads_span_a_rotation_in_every_worktree(project):
    project.commit("Start", dict.fromkeys(FILES, ""))
    side = project.worktree("../side")
    side.run("refresh")
    log(project, "s", "r", "auth/a.py")
    log(project, "s", "w:edit", "api/a.py")
    push_out(project)
    log(project, "s", "w:edit", "db/a.py")
    for checkout in (project, side):
        with index.current(checkout.project, bursts.PART) as db:
            found = [*map(tuple, db.execute("SELECT * FROM burst_reads"))]
        assert found == [(1, "api/a.py", "auth/a.py"), (1, "db/a.py", "auth/a.py")]


def test_recent_use_and_activity_outlast_a_rotation(project):
    project.commit("Start", {"api/a.py": ""})
    fill(project)
    log(project, "s", "o", "api/CLAUDE.md")
    log(project, "s", "w:edit", "api/a.py")
    project.run("refresh")
    assert size_of_log(project) == 0
    assert usage.recent(project.project)["api/CLAUDE.md"].opened == 1
    report = project.json("status")
    assert (report["last_event"]["p"], report["hot_modules"][0]["edits"]) == ("api/a.py", 1)


def test_a_refresh_parses_no_old_read_or_edit_again(project, monkeypatch):
    push_out(project)
    log(project, "s", "w:edit", "api/a.py")
    project.run("refresh")
    log(project, "s", "w:edit", "api/b.py")
    parsed, parse = [], events.parse
    monkeypatch.setattr(events, "parse", lambda line: parsed.append(line) or parse(line))
    project.run("refresh")
    assert [parse(line)["p"] for line in parsed] == ["api/b.py"]


def test_a_full_log_calls_for_a_refresh(project):
    project.run("refresh")
    assert not background.is_behind(project.project)
    fill(project)
    assert background.is_behind(project.project)
    project.run("refresh")
    assert not background.is_behind(project.project)


def test_the_data_stops_growing_and_the_oldest_goes_first(folder, monkeypatch):
    monkeypatch.setattr(folding, "KEPT_BYTES", 20_000)
    monkeypatch.setattr(burst_tables, "KEPT_BURSTS", 50)
    sizes = []
    for day in range(12):
        batch = [
            events.new(kind, f"m/{n}.py", s=f"{day} {n}", err=f"{day} {n}") | {"t": day * 86_400}
            for n in range(100)
            for kind in ("i", "r", "w:edit", "f")
        ]
        events.append(folder.project, batch)
        rotate(folder)
        files = [file.path for file in os.scandir(folder.project.data) if file.is_file()]
        sizes.append(sum(map(localfiles.size, files)))
    assert sizes[-1] < 1.15 * sizes[2]
    assert errors(folder)[-1] == "11 99" and "0 0" not in errors(folder)


def test_the_first_format_is_still_read_and_added_to(project):
    stored = (Path(__file__).parents[1] / "formats/v1/local/folded.jsonl").read_bytes()
    project.write(f".knowledge-graph/{folded.FILE}", stored)
    log(project, "s", "f", "api/a.py", err="new")
    push_out(project)
    assert errors(project) == ["old", "new"]
    with index.current(project.project, bursts.PART) as db:
        assert tuple(db.execute("SELECT * FROM burst_reads").fetchone())[1:] == ("api/a.py", "b.py")
