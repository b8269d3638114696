import json
import zipfile
from pathlib import Path

from knowledge_graph import snapshots
from knowledge_graph.runtime import events, userdata
from knowledge_graph.runtime.session import handoffs


def log(project, path):
    events.append(project.project, [events.new(events.EDITED, path, s="one")])


def logged(project):
    return [event["p"] for event in events.read_all(project.project)]


def titles(project):
    return {note["title"] for note in project.json("note", "list")["notes"]}


def file_of(project, snapshot_id):
    return Path(userdata.project_folder(project.project), "snapshots", f"{snapshot_id}.zip")


def state(project):
    waiting = [each["text"] for each in project.json("review")["candidates"]]
    saved = [each["note"] for each in handoffs.saved(project.project)]
    return logged(project), waiting, saved, project.read(".knowledge-graph/unforeseen/data.json")


def test_a_restore_goes_back_and_can_itself_be_undone(project):
    project.commit("Start")
    log(project, "a.py")
    project.run("remember", "Perhaps batch the writes", "--candidate")
    project.run("handoff", "save", "--note", "Next: the tests")
    project.write(".knowledge-graph/unforeseen/data.json", "1")
    then, made = state(project), project.json("snapshot", "create", "by hand")["id"]
    assert project.json("snapshot", "diff")["changes"] == []
    with zipfile.ZipFile(file_of(project, made)) as archive:
        assert not [name for name in archive.namelist() if "sqlite" in name or "lock" in name]

    log(project, "b.py")
    project.run("remember", "Or cache every read", "--candidate")
    project.run("handoff", "delete", "--all")
    project.write(".knowledge-graph/unforeseen/data.json", "2")
    now = state(project)
    assert "1 event added" in project.run("snapshot", "diff", made).stdout
    undo = project.json("snapshot", "restore", made)["snapshot"]
    assert state(project) == then != now
    project.run("snapshot", "restore", undo)
    assert state(project) == now


def test_deleted_notes_come_back_and_later_work_stays(project):
    project.run("note", "add", "Mine", "--personal", "--tag", "old", stdin="Private.")
    project.run("note", "add", "Uncommitted", "--tag", "old", stdin="Shared.")
    assert project.json("note", "delete", "--tag", "old")["snapshot"] is None
    advice = project.run("note", "delete", "--tag", "old", "--yes").stdout.partition("kg ")[2]
    project.run("note", "add", "Later", "--personal", stdin="From another project.")
    log(project, "later.py")
    project.run(*advice.split())
    assert (titles(project), logged(project)) == ({"Mine", "Uncommitted", "Later"}, ["later.py"])
    project.run("snapshot", "restore", advice.split()[2])
    assert (titles(project), logged(project)) == ({"Mine", "Uncommitted", "Later"}, [])


def test_an_import_is_undone_except_where_it_was_edited_since(project):
    notes = [{"name": f"{name}.md", "text": name, "personal": name == "c"} for name in "abc"]
    rules = [{"id": "root-1", "text": "Keep it short"}]
    document = {"format": "knowledge-graph", "version": 1, "notes": notes, "rules": rules}
    project.commit("Start", {"CLAUDE.md": "# Ours\n", "in.json": json.dumps(document)})
    made = project.json("import", "in.json", "--yes")["snapshot"]
    project.write(".knowledge/notes/b.md", "Edited")
    assert "a restore keeps" in project.run("snapshot", "restore", made).stdout
    assert (titles(project), project.read("CLAUDE.md")) == ({"b"}, "# Ours\n")


def test_automatic_snapshots_are_bounded_and_push_out_no_others(project):
    mine = project.json("snapshot", "create")["id"]
    taken = [snapshots.create(project.project, "", {})["id"] for _ in range(snapshots.KEPT + 3)]
    listed = [each["id"] for each in project.json("snapshot", "list")["snapshots"]]
    assert listed == [*reversed(taken[3:]), mine]


def test_a_damaged_or_unknown_snapshot_changes_nothing(project):
    made = project.json("snapshot", "create")["id"]
    log(project, "a.py")
    file_of(project, made).write_bytes(file_of(project, made).read_bytes()[:-30])
    assert "damaged" in project.run("snapshot", "restore", made, status=1).stderr
    assert "no snapshot '../a'" in project.run("snapshot", "restore", "../a", status=1).stderr
    assert "damaged" in project.run("snapshot", "list").stdout
    assert logged(project) == ["a.py"]


def test_forgetting_sessions_reaches_into_snapshots(project):
    project.commit("Start")
    log(project, "a.py")
    project.run("handoff", "save", "--note", "Private")
    made = project.json("snapshot", "create")["id"]
    project.run("sessions", "forget", "--all")
    project.run("snapshot", "restore", made)
    assert (handoffs.saved(project.project), logged(project)) == ([], ["a.py"])


def test_deleting_several_handoffs_can_be_undone(project):
    project.commit("Start")
    project.run("handoff", "save", "--note", "Next: the tests")
    handoffs.save(project.project, handoffs.saved(project.project)[0] | {"id": "another"})
    before = handoffs.saved(project.project)
    project.run("handoff", "delete", "--all")
    project.run("snapshot", "restore", "latest", "--only", "own")
    assert len(before) == 2 and sorted(map(str, handoffs.saved(project.project))) == sorted(
        map(str, before)
    )


def test_an_empty_id_restores_nothing(project):
    project.run("snapshot", "create")
    project.run("remember", "Batch the writes", "--candidate")
    assert "no snapshot ''" in project.run("snapshot", "restore", "", status=1).stderr
    assert len(project.json("review")["candidates"]) == 1
