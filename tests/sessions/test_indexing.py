import json
import shutil
import tracemalloc

from knowledge_graph.core import user
from knowledge_graph.runtime.transcripts import keeping, rows
from tests.sessions.support import KEY, configure, found, stored_bytes, turns


def test_only_typed_text_is_a_prompt_and_unknown_rows_are_skipped(project, session):
    writer = session().prompt("Fix the parser<system-reminder>Be brief</system-reminder>")
    writer.call("Read", "the file's text", file_path=str(project.root / "a.py"))
    writer.row("hologram", message={"content": "from the future"}).row("user", message=7)
    writer.prompt("<command-name>/model</command-name>").prompt("[Request interrupted by user]")
    writer.prompt("A summary", isCompactSummary=True).prompt("A skill's body", isMeta=True)
    writer.row("attachment", attachment={"type": "queued_command", "prompt": "And the lexer"})
    assert turns(project, writer.session) == [
        ("user", "Fix the parser"),
        ("tool", "Read a.py"),
        ("user", "And the lexer"),
    ]


def test_a_transcript_read_as_it_grows_ends_up_as_if_read_at_once(project, session):
    writer = session().prompt("Fix the parser").call("Bash", "Boom", True, command="make")
    writer.reply("It broke.").prompt("Try again").call("Bash", command="make").reply("Fixed.")
    whole = writer.path.read_bytes()
    expected = turns(project, writer.session), project.json("recall", "make")["hits"]
    for size in [*range(0, len(whole), 170), len(whole)]:
        writer.path.write_bytes(whole[:size])
        assert project.json("sessions")["problems"] == []
    assert (turns(project, writer.session), project.json("recall", "make")["hits"]) == expected


def test_only_what_is_new_is_read(project, session, monkeypatch):
    writer = session().prompt("First request").reply("First answer").prompt("Second request")
    project.run("refresh")
    seen, safe = [], keeping.safe
    monkeypatch.setattr(keeping, "safe", lambda text, size: seen.append(text) or safe(text, size))
    project.run("refresh")
    assert seen == []
    writer.reply("Second answer")
    project.run("refresh")
    assert seen == ["Second request", "Second answer"]


def test_a_rewritten_transcript_replaces_what_was_read(project, session):
    writer = session().prompt("About zebras").prompt("More")
    assert found(project, "zebras") == [writer.session]
    writer.path.unlink()
    writer.prompt("About giraffes").prompt("More").prompt("And more")
    assert (found(project, "zebras"), found(project, "giraffes")) == ([], [writer.session])


def test_a_large_file_imported_twice_is_streamed_once_and_masked(project, session, tmp_path):
    writer = session().prompt(f"Deploy with {KEY} please")
    for _ in range(150):
        writer.call("Read", "x" * 100_000, file_path="a.py")
    (tmp_path / "backup").mkdir()
    shutil.copy(writer.path, tmp_path / "backup")
    configure(f"transcript_folders: [{json.dumps(str(tmp_path / 'backup'))}]")
    project.run("sessions", "--help")
    tracemalloc.start()
    (listed,) = project.json("sessions")["sessions"]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < writer.path.stat().st_size / 2
    assert (listed["length"], listed["goal"]) == (151, "Deploy with [masked] please")
    writer.path.unlink()
    assert found(project, "deploy") == [writer.session]
    assert KEY[4:].lower().encode() not in stored_bytes(project).lower()


def test_secrets_are_masked_wherever_they_stand(project, session):
    writer = session().prompt("x " * (keeping.MAX_MESSAGE_CHARS // 4 - 5) + KEY + " y" * 20_000)
    writer.call("Bash", "postgres://app:hunter2pass@db refused", True, command=f"T={KEY} make")
    writer.call("Write", file_path=str(project.root / ".env"), content="PIN=90210777")
    project.run("handoff", "save", "--note", f"Use {KEY}")
    project.run("refresh")
    kept = stored_bytes(project)
    assert b"refused" in kept
    assert not any(secret in kept for secret in (KEY[:8].encode(), b"hunter2", b"90210777"))


def test_a_broken_transcript_is_named_and_hides_nothing(project, session):
    torn = session("torn").prompt("Tune the cache")
    with torn.path.open("ab") as file:
        file.write(b'{"type": "user", "mess\xff\n[1]\n' + b"[" * 100_000 + b"\n")
    torn.reply("Tuned the pool \ud83d.")
    session("whole").prompt("Drain the pool")
    torn.path.with_name("junk.jsonl").write_bytes(b"\x00\x01\n")
    result = project.run("recall", "pool")
    assert "torn.jsonl: has lines that are not JSON" in result.stderr
    assert "junk.jsonl: cannot be read" in result.stderr
    assert sorted(found(project, "pool")) == ["torn", "whole"]


def test_a_row_over_the_limit_costs_that_row_alone(project, session, monkeypatch):
    monkeypatch.setattr(rows, "MAX_ROW_BYTES", 2_000)
    session("s").prompt("Before").prompt("image " * 1_000).prompt("After")
    assert turns(project, "s") == [("user", "Before"), ("user", "After")]


def test_a_long_transcript_with_cr_line_ends_is_named(project, session, monkeypatch):
    monkeypatch.setattr(rows, "MAX_ROW_BYTES", 2_000)
    path = session("s").prompt("Before").prompt("long " * 1_000).path
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r"))
    assert "with LF or CRLF" in project.run("sessions").stderr


def test_a_transcript_saved_again_on_windows_is_read_or_named(project, session):
    writer = session("s").prompt("Tune the cache").reply("Voilà")
    text = writer.path.read_text(encoding="utf-8").replace("\n", "\r\n")
    writer.path.write_bytes(text.encode("utf-8-sig"))
    assert turns(project, "s") == [("user", "Tune the cache"), ("assistant", "Voilà")]
    for unreadable in (text.encode("utf-16"), text.replace("\r\n", "\r").encode()):
        writer.path.write_bytes(unreadable)
        said = project.run("sessions").stderr
        assert "s.jsonl: cannot be read (not a transcript" in said and "UTF-8" in said


def test_a_damaged_index_is_rebuilt(project, session):
    session("s").prompt("Tune the cache")
    project.run("refresh")
    (index,) = user.data_folder().rglob("sessions.sqlite")
    index.write_bytes(b"junk" * 2_000)
    assert found(project, "cache") == ["s"]


def test_extra_folders_come_from_the_users_settings_only(project):
    configure("transcript_folders: [missing]")
    assert "missing: is in transcript_folders" in project.run("sessions").stderr
    project.write(".knowledge/config.yaml", "transcript_folders: [/]")
    assert "reaches outside the project" in project.run("sessions", status=1).output
