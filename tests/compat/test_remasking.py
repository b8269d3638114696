"""What an earlier release stored in clear is masked by the first refresh, and nothing is lost."""

import json
import subprocess
import sys
import zipfile
from pathlib import Path

from benchmarks.claude_writer import ClaudeWriter
from knowledge_graph.runtime import events
from knowledge_graph.runtime.knowledge import notes
from tests.installer.support import fire

PASSWORD = "Q7xabcdef"
ERROR = f"Error: login failed for Uid=sa;Pwd={PASSWORD};"


# Today's code, as a release before it that knew no secret.
UNMASKED_KG = """
import runpy
from knowledge_graph.runtime.text import masking
masking.VERSION -= 1
masking._secrets = lambda text: iter(())
runpy.run_module("knowledge_graph", run_name="__main__")
"""


def holders(*folders):
    """The names of the files that hold the password, in snapshots too."""
    found = set()
    for path in (each for folder in folders for each in folder.rglob("*") if each.is_file()):
        data = path.read_bytes()
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                data = b"".join(map(archive.read, archive.namelist()))
        if PASSWORD.lower().encode() in data.lower():  # Search keeps words in lower case.
            found.add(path.name)
    return found


def test_no_file_keeps_what_the_release_left_in_clear(project, home, released_kg):
    project.commit("Start", {"db/load.py": ""})
    released_kg(project, "install")
    call = {"tool_name": "Bash", "tool_input": {"command": f"sshpass -p {PASSWORD} ssh db"}}
    for session in "abcd":
        fire(project, "PostToolUseFailure", error=ERROR, session_id=session, **call)
    fire(project, "PreCompact")
    ClaudeWriter(project.root).prompt(f"Why does the zeppelin say {ERROR}").reply("It is done.")
    for command in (["refresh"], ["handoff", "save"], ["snapshot", "create"]):
        released_kg(project, *command)
    for transcript in (home / ".claude/projects").rglob("*.jsonl"):
        transcript.unlink()
    assert holders(home, project.root) >= {"graph-events.jsonl", "work-snapshot.md"}
    failures = [each["t"] for each in events.read_all(project.project) if each["e"] == "f"]

    project.run("refresh")

    assert holders(home, project.root) == set()
    assert [each["t"] for each in events.read_all(project.project) if each["e"] == "f"] == failures
    assert "Pwd=[masked]" in project.run("recall", "zeppelin").output
    assert "zeppelin" in project.run("handoff", "show").output


def test_what_is_indexed_is_masked_again_when_masking_changes(project, home):
    files = {"load.py": f"# The zeppelin says {ERROR}\n"}
    files[".knowledge/notes/notes/db.md"] = f"# The zeppelin\n{ERROR}\n"
    project.commit(f"Moor the zeppelin\n\n{ERROR}", files)
    ClaudeWriter(project.root).prompt(f"Why does the zeppelin say {ERROR}").reply("It is done.")
    earlier = [sys.executable, "-c", UNMASKED_KG, "--project", project.root]
    subprocess.run([*earlier, "refresh"], check=True)
    assert PASSWORD in subprocess.check_output([*earlier, "query", "zeppelin"], text=True)
    for transcript in (home / ".claude/projects").rglob("*.jsonl"):
        transcript.unlink()
    assert holders(home, project.root) >= {"texts.sqlite", "commits.sqlite"}

    project.run("refresh")

    for command in ("query", "recall"):
        answer = project.run(command, "zeppelin").output
        assert "Pwd=[masked]" in answer and PASSWORD not in answer
    assert holders(home, project.root) == {"load.py", "db.md", "COMMIT_EDITMSG"}


def test_so_is_a_personal_note(project):
    project.run("note", "add", "The zeppelin", "--personal", stdin="It flies.")
    [note] = Path(notes.personal_folder()).rglob("*.md")
    note.write_text(f"{note.read_text()}\nThe zeppelin says {ERROR}\n")
    earlier = [sys.executable, "-c", UNMASKED_KG, "--project", project.root]
    assert PASSWORD in subprocess.check_output([*earlier, "query", "zeppelin says"], text=True)
    assert "Pwd=[masked]" in project.run("query", "zeppelin says").output


def test_the_log_keeps_its_length_and_other_tools_lines(project):
    failure = {"e": "f", "p": "é.py", "t": 1, "err": "Pwd=a1b2;", "more": "Pwd=kept1"}
    lines = [json.dumps(failure, separators=(",", ":"), ensure_ascii=False), "not JSON", '{"err": ']
    log = project.write(".knowledge-graph/graph-events.jsonl", "\n".join(lines))
    project.run("refresh")
    assert project.read(".knowledge-graph/graph-events.jsonl") == log.replace(
        "a1b2;", "***;"
    ).replace("}\n", "} \n")
