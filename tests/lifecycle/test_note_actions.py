import pytest

from knowledge_graph.runtime.knowledge import notes

BODY = "We chose Postgres because SQLite locked under concurrent writers.\n"
PATH = ".knowledge/notes/decisions/why-postgres.md"


def add(project, title="Why Postgres", *options, body=BODY):
    return project.json("note", "add", title, "--category", "decisions", *options, stdin=body)


def titles(project, *options):
    return sorted(note["title"] for note in project.json("note", "list", *options)["notes"])


def found(project, *words):
    return [hit["id"] for hit in project.json("query", *words)["hits"]]


def test_a_note_is_a_markdown_file_that_search_cites(project):
    commit = project.commit("Move to Postgres", {"src/db/pool.py": ""})
    options = (
        "--tag",
        "#DB",
        "--path",
        "src/db",
        "--evidence",
        "HEAD",
        "--applies-when",
        "migrating",
    )
    note = add(project, "Why Postgres", *options)
    assert (note["status"], note["path"], note["evidence"]) == ("admitted", PATH, [commit])
    lines = project.read(PATH).splitlines()
    assert lines[:5] == ["---", f"id: {note['id']}", "title: Why Postgres", "tags:", "- db"]
    (hit,) = project.json("query", "concurrent writers")["hits"]
    assert (hit["id"], hit["kind"], hit["path"]) == (note["id"], "note", PATH)
    assert lines[hit["line"] - 1] == hit["excerpt"] == BODY.strip()
    assert found(project, "migrating") == [note["id"]]
    for name in (note["id"], PATH):
        assert project.json("read", name)["text"] == project.read(PATH)
    assert project.run("note", "read", "why postgres").stdout == project.read(PATH)
    assert project.json("status")["notes"] == 1


def test_filters_choose_by_category_tag_and_path(project):
    project.write("src/db/pool.py", "")
    kept = add(project, "Why Postgres", "--tag", "ops/db", "--path", "src/db")["id"]
    project.run("note", "add", "Tuning Postgres", stdin="Raise work_mem.")
    for option in (("--category", "decision"), ("--tag", "ops"), ("--path", "src")):
        assert found(project, "postgres", *option) == [kept]
    assert titles(project, "--tag", "OPS") == ["Why Postgres"]
    assert titles(project, "--category", "notes") == ["Tuning Postgres"]


def test_adding_twice_changes_nothing_and_a_namesake_replaces_nothing(project):
    first, before = add(project), project.read(PATH)
    assert add(project)["unchanged"]
    second = add(project, body="Licences were cheaper.")
    assert second["id"] != first["id"]
    assert [each["id"] for each in second["similar"]] == [first["id"]]
    assert project.read(PATH) == before


def test_a_near_duplicate_is_pointed_out(project):
    first = add(project)
    again = project.run("note", "add", "Choosing Postgres", stdin=BODY).stdout
    assert f"Much like {first['id']}" in again


def test_a_candidate_is_out_of_use_until_admitted(project):
    note = add(project, "Why Postgres", "--candidate", "--tag", "db")
    assert note["status"] == "candidate"
    assert not project.exists(".knowledge") and not found(project, "postgres")
    assert (
        "as a project note in decisions\n  Why Postgres: We chose" in project.run("review").stdout
    )
    project.run("note", "edit", note["id"], stdin="For its row locks.")
    project.run("admit", note["id"])
    read = project.json("note", "read", note["id"])
    assert (read["tags"], read["origin"], read["by"]) == (["db"], "conversation", "dev")
    assert found(project, "row locks") == [note["id"]]
    assert project.json("review")["candidates"] == []


def test_a_proposed_revision_waits_and_then_keeps_the_id(project):
    note = add(project)
    revision = project.json("note", "edit", note["id"], "--candidate", stdin="For its row locks.")
    assert BODY in project.read(PATH)
    project.run("admit", revision["id"])
    assert found(project, "row locks") == [note["id"]]
    assert BODY not in project.read(PATH)


def test_a_withdrawn_note_stays_out(project):
    note = add(project)
    project.run("withdraw", note["id"], "--reason", "We went back")
    assert not project.exists(PATH) and not found(project, "postgres")
    again = project.run("note", "add", "Why Postgres", "--category", "decisions", status=1)
    assert "We went back" in again.output


@pytest.mark.parametrize("options", [(), ("--candidate",)])
def test_nothing_of_a_personal_note_can_be_committed(project, options):
    note = add(project, "Salary talk", "--personal", *options)
    assert found(project, "salary") == ([] if options else [note["id"]])
    project.run("withdraw", note["id"], "--reason", "Over")
    assert not found(project, "salary") and not titles(project)
    assert "Over" in project.run("admit", note["id"], status=1).output
    assert project.git("status", "--porcelain") == ""
    assert not any(b"oncurrent" in p.read_bytes() for p in project.root.rglob("*") if p.is_file())


def test_a_personal_note_is_found_in_every_project(project, tmp_path):
    note = add(project, "Why Postgres", "--personal")
    other = type(project)(tmp_path / "other")
    assert note["path"].startswith(notes.personal_folder())
    assert found(other, "postgres") == [note["id"]]
    assert BODY in other.run("read", note["path"]).stdout
    assert titles(other, "--shared") == []


@pytest.mark.parametrize(
    ("options", "body", "reason"),
    [
        ((), "The key is AKIA" + "IOSFODNN7EXAMPLF", "secret"),
        (("--applies-when", "password=hunter22x"), "", "secret"),
        (("--evidence", "abcdef1"), "", "not a commit"),
        (("--category", "misc"), "", "Choose from"),
        ((), "word " * 200_001, "limit of 1 MB"),
        ((), "---\na: " + "[" * 30 + "]" * 30 + "\n---\n", "nested"),
        ((), "---\na: &a [1]\nb: *a\n---\n", "alias"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_a_bad_note_is_refused_with_its_cause(project, options, body, reason):
    assert reason in project.run("note", "add", "Keys", *options, stdin=body, status=1).output
    assert not project.exists(".knowledge")


@pytest.mark.parametrize(
    "title", ["../../up", "CON", "1.10", "no", "a: b #c", "模块的设计", "é" * 200]
)
def test_any_title_survives_and_stays_in_its_folder(project, title):
    assert add(project, title)["path"].rpartition("/")[0] == ".knowledge/notes/decisions"
    assert titles(project) == [title]


def test_editing_changes_only_what_was_given(project):
    note = add(project, "Why Postgres", "--tag", "db")
    moved = project.json("note", "edit", note["id"], "--category", "project", "--evergreen")
    assert moved["path"] == ".knowledge/notes/projects/why-postgres.md" and not project.exists(PATH)
    text = project.run("note", "read", note["id"]).stdout
    project.run("note", "edit", note["id"], stdin=text.replace("locked", "stalled"))
    read = project.json("note", "read", note["id"])
    assert (read["tags"], read["evergreen"]) == (["db"], True)
    assert read["body"] == BODY.replace("locked", "stalled")


def test_many_are_tagged_or_deleted_after_a_dry_run(project):
    for title in ("One", "Two"):
        add(project, title, "--tag", "old")
    add(project, "Three")
    retag = ("note", "tag", "--tag", "old", "--add", "scratch", "--remove", "old")
    assert "Would retag 2 notes" in project.run(*retag, "--dry-run").stdout
    assert titles(project, "--tag", "scratch") == []
    project.run(*retag)
    assert "Would delete 2 notes" in project.run("note", "delete", "--tag", "scratch").stdout
    project.run("note", "delete", "Three", "missing", status=1)
    project.run("note", "delete", "--yes", status=2)
    assert titles(project) == ["One", "Three", "Two"]
    project.run("note", "delete", "--tag", "scratch", "--yes")
    assert titles(project) == ["Three"]


def test_setting_a_field_takes_a_body_only_when_told_to(project):
    note = add(project)
    assert (
        project.json("note", "edit", note["id"], "--evergreen", stdin="next-id\n")["body"] == BODY
    )
    both = project.json("note", "edit", note["id"], "--title", "Why", "--stdin", stdin="Locks.")
    assert (both["title"], both["body"]) == ("Why", "Locks.\n")
