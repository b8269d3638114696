"""The examples of the README and of the first guide print what they show.

They were run in pre-commit/pre-commit, so the project here has the commits that they cite.
"""

import re
import shlex
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from tests.guard.support import reply
from tests.hooks.support import prompt

ROOT = Path(__file__).parent.parent
HASH = re.compile(r"\b[0-9a-f]{9,12}\b")
STORE = "pre_commit/store.py"
OPENING = "\n" * 126 + "def db_repo_name(repo, deps):\n"


@pytest.fixture
def project(project):
    project.commit("Start", {"setup.py": ""})
    sorted_key = "    return f'{repo}:{\",\".join(sorted(deps))}'\n"
    message = "Each set of additional dependencies gets its own env"
    merge(project, 711, "2018-02-24", message, sorted_key)
    message = (
        "remove sorting for repo key for additional_deps\n\n"
        "in other languages this order can matter (such as ruby)"
    )
    merge(project, 2776, "2023-02-23", message, sorted_key.replace("sorted(deps)", "deps"))
    project.run("install")
    return project


def merge(project, pull_request, day, message, line):
    dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{day}T12:00:00")
    project.git("checkout", "-q", "-B", "topic")
    project.write(STORE, OPENING + line)
    project.git("add", "-A")
    project.git("commit", "-q", "-m", message, env=dates)
    project.git("checkout", "-q", "main")
    title = f"Merge pull request #{pull_request} from dev/topic"
    project.git("merge", "-q", "--no-ff", "-m", title, "topic", env=dates)


def blocks(page, language):
    parsed = MarkdownIt().parse((ROOT / page).read_text(encoding="utf-8"))
    return [each.content for each in parsed if each.type == "fence" and each.info == language]


def shows(printed, example):
    """Whether the two are equal, but for hashes and for a line of "…", which stands for any."""
    lines = HASH.sub("HASH", example).splitlines()
    pattern = "".join("(?:.*\n)*" if line == "…" else f"{re.escape(line)}\n" for line in lines)
    return re.fullmatch(pattern, HASH.sub("HASH", printed))


@pytest.mark.parametrize("page", ["README.md", "docs/getting-started.md"])
def test_each_command_prints_what_the_page_shows(project, page):
    steps = re.split(r"^\$ kg ", "".join(blocks(page, "console")), flags=re.MULTILINE)[1:]
    assert steps
    for step in steps:
        command, _, example = step.partition("\n")
        printed = project.run(*shlex.split(command)).stdout
        assert shows(printed, example), f"kg {command}\n{printed}"


def test_the_correction_in_the_readme_denies_the_next_attempt(project):
    correction, denial = blocks("README.md", "text")
    typed, notice = correction.removeprefix("> ").splitlines()
    prompt(project, typed)
    check = ("--command", "git commit --no-verify", "--enforce")
    project.run("remember", "Never skip the commit hooks", "--said", typed, *check)
    assert reply(project, "Stop")["systemMessage"] == notice

    attempt = {"tool_name": "Bash", "tool_input": {"command": "git commit -am Fix --no-verify"}}
    answer = reply(project, "PreToolUse", session_id="next", **attempt)["hookSpecificOutput"]
    assert answer["permissionDecision"] == "deny"
    assert answer["permissionDecisionReason"].startswith(denial)
