"""Ten typical command rules over the shell commands of real agents' sessions.

    python -m benchmarks.command_checks GIT_DIR@COMMIT… [--list]

Each commit holds Claude Code transcripts named `full.jsonl`, or Cursor sessions saved by SpecStory.
Their commands are parsed and never run.
The judge is tree-sitter's Bash grammar, which shares no code with ours. `--list` prints the lines
on which the two differ, for a reader to decide.
"""

import argparse
import json
import re
import subprocess
from collections.abc import Iterator

import tree_sitter
import tree_sitter_bash

from benchmarks.harness import print_table
from knowledge_graph.runtime.commands import shell
from knowledge_graph.runtime.fields import mapping, mappings, text
from knowledge_graph.runtime.guard import breaches

RULES = (
    *("git push --force", "git commit --no-verify", "git commit --amend", "git reset --hard"),
    *("git add -A", "git stash", "rm -rf", "npm install", "pip install", "go test"),
)

# SpecStory shows a command that ran after a rule or a tool's summary; others are only advice.
_SAVED_COMMAND = re.compile(r"^(?:---|.*Run command: .*)\n\n```bash\n((?s:.*?))\n```$", re.M)
_PARSER = tree_sitter.Parser(tree_sitter.Language(tree_sitter_bash.language()))


def logged_commands(source: str) -> Iterator[str]:
    folder, _, commit = source.rpartition("@")
    git = ("git", f"--git-dir={folder}")
    names = subprocess.check_output([*git, "ls-tree", "-rz", "--name-only", commit], text=True)
    for path in names.split("\0"):
        if path.endswith("full.jsonl") or path.startswith(".specstory/history/"):
            show = [*git, "cat-file", "blob", f"{commit}:{path}"]
            data = subprocess.run(show, capture_output=True).stdout  # A copy may lack large files.
            if path.endswith(".md"):
                yield from _SAVED_COMMAND.findall(data.decode("utf-8", "replace"))
            for row in data.splitlines() if path.endswith(".jsonl") else ():
                yield from _commands_in(row) if b'"Bash"' in row else ()


def _commands_in(row: bytes) -> Iterator[str]:
    try:
        message = mapping(mapping(json.loads(row)).get("message"))
    except ValueError:
        return
    for block in mappings(message.get("content")):
        if block.get("name") == "Bash" and (
            line := text(mapping(block.get("input")).get("command"))
        ):
            yield line


def judged(line: str) -> list[list[str]]:
    """The words of each simple command, as the judge reads them."""
    found = []
    waiting = [_PARSER.parse(line.encode("utf-8", "replace")).root_node]
    while waiting:
        node = waiting.pop()
        waiting += node.children
        if node.type == "command":
            parts = [*node.children_by_field_name("name"), *node.children_by_field_name("argument")]
            found.append([(part.text or b"").decode().strip("'\"") for part in parts])
    return found


def surely_runs(rule: str, commands: list[list[str]]) -> bool:
    program, *rest = rule.split()
    return any(words[:1] == [program] and {*rest} <= {*words} for words in commands)


def may_run(rule: str, line: str) -> bool:
    """A wide net for misses: the words begin words of one line of the text, in order."""
    starts = (rf"(?<![\w.-]){re.escape(word)}" for word in rule.split())
    return bool(re.search(r"[^\n;&|]*?".join(starts), line))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", metavar="GIT_DIR@COMMIT")
    parser.add_argument("--list", action="store_true")
    options = parser.parse_args()
    found = (line for each in options.sources for line in logged_commands(each))
    lines = {line: (shell.commands(line), judged(line)) for line in dict.fromkeys(found)}
    rows, doubts = [], []
    for rule in RULES:
        denied = {line for line, (ours, _) in lines.items() if breaches.runs_of(rule, ours)}
        sure = {line for line, (_, theirs) in lines.items() if surely_runs(rule, theirs)}
        near = {line for line in lines if may_run(rule, line)} - denied - sure
        substring = {line for line in lines if rule in line}
        groups = {"unconfirmed": denied - sure, "missed": sure - denied, "lookalike": near}
        differing = (len(substring - denied), len(denied - substring))
        rows.append([f"`{rule}`", len(denied), *map(len, groups.values()), *differing])
        doubts += [(kind, rule, line) for kind, group in groups.items() for line in sorted(group)]
    print(f"{len(lines):,} distinct command lines\n")
    header = ["Rule", "Denied", "Unconfirmed", "Missed", "Lookalikes passed"]
    print_table([*header, "Only a substring test denies", "Only we deny"], rows)
    for doubt in doubts if options.list else ():
        print(json.dumps(doubt, ensure_ascii=False))


if __name__ == "__main__":
    main()
