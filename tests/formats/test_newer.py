"""A file of a later version is named as such, and is never overwritten."""

import re
import zipfile

import pytest

from knowledge_graph import snapshots
from knowledge_graph.runtime import faults
from knowledge_graph.runtime.guard import solutions
from knowledge_graph.runtime.session import handoffs
from tests.sharing.machines import bare

NEWER = (
    (rb'(version"?: ?)1', rb"\g<1>2"),
    (rb"<!-- kg id=", b"<!-- kg v=2 id="),
    (rb"\A---\n", b"---\nkg-version: 2\n"),
)
TOLD = re.compile(r"upgrade", re.I)


def make_newer(old, name):
    """The file's place, and the bytes that it now has."""
    top, _, pattern = name.partition("/")
    (path,) = old.places[top].glob(pattern) if pattern else [old.places[top]]
    changed = (re.subn(*each, path.read_bytes(), count=1) for each in NEWER)
    path.write_bytes(next(data for data, count in changed if count))
    return path, path.read_bytes()


@pytest.mark.parametrize(
    ("name", "command", "status"),
    [
        ("node.md", "withdraw auth-bc6b5b --reason No", 1),
        ("knowledge/config.yaml", "status", 1),
        ("user-config.yaml", "sessions off", 1),
        ("knowledge/notes/*/*.md", "note list", 0),
        ("knowledge/withdrawn/*", "admit auth-18136a", 1),
        ("knowledge/links/*/*", "graph neighbors api", 0),
        ("knowledge/packs/team/pin.json", "pack list", 0),
        ("local/candidates/*", "admit api-9e0c54", 1),
        ("local/candidates/*", "doctor", 1),
        ("local/install.json", "install", 1),
        ("local/solved/*", "doctor", 1),
        ("user-project/handoffs/*", "doctor", 1),
        ("user/sync/choices.json", "sync", 1),
        ("user/sync/base.json", "sync", 1),
    ],
)
def test_it_is_named_and_kept(old, name, command, status):
    bare(old.places["user"] / "remote.git")
    path, data = make_newer(old, name)
    assert TOLD.search(old.run(*command.split(), status=status).output)
    assert path.read_bytes() == data


def test_folding_stops_and_says_why(old):
    path, data = make_newer(old, "local/folded.jsonl")
    old.run("refresh")
    assert "folded.jsonl was written by a newer release" in old.run("status").output
    assert path.read_bytes() == data


def test_saving_beside_it_or_in_its_place_keeps_it(old):
    names = ("local/candidates/*", "local/solved/*", "user-project/handoffs/*")
    solution = solutions.load(old.project, "447db1ed2df3")[0]
    (handoff,) = handoffs.saved(old.project)
    kept = dict(make_newer(old, name) for name in names)
    old.run("remember", "Paginate every list", "--in", "api", "--candidate", status=1)
    old.run("remember", "Paginate every list", "--in", "api")
    old.run("handoff", "save", "--note", "More", status=1)
    handoffs.save(old.project, handoff | {"id": "00000000"})
    with pytest.raises(OSError, match="newer release"):
        solutions.save(old.project, solution)
    old.run("refresh")
    assert {path: path.read_bytes() for path in kept} == kept
    assert faults.last(old.project) is None


def test_a_snapshot_is_neither_restored_nor_pruned(old, monkeypatch):
    path = old.places["user-project"] / "snapshots/20250615-150640.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("snapshot.json", '{"version": 2}')
    assert TOLD.search(old.run("snapshot", "restore", path.stem, status=1).stderr)
    monkeypatch.setattr(snapshots, "KEPT", 1)
    old.run("snapshot", "create")
    old.run("snapshot", "create")
    assert path.exists()


@pytest.mark.parametrize("name", ["export.json", "journal.json"])
def test_an_export_or_an_interrupted_change_is_not_applied(old, name):
    path = old.places["user"] / "journal" / ("committed.json" if "journal" in name else name)
    path.parent.mkdir(exist_ok=True)
    data = re.sub(*NEWER[0], (old.frozen / name).read_bytes(), count=1)
    path.write_bytes(data)
    assert TOLD.search(old.run("import", path, "--yes", status=1).stderr)
    assert path.read_bytes() == data
