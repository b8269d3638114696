"""Which uncommitted changes are only what `kg` wrote, and so nobody's work in progress."""

from __future__ import annotations

from knowledge_graph.runtime import git, localfiles
from knowledge_graph.runtime.guard import hunks, patterns

TYPE_CHECKING = False
if TYPE_CHECKING:
    from knowledge_graph.runtime.project import Project

_OUR_FOLDER = ".knowledge/"
_SIDE_FILES = (".gitattributes", ".npmignore")
_OUR_COMMENTS = ("<!-- kg ", "<!-- prettier-ignore")
# Headings, and the front matter of a rule file.
_FRAME = ("#", "---", "paths:")
_GLOB_ENDINGS = ("**/*", '**/*"', '**"')
_MOST_FILES = 40
_GIT_SECONDS = 1


def among(project: Project, changes: list[tuple[str, str]]) -> set[str]:
    """`changes` are statuses and paths as git lists them, with a new folder as one path."""
    found = {path for _, path in changes if _is_our_record(path)}
    suspects = [change for change in changes if change[1] not in found and _may_be_ours(change[1])]
    for status, path in suspects[:_MOST_FILES]:
        files = _untracked_in(project, path) if path.endswith("/") else [path]
        if all(_is_ours(project, status, file) for file in files):
            found.add(path)
    return found


def _is_our_record(path: str) -> bool:
    return path.startswith(_OUR_FOLDER) and path != f"{_OUR_FOLDER}config.yaml"


def _may_be_ours(path: str) -> bool:
    return patterns.is_knowledge(path) or path == ".claude/" or path.endswith(_SIDE_FILES)


def _untracked_in(project: Project, folder: str) -> list[str]:
    listing = ("ls-files", "-zo", "--exclude-standard", "--", f":(literal){folder}")
    return git.ask(project.root, *listing, timeout=_GIT_SECONDS).split("\0")[:-1]


def _is_ours(project: Project, status: str, path: str) -> bool:
    before = ""
    if status != "??":
        committed = (*git.OFFLINE, "cat-file", "blob", f"HEAD:./{path}")
        before = git.ask(project.root, *committed, timeout=_GIT_SECONDS)
    now = localfiles.read_text(project.path(path))
    if path.endswith(_SIDE_FILES):
        changed = set(hunks.split_lines(before)) ^ set(hunks.split_lines(now))
        is_ours = path.startswith(".claude/rules/") or "knowledge-graph" in before + now
        return is_ours and all("merge=union" in line or line[:1] in "#*" for line in changed)
    has_rules = _OUR_COMMENTS[0] in before or _OUR_COMMENTS[0] in now
    return has_rules and _users_lines(before) == _users_lines(now)


def _users_lines(text: str) -> list[str]:
    """Without our comments, the bullet before each rule's comment, and the frame around them."""
    kept: list[str] = []
    for line in map(str.strip, hunks.split_lines(text.removeprefix("\ufeff"))):
        if line.startswith("<!-- kg ") and " id=" in line:
            del kept[-1:]
        elif line and not (line.startswith(_OUR_COMMENTS + _FRAME) or line.endswith(_GLOB_ENDINGS)):
            kept.append(line)
    return kept
