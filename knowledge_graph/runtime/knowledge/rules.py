"""Rules and nodes as hooks see them: from the index, checked against the files on disk."""

from __future__ import annotations

import os

from knowledge_graph.runtime import localfiles, lookup
from knowledge_graph.runtime.knowledge import links, node_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from sqlite3 import Connection

    from knowledge_graph.runtime.project import Project

PART_NAME = "entries"
STALENESS_PART = "staleness"
NODE_NAMES = node_files.NAMES
RULES_FOLDER = ".claude/rules"
INDEX_PATH = ".claude/rules/knowledge-index.md"
WITHDRAWN_FOLDER = ".knowledge/withdrawn"
CANDIDATES_FOLDER = "candidates"
LOCAL_FOLDER = "rules"
# Around what `kg install` adds to AGENTS.md.
GUIDE_BEGIN = "<!-- knowledge-graph:codex begin -->"
GUIDE_END = "<!-- knowledge-graph:codex end -->"
HAS_PATTERN = """meta LIKE '%"pattern"%'"""

_SELECT = (
    "SELECT e.id, e.digest, e.text, e.path, e.line, e.module, e.section, e.evidence, e.meta,"
    " e.origin, e.source, n.stamp FROM entries e JOIN nodes n ON n.path = e.path"
    " WHERE e.status = 'admitted' AND e.kind = 'rule' AND "
)
_IS_STALE = "SELECT 1 FROM staleness WHERE id = ? AND meta = ? AND stale"
_OF_MODULE = "e.path IN (SELECT path FROM module_nodes WHERE module = ?)"
# A rule with a comment was reviewed as one; a prohibition in prose was only recognised.
_BEST_FIRST = " ORDER BY e.origin = 'prose', e.path, e.line"


class Rule:
    """An admitted rule. `evidence` is commits with spaces between, and `meta` is JSON text."""

    def __init__(self, row: tuple[str, str, str, str, int, str, str, str, str, str]) -> None:
        self.id, self.digest, self.text, self.path, self.line = row[:5]
        self.module, self.section, self.evidence, self.meta, self.origin = row[5:]
        self.is_stale = False  # as of the last refresh
        self.is_clean = False  # whether it is known to hold nothing to mask


def prohibitions(project: Project, db: Connection, modules: Iterable[str]) -> list[Rule]:
    """The prohibitions of each module in turn, ours before those in prose, each once."""
    where = f"e.section = 'prohibition' AND {_OF_MODULE}"
    return _less_skill_steps(_rules(project, db, where, modules))


def with_patterns(project: Project, db: Connection, modules: Iterable[str]) -> list[Rule]:
    """Those of their prohibitions that carry a pattern."""
    where = f"e.section = 'prohibition' AND {HAS_PATTERN} AND {_OF_MODULE}"
    return _rules(project, db, where, modules)


def of_modules(project: Project, db: Connection, modules: Iterable[str]) -> list[Rule]:
    """Like `prohibitions`, with the rules of every section."""
    return _less_skill_steps(_rules(project, db, _OF_MODULE, modules))


def of_nodes(project: Project, db: Connection, nodes: Iterable[str]) -> list[Rule]:
    """The rules that stand in these files."""
    return _rules(project, db, "e.path = ?", nodes)


def with_ids(project: Project, db: Connection, ids: Iterable[str]) -> list[Rule]:
    """Those of the rules that are still admitted, as they now read."""
    return _rules(project, db, "e.id = ?", ids)


def are_all_mined(db: Connection, node: str) -> bool:
    """Whether the node has rules, and only those drawn from history."""
    query = "SELECT DISTINCT origin FROM entries WHERE path = ? AND status = 'admitted'"
    return db.execute(query, (node,)).fetchall() == [("history",)]


def local_folder(project: Project) -> str:
    return os.path.join(project.data, LOCAL_FOLDER)


def is_local(path: str) -> bool:
    """Whether an entry's `path` is that of a local rule, which alone lies in no checkout."""
    return os.path.isabs(path) and os.path.basename(os.path.dirname(path)) == LOCAL_FOLDER


def is_local_file(project: Project, path: str) -> bool:
    """Stricter, for a path that is about to be opened."""
    return os.path.dirname(path) == local_folder(project) and os.path.realpath(path) == path


def nodes_of(db: Connection, module: str) -> list[str]:
    """The files that hold a module's rules, with links and pointers followed."""
    if not lookup.has_part(db, PART_NAME):
        return []
    query = "SELECT DISTINCT path FROM module_nodes WHERE module = ? ORDER BY path"
    return [row[0] for row in db.execute(query, (module,))]


def glob_nodes(db: Connection) -> list[tuple[str, str, list[str]]]:
    """Each node that is about only some files, with the path that holds them and its globs."""
    if not _has_table(db, "glob_nodes"):
        return []
    rows = db.execute("SELECT path, reach, globs FROM glob_nodes ORDER BY path")
    return [(path, reach, globs.split("\n")) for path, reach, globs in rows]


def claude_loads(project: Project, node: str) -> bool:
    """Whether Claude Code loads this node by itself when a file in its module is read."""
    folder, _, name = node.rpartition("/")
    if name in ("CLAUDE.md", "CLAUDE.local.md") or node_files.rule_folder(node) == RULES_FOLDER:
        return True
    if name != "AGENTS.md":
        return False
    beside = project.path(os.path.join(folder, "CLAUDE.md"))
    if os.path.lexists(beside):
        text = localfiles.read(beside)
        linked = os.path.realpath(beside) == os.path.realpath(project.path(node))
        return linked or b"@AGENTS.md" in text or b"@./AGENTS.md" in text
    switches = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
    return not any(os.path.exists(project.path(switch)) for switch in switches)


def withdrawn_ids(project: Project) -> set[str]:
    """Read from the names of the files, each `<id>.<hash>.yaml`."""
    return {name.partition(".")[0] for name in _names(project.path(WITHDRAWN_FOLDER), ".yaml")}


def retired_ids(project: Project) -> set[str]:
    """The entries that no agent is given: those withdrawn, and those that another supersedes."""
    return withdrawn_ids(project).union(links.superseded(project))


def waiting(project: Project) -> set[str]:
    """The ids of the candidates that wait for review."""
    names = _names(os.path.join(project.data, CANDIDATES_FOLDER), ".json")
    return {name.removesuffix(".json") for name in names} - withdrawn_ids(project)


def text_now(project: Project, node: str) -> str:
    real = node if is_local_file(project, node) else project.relative(node)
    return localfiles.read_text(project.path(real)) if real else ""


def line_now(project: Project, node: str, words: str) -> int:
    """The line of `node` on which these words start; 0 if they are gone."""
    return _line_of(words, _lines_now(project, node))


def pressing(project: Project) -> set[str]:
    """Those worth a reminder. A history has doubtful ones without end, and `update` showed them."""
    folder = os.path.join(project.data, CANDIDATES_FOLDER)
    stored = {each: localfiles.read_json(f"{folder}/{each}.json") for each in waiting(project)}
    contexts = ((each, candidate.get("context")) for each, candidate in stored.items())
    return {each for each, told in contexts if not (isinstance(told, dict) and "doubt" in told)}


def _has_table(db: Connection, name: str) -> bool:
    """An older release may have built this index."""
    return bool(db.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (name,)).fetchone())


def _names(folder: str, ending: str) -> list[str]:
    try:
        return [name for name in os.listdir(folder) if name.endswith(ending)]
    except OSError:
        return []


def _rules(project: Project, db: Connection, where: str, keys: Iterable[str]) -> list[Rule]:
    if not lookup.has_part(db, PART_NAME):
        return []
    rows = [row for key in keys for row in db.execute(_SELECT + where + _BEST_FIRST, (key,))]
    retired = retired_ids(project) if rows else set()
    changed: dict[str, list[str] | None] = {}
    found: dict[str, Rule] = {}
    for row in rows:
        rule, source, stamp = Rule(row[:10]), row[10], row[11]
        if is_local(rule.path):  # The project may have been moved since it was indexed.
            rule.path = os.path.join(local_folder(project), os.path.basename(rule.path))
        if rule.path not in changed:
            same = localfiles.stamp(project.path(rule.path)) == stamp
            changed[rule.path] = None if same else _lines_now(project, rule.path)
        if (lines := changed[rule.path]) is not None:
            rule.line = _line_of(source, lines)
        if rule.line and rule.id not in retired:
            found.setdefault(rule.id, rule)
    if found:
        _mark(db, list(found.values()))
    return list(found.values())


def _less_skill_steps(found: list[Rule]) -> list[Rule]:
    """A skill's text holds while it runs, and not for whoever edits its folder."""
    return [rule for rule in found if rule.origin != "prose" or not node_files.is_skill(rule.path)]


def _mark(db: Connection, found: list[Rule]) -> None:
    if _has_table(db, "secret_entries"):
        with_secrets = {row[0] for row in db.execute("SELECT id FROM secret_entries")}
        for rule in found:
            rule.is_clean = rule.id not in with_secrets
    anchored = [rule for rule in found if '"anchor"' in rule.meta]
    if anchored and lookup.has_part(db, STALENESS_PART):
        for rule in anchored:
            rule.is_stale = bool(db.execute(_IS_STALE, (rule.id, rule.meta)).fetchone())


def _lines_now(project: Project, path: str) -> list[str]:
    """The file's lines with single spaces, and with comments emptied."""
    lines, commented = [], False
    for line in text_now(project, path).split("\n"):
        commented = commented or line.lstrip().startswith("<!--")
        lines.append("" if commented else " ".join(line.split()).removeprefix("> "))
        commented = commented and "-->" not in line
    return lines


def _line_of(source: str, lines: list[str]) -> int:
    """The line on which `source` starts, however it is wrapped; 0 if it is gone."""
    offset = " ".join(lines).find(source)
    for number, line in enumerate(lines if offset >= 0 else (), 1):
        offset -= len(line) + 1
        if offset < 0:
            return number
    return 0
