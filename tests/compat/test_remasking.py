"""What an earlier release stored in clear is masked by the first refresh, and nothing is lost."""

import json
import zipfile

from benchmarks.claude_writer import ClaudeWriter
from knowledge_graph.runtime import events
from tests.installer.support import fire

PASSWORD = "Q7xabcdef"
ERROR = f"Error: login failed for Uid=sa;Pwd={PASSWORD};"


def holders(*folders):
    """The names of the files that hold the password, in snapshots too."""
    found = set()
    for path in (each for folder in folders for each in folder.rglob("*") if each.is_file()):
        data = path.read_bytes()
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                data = b"".join(map(archive.read, archive.namelist()))
        if PASSWORD.encode() in data:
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


def test_the_log_keeps_its_length_and_other_tools_lines(project):
    failure = {"e": "f", "p": "é.py", "t": 1, "err": "Pwd=a1b2;", "more": "Pwd=kept1"}
    lines = [json.dumps(failure, separators=(",", ":"), ensure_ascii=False), "not JSON", '{"err": ']
    log = project.write(".knowledge-graph/graph-events.jsonl", "\n".join(lines))
    project.run("refresh")
    assert project.read(".knowledge-graph/graph-events.jsonl") == log.replace(
        "a1b2;", "***;"
    ).replace("}\n", "} \n")
