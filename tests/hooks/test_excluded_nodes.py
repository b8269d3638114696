"""A node that `claudeMdExcludes` keeps from Claude Code is not pushed to it by hooks either."""

import json

import pytest

from tests.hooks.support import API_RULE, AUTH_RULE, bash


def said_with(project, file, glob, **fields):
    file.parent.mkdir(exist_ok=True)
    file.write_text(
        json.dumps({"claudeMdExcludes": [glob.replace("ROOT", project.root.as_posix())]})
    )
    return bash(project, "sed -i s/a/b/ auth/login.py", **fields)


@pytest.mark.parametrize("glob", ["**/api/CLAUDE.md", "ROOT/api/CLAUDE.md", "**/{api,web}/**"])
def test_an_excluded_node_is_left_out(taught, glob):
    said = said_with(taught, taught.root / ".claude/settings.local.json", glob)
    assert AUTH_RULE in said
    assert API_RULE not in said


@pytest.mark.parametrize("glob", ["api/CLAUDE.md", "**/api", "ROOT/*"])
def test_a_glob_must_match_the_whole_absolute_path(taught, glob):
    assert API_RULE in said_with(taught, taught.root / ".claude/settings.json", glob)


def test_the_users_own_settings_count_but_not_for_another_host(taught, home):
    settings = home / ".claude/settings.json"
    assert API_RULE not in said_with(taught, settings, "**/api/*.md")
    assert API_RULE in said_with(taught, settings, "**/api/*.md", host="codex", session_id="b")
