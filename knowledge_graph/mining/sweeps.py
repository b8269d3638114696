"""Commits that change files together for no reason of their design: a formatter, a new licence."""

import re

from knowledge_graph.core.files import printable
from knowledge_graph.runtime import git, localfiles
from knowledge_graph.runtime.guard import hunks
from knowledge_graph.runtime.project import Project

_TOOLS = (
    r"prettier|black|ruff|isort|yapf|autopep8|pyupgrade|flake8|eslint|biome|oxfmt|gofmt|gofumpt"
    r"|goimports|rustfmt|clippy|clang-(?:format|tidy)|rubocop|ktlint|spotless|swiftformat|codespell"
    r"|pre-commit|formatters?|linters?|codemod|(?:cargo|go|mix|dart|dotnet) (?:fmt|format)"
)
_SWEEP = re.compile(
    r"^\W*(?:style|fmt|lint)(?:\(.*?\))?[:\]]"
    rf"|\b(?:run|ran|running|appl(?:y|ied)|with|via|appease|satisfy|fix|enable) (?:the )?"
    rf"`?(?:{_TOOLS})\b"
    rf"|^(?:\W*\w+(?:\(.*?\))?: )?(?:{_TOOLS}|fmt|format(?:ting)?|lint(?:ing)?|style)"
    r"(?: (?:fix\w*|run|pass|format\w*|all|the|code\w*|files|sources?|everything))*\W*(?:#\d+\))?$"
    r"|\b(?:re-?format\w*|re-?indent\w*|auto-?format\w*|code (?:style|formatting)|typos?|spelling"
    r"|trailing (?:whitespace|commas?)|line endings|(?:sort|organi[sz]e|unused) imports"
    r"|fix (?:formatting|lint\w*|whitespace|indentation)"
    r"|(?:lint\w*|clippy) (?:errors|warnings|fix\w*)"
    r"|(?:update|sync|new|pull) (?:\w+ )?translations|crowdin|weblate|transifex"
    r"|version v?\d+\.\d+[.\d]*|copyright|licen[cs]e headers?|spdx)\b|格式化代码|代码格式",
    re.IGNORECASE,
)
_LAYOUT = re.compile(r"(?im)^.*(?:copyright|spdx-).*$|\b\d+\.\d+\.\d+\b|[\s'\"`,;()\\]")
_IGNORED_BY_BLAME = ".git-blame-ignore-revs"


def is_announced(subject: str) -> bool:
    return bool(_SWEEP.search(subject))


def among(project: Project, commits: list[str], paths: list[str]) -> set[str]:
    """Those that the project lists as sweeps, or that change only the layout of one of `paths`."""
    listed = set(localfiles.read_text(project.path(_IGNORED_BY_BLAME)).split())
    found = listed.intersection(commits)
    options = ("-p", "-m", "--first-parent", "--no-walk", "--format=%x00%H", *commits, "--")
    command = hunks.git_arguments("log", *options, *(f":(literal){path}" for path in paths))
    for record in printable(git.ask(project.root, *command)).split("\0")[1:]:
        name, *lines = record.split("\n")
        if any(map(_is_layout, hunks.from_diff(lines))):
            found.add(name)
    return found


def _is_layout(file: list[hunks.Hunk]) -> bool:
    removed = "\n".join(line for hunk in file for line in hunk.removed)
    added = "\n".join(line for hunk in file for line in hunk.added)
    return _LAYOUT.sub("", removed) == _LAYOUT.sub("", added)
