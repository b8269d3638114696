"""No event is lost or doubled, whoever writes and whenever a rotation is killed."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from knowledge_graph.core import index
from knowledge_graph.eventlog import folded
from knowledge_graph.mining import bursts
from knowledge_graph.runtime import events, faults, localfiles
from tests.eventlog.support import errors, fill, log, push_out, rotate, size_of_log, start
from tests.hooks.support import bash, fire

FOLDED = f".knowledge-graph/{folded.FILE}"
WRITE = """
print(flush=True), sys.stdin.read()
for number in range(400):
    events.append(project, [events.new("f", "a.py", s=sys.argv[2], err=f"{sys.argv[2]} {number}")])
"""
KEEP_GOING = """
import threading
from knowledge_graph import refresh
waiting = threading.Thread(target=sys.stdin.read)
waiting.start()
print(flush=True)
rotations = set()
while waiting.is_alive():
    if sys.argv[2] == "refresh":
        events.append(project, [events.new("r", "filler.txt")] * 150)
        refresh.refresh(project)
    else:
        with rotation.settled(project):
            pass
    rotations.add(folding.folded.progress(project).seal)
print(len(rotations - {""}))
"""
# Dies, as if by `kill -9`, at the Nth call that changes a file.
DIE = """
import signal
left = int(sys.argv[2])
def count(frame, event, function):
    global left
    if event == "c_return" and function.__name__ in ("replace", "write"):
        left -= not isinstance(function.__self__, (str, bytes))
        if not left:
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
import filelock
sys.setprofile(count)
with rotation.settled(project):
    sys.setprofile(None)
"""


def ready(processes):
    assert all(process.stdout.readline() for process in processes)
    return processes


def finish(process):
    printed = process.communicate()[0]
    assert process.returncode == 0
    return printed


def test_eight_writers_lose_and_double_nothing_while_two_rotate(folder):
    rotating = ready([start(folder, KEEP_GOING, "rotate") for _ in range(2)])
    writers = ready([start(folder, WRITE, name) for name in "abcdefgh"])
    with ThreadPoolExecutor(8) as pool:
        done = [pool.submit(finish, writer) for writer in writers]
        while not all(each.done() for each in done):
            meanwhile = errors(folder)
            assert len(meanwhile) == len(set(meanwhile))
    assert [each.exception() for each in done] == [None] * 8
    assert sum([int(finish(each)) for each in rotating]) > 1
    for name in "abcdefgh":
        own = [error for error in errors(folder) if error[0] == name]
        assert own == [f"{name} {number}" for number in range(400)]


def test_eight_sessions_in_worktrees_and_a_ninth_while_refreshes_rotate(project):
    project.commit("Start", {"a.py": ""})
    checkouts = [project, project.worktree("../left"), project.worktree("../right")]
    refreshing = ready([start(each, KEEP_GOING, "refresh") for each in checkouts[:2]])

    def work(number):
        checkout, session = checkouts[number % 3], f"s{number}"
        if number == 8:
            fire(checkout, "SessionStart", session_id=session, source="startup")
        for step in range(4):
            bash(checkout, f"make step{step}", "ValueError: no", session_id=session)

    try:
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(work, range(9)))
    finally:
        rotations = [int(finish(each)) for each in refreshing]
    assert all(rotations)
    found = [(e["s"], e.get("w", ""), e["cmd"]) for e in folded.latest(project.project, "f")]
    assert sorted(found) == [
        (f"s{number}", checkouts[number % 3].project.worktree, f"make step{step}")
        for number in range(9)
        for step in range(4)
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="an open file cannot be renamed there")
@pytest.mark.parametrize("rotations", [0, 1, 2])
def test_a_writer_that_stalls_across_rotations_is_counted_once(folder, monkeypatch, rotations):
    write = localfiles.write_lines

    def stall(file, lines):
        monkeypatch.setattr(localfiles, "write_lines", write)
        if not rotations:  # Only the rename has happened, so the write lands before the seal.
            os.replace(events.log_path(folder.project), events.previous_path(folder.project))
        for _ in range(rotations):
            fill(folder)
            rotate(folder)
        write(file, lines)

    monkeypatch.setattr(localfiles, "write_lines", stall)
    log(folder, "s", "f", "a.py", err="late")
    assert errors(folder) == ["late"]
    assert [e["err"] for e in events.recent(folder.project) if e["e"] == "f"] == ["late"]
    push_out(folder)
    assert errors(folder) == ["late"]


def test_a_rotation_killed_at_any_step_is_finished_by_the_next(folder):
    written = []
    for step in range(1, 50):
        new = [f"{step} {number}" for number in range(200)]
        events.append(folder.project, [events.new("f", "a.py", err=error) for error in new])
        dying = start(folder, DIE, step)
        dying.communicate()
        log(folder, "s", "f", "a.py", err=f"after {step}")
        written += [*new, f"after {step}"]
        assert errors(folder) == written
        rotate(folder)
        assert errors(folder) == written and size_of_log(folder) < 100
        if dying.returncode == 0:
            break
    assert 6 < step < 49 and faults.last(folder.project) is None
    assert folded.progress(folder.project).events == len(written) - 1


def test_the_latest_events_are_still_listed_after_a_rotation(folder):
    fill(folder)
    log(folder, "s", "w:edit", "last.py")
    rotate(folder)
    log(folder, "s", "w:edit", "next.py")
    assert size_of_log(folder) < 100
    assert [event["p"] for event in events.recent(folder.project)][-2:] == ["last.py", "next.py"]
    listed = folder.json("events", "--limit", 0)
    assert listed["folded"] == len(listed["events"]) - 1 == 101


def test_junk_costs_only_its_line_when_folded(folder):
    log(folder, "s", "f", "a.py", err="before")
    junk = b'\xff\n{"x":1}\n{"e":"f","p":"","t":1,"err":NaN}\n{"e":"\\ud800","t":1,"s":[]}\n{"e'
    with open(events.log_path(folder.project), "ab") as file:
        file.write(junk)
    log(folder, "s", "f", "a.py", err="after")
    push_out(folder)
    assert errors(folder) == ["before", "after"]


def test_damage_to_what_was_folded_costs_only_its_lines(project):
    for name in ("first", "second", "last"):
        log(project, name, "w:edit", f"{name}.py")
        log(project, name, "f", "a.py", err=name)
    push_out(project)
    text = project.read(FOLDED).replace('"first.py":[]', '"first.py":[7]')
    project.write(FOLDED, text[:-5])
    push_out(project)
    assert errors(project) == ["first", "second"]
    with index.current(project.project, bursts.PART) as db:
        assert [row["session"] for row in db.execute("SELECT * FROM bursts")] == ["second", "last"]


def test_what_a_later_release_folded_is_left_alone(folder):
    folder.write(FOLDED, '{"version":99}\n{"e":"f","p":"","t":1,"err":"means something else"}\n')
    before = localfiles.read(folded.path(folder.project))
    log(folder, "s", "f", "a.py", err="kept")
    fill(folder)
    rotate(folder)
    assert localfiles.read(folded.path(folder.project)) == before and errors(folder) == ["kept"]
    assert "Upgrade" in faults.last(folder.project)["error"]


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege there")
@pytest.mark.parametrize("name", [folded.FILE, events.PREVIOUS_FILE])
def test_rotation_writes_through_no_link(folder, tmp_path, name):
    outside = tmp_path / "outside"
    outside.touch()
    fill(folder)
    (folder.root / ".knowledge-graph" / name).symlink_to(outside)
    push_out(folder)
    assert outside.read_bytes() == b""
    assert os.stat(folded.path(folder.project)).st_mode & 0o077 == 0
