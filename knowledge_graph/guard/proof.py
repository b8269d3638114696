"""What a rule's check must show before it is stored, and how often it would have fired."""

import os
from typing import TypedDict

from knowledge_graph.core.errors import UserError
from knowledge_graph.entries import check_fields, scopes
from knowledge_graph.entries.model import Entry
from knowledge_graph.guard import diffs, fixes
from knowledge_graph.runtime import git
from knowledge_graph.runtime.guard import checks, hunks, patterns, worktree
from knowledge_graph.runtime.knowledge import rules
from knowledge_graph.runtime.project import ROOT_MODULE, Project

RECENT_COMMITS = 300
_EXAMPLES = 3


class PatternRecord(TypedDict):
    commits: int
    fired: int
    examples: list[str]


def check(project: Project, rule: Entry, modules: tuple[str, ...]) -> None:
    """Raises UserError unless the check is sound, and a pattern is what each commit took out."""
    if flaw := check_fields.flaw(rule.meta):
        raise UserError(f"{flaw}. Nothing was saved.")
    for key in ("protect", "when"):
        for glob in rule.meta.get(key, "").split("\n"):
            _refuse_absolute(project, key, glob)
    if checks.is_on(rule.meta, "enforce") and not checks.has_check(rule.meta):
        raise UserError(
            "To be enforced, rules need a --pattern, --command, --protect or --when. "
            "Nothing was saved."
        )
    if "pattern" not in rule.meta:
        if checks.is_on(rule.meta, "regex"):
            raise UserError("--regex needs a --pattern. Nothing was saved.")
        return
    if rule.section != "prohibition" and rule.origin != "prose":
        raise UserError("Only a prohibition can have a pattern. Nothing was saved.")
    matches = patterns.matcher(rule.meta)
    for commit in rule.evidence:
        if flaw := _flaw(project.root, commit, modules, matches):
            raise UserError(
                f"{commit} does not prove the pattern {rule.meta['pattern']!r}: {flaw}. Nothing "
                "was saved; the pattern must match what the commit removed and not what it left."
            )


def record(project: Project, rule: Entry) -> dict[str, PatternRecord]:
    """How many of the latest commits would have set off a rule's check on lines or paths."""
    if "pattern" not in rule.meta:
        return _path_record(project, rule)
    if git.is_partial(project.root):  # Commits that cannot be read would count as clean.
        return {}
    try:
        matches = patterns.matcher(rule.meta)
    except ValueError:
        return {}
    scoped = rule.path and scopes.modules_of(rule.path, rules.text_now(project, rule.path))
    paths = worktree.literal(scoped or [rule.module])
    recent = [each.hash for each in fixes.recent_commits(project.root, RECENT_COMMITS, *paths)]
    if not recent:
        return {}
    fired = [
        name[:7]
        for name, changed in diffs.of_commits(project.root, recent, paths)
        if any(patterns.matching_lines(matches, changed or []))
    ]
    return {"history": {"commits": len(recent), "fired": len(fired), "examples": fired[:_EXAMPLES]}}


def _refuse_absolute(project: Project, key: str, glob: str) -> None:
    """A leading `/` means the project's root, so a path of this machine would never match."""
    top, _, below = glob[1:].partition("/")
    if not glob.startswith("/") or os.path.lexists(project.path(top)):
        return
    inside = glob.removeprefix(f"{project.root}/").removeprefix(f"{project.main_root}/")
    if inside != glob or (below and os.path.lexists(f"/{top}/{below.partition('/')[0]}")):
        remedy = f"give {inside!r}" if inside != glob else "what lies outside is not checked"
        raise UserError(
            f"--{key} {glob[:200]!r} cannot be used: globs start at the project's root, so "
            f"{remedy}. Nothing was saved."
        )


def _path_record(project: Project, rule: Entry) -> dict[str, PatternRecord]:
    if not (rule.meta.get("protect") or rule.meta.get("when")):
        return {}
    tried = checks.Check(rule.id, rule.text, rule.path, [rule.module], rule.meta)
    options = (f"-{RECENT_COMMITS}", "--no-merges", "--no-renames", "--relative", "--name-only")
    log = git.ask(project.root, "log", *options, "-z", "--format=%x01%H", "--", ".", timeout=30)
    commits = [commit.replace("\0\n", "\0").split("\0") for commit in log.split("\x01")[1:]]
    changed = sorted({path for _, *paths in commits for path in paths if path})
    caught = {*tried.matching("protect", changed), *tried.matching("when", changed)}
    fired = [name[:7] for name, *paths in commits if caught.intersection(paths)]
    found = PatternRecord(commits=len(commits), fired=len(fired), examples=fired[:_EXAMPLES])
    return {"history": found} if commits else {}


def _flaw(root: str, commit: str, modules: tuple[str, ...], matches: "patterns.Matcher") -> str:
    parent = git.ask(root, "rev-parse", "--verify", "--quiet", f"{commit}^")
    changed = worktree.diff(root, parent or worktree.empty_tree(root), commit, "--")
    changed = [hunk for hunk in changed if not patterns.is_knowledge(hunk.path)]
    fixed = sorted({hunk.path for hunk in changed if any(map(matches, hunk.removed))})
    if not fixed:
        return "it removed no line that matches"
    # A test that the commit added may quote the mistake, outside the rule's reach.
    governed = tuple("" if module == ROOT_MODULE else f"{module}/" for module in modules)
    added = {h.path for h in changed if h.path.startswith(governed) and any(map(matches, h.added))}
    for path in [*fixed, *sorted(added)]:
        left = hunks.split_lines(git.ask(root, "cat-file", "blob", f"{commit}:./{path}"))
        if number := next((n for n, line in enumerate(left, 1) if matches(line)), 0):
            return f"it left a line that matches, at {path}:{number}"
    return ""
