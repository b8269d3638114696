"""How often hooks speak while an agent makes real commits again, and how much is to the point.

    python -m benchmarks.hook_relevance REPOSITORY… [--commits N] [--source CHECKOUT] [--log FILE]

Each repository is set back N commits, where `kg init` runs. Every commit is then one session: its
subject is the prompt, each file is read and edited, the turn ends, and the work is committed. The
index never holds a commit that has yet to be replayed.
"""

import argparse
import json
import os
import re
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks import harness
from knowledge_graph.entries import scopes
from knowledge_graph.runtime import git
from knowledge_graph.runtime.prediction.changesets import MAX_SIZE
from knowledge_graph.runtime.project import lineage, module_of
from knowledge_graph.runtime.text.sections import MARKER

KINDS = ("companion", "rule", "pointer", "hint", "guard", "forgotten", "other")

_REFRESH_EVERY = 20
_SOURCE = re.compile(r"\[([^\]]+\.md):\d+[^\]]*\]$")
_FILE_NAME = re.compile(r"[\w.-]*\w\.\w+")
_TRAILER = re.compile(r"and \d+ more|`kg check` lists|Keep the fix")
_HINT = re.compile(r"(?:concern the rules in|this request:) (\S+\.md)")


class Item(NamedTuple):
    """One thing that was said: a line of a list, or a sentence that stands alone."""

    kind: str
    is_relevant: bool
    text: str


class Replay:
    """Drives the product in `source`, which may be another version than this one."""

    def __init__(self, source: Path, root: Path) -> None:
        self.source = source
        self.root = root

    def kg(self, command: str) -> None:
        arguments = [*harness.KG, "--project", str(self.root), command]
        subprocess.run(arguments, cwd=self.source, check=True, stdout=subprocess.DEVNULL)

    def git(self, *arguments: str) -> str:
        return git.ask(str(self.root), *arguments)

    def fire(self, session: str, event: str, **fields: object) -> list[str]:
        """What is said to the model, and what to the user."""
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(self.root), **fields}
        hook = [*harness.HOOK[:-1], str(self.source / "knowledge_graph/hook_entry.py")]
        printed = subprocess.check_output(
            hook, input=json.dumps(payload), cwd=self.root, encoding="utf-8"
        )
        if not printed.startswith("{"):
            return [printed] if printed.strip() else []
        reply = json.loads(printed)
        said = (
            reply.get("hookSpecificOutput", {}).get("additionalContext"),
            reply.get("systemMessage"),
        )
        return [text for text in said if text]

    def session(self, commit: str, paths: list[str]) -> Iterator[str]:
        yield from self.fire(commit, "SessionStart", source="startup")
        subject = self.git("log", "-1", "--format=%s", commit)
        yield from self.fire(commit, "UserPromptSubmit", prompt=subject)
        for path in paths:
            yield from self._edit(commit, path)
        yield from self.fire(commit, "Stop")

    def commit(self, commit: str, paths: list[str]) -> None:
        """Write `paths` too, and commit with today's date, which follows the logged edits."""
        if paths:
            self._write(commit, *paths)
        self.git("add", "-A")
        command = ["git", "commit", "-q", "--allow-empty", "--no-verify", "-C", commit]
        later = {"GIT_COMMITTER_DATE": f"{int(time.time()) + 1} +0000"}
        subprocess.run(command, cwd=self.root, env=os.environ | later, check=True)

    def _edit(self, commit: str, path: str) -> Iterator[str]:
        file = self.root / path
        given = {"file_path": str(file)}
        before = _text(file)
        if file.is_file():
            yield from self.fire(commit, "PreToolUse", tool_name="Read", tool_input=given)
        self._write(commit, path)
        if file.is_file():
            response = {"type": "update" if before else "create", "originalFile": before}
            call = {"tool_input": given | {"content": _text(file)}, "tool_response": response}
            yield from self.fire(commit, "PostToolUse", tool_name="Write", **call)

    def _write(self, commit: str, *paths: str) -> None:
        self.git("restore", f"--source={commit}", "--", *(f":(literal){path}" for path in paths))


def items(message: str, root: Path, changed: list[str], names: set[str]) -> Iterator[Item]:
    """`names` are those of all the project's files. What cannot be placed counts as noise."""
    folders = {folder for path in changed for folder in lineage(module_of(path))}
    changed_names = {path.rpartition("/")[2] for path in changed}
    title = ""
    for line in message.replace(f"{MARKER} ", "").splitlines():
        text = line.removeprefix("- ")
        if line == text and line.endswith(":"):
            title = line
        elif not text.strip() or _TRAILER.match(text):
            continue
        elif "was probably forgotten" in text:
            yield Item("forgotten", False, text)
        elif hint := _HINT.search(text):
            is_node = "the rules in" in text
            yield Item("hint", is_node and _governs(root, hint[1], folders), text)
        elif source := _SOURCE.search(text):
            named = names.intersection(_FILE_NAME.findall(text[: source.start()]))
            is_named = not named or not named.isdisjoint(changed_names)
            yield Item("rule", is_named and _governs(root, source[1], folders), text)
        elif title.endswith("often change too:") and line != text:
            yield Item("companion", text.partition(": ")[0] in changed, text)
        elif title.startswith("Read before") and line != text:
            yield Item("pointer", _governs(root, text, folders), text)
        elif text.startswith("This edit to "):
            yield Item("guard", text.split()[3] in changed, text)
        else:
            yield Item("other", text.rpartition(" ")[2] in changed, text)


def measure(replay: Replay, source: Path, count: int, log: Path | None) -> Counter[str]:
    harness.clone(source, replay.root)
    *later, start = replay.git("rev-list", "--first-parent", f"-{count + 1}", "HEAD").split()
    replay.git("checkout", "-q", "--force", "-B", "replay", start)
    replay.kg("init")
    replay.commit(start, [])
    score: Counter[str] = Counter()
    for number, commit in enumerate(reversed(later)):
        if number % _REFRESH_EVERY == 0:
            replay.kg("refresh")
            names = {path.rpartition("/")[2] for path in replay.git("ls-files").split("\n")}
        listing = ("diff", "--name-only", "--no-renames", "-z", f"{commit}^", commit)
        paths = replay.git(*listing).split("\0")[:-1]
        # An agent would make a larger change with a script, so that is committed unasked.
        messages = list(replay.session(commit, paths)) if len(paths) <= MAX_SIZE else []
        replay.commit(commit, paths if len(paths) > MAX_SIZE else [])
        said = [item for text in messages for item in items(text, replay.root, paths, names)]
        score.update(sessions=len(paths) <= MAX_SIZE, spoken=bool(said), messages=len(messages))
        for item in said:
            score.update({"items": 1, item.kind: 1})
            score.update({"relevant": item.is_relevant, f"relevant {item.kind}": item.is_relevant})
        if log and said:
            with log.open("a", encoding="utf-8") as file:
                print(json.dumps([source.name, commit, paths, messages, said]), file=file)
    return score


def _governs(root: Path, node: str, folders: set[str]) -> bool:
    scope = scopes.of_node(node, _text(root / node))
    reach = [scopes.reach(node, scope.globs)] if scope.globs else []
    return not folders.isdisjoint(scope.modules + reach)


def _text(file: Path) -> str:
    return file.read_text("utf-8", "replace") if file.is_file() else ""


def _row(name: str, score: Counter[str]) -> list[object]:
    share = f"{score['relevant'] / score['items']:.0%}" if score["items"] else "silent"
    kinds = (f"{score[f'relevant {kind}']}/{score[kind]}" for kind in KINDS)
    counts = (score[key] for key in ("sessions", "spoken", "messages", "items"))
    return [name, *counts, share, *kinds]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=100)
    parser.add_argument("--source", type=Path, default=Path(__file__).parents[1])
    parser.add_argument("--log", type=Path, help="append all that was said, as JSON lines")
    given = parser.parse_args()
    scores = {}
    with harness.throwaway_home() as scratch:
        for number, folder in enumerate(map(Path.resolve, given.repositories)):
            replay = Replay(given.source.resolve(), scratch / str(number))
            scores[folder.name] = measure(replay, folder, given.commits, given.log)
    scores["all"] = sum(scores.values(), Counter())
    header = ("repository", "sessions", "spoken in", "messages", "items", "relevant", *KINDS)
    harness.print_table(header, [_row(name, score) for name, score in scores.items()])


if __name__ == "__main__":
    main()
