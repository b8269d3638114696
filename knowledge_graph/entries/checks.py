"""What an entry must pass before it is stored: sound text, no secret, and real evidence."""

import re
import unicodedata
from collections.abc import Iterable

from knowledge_graph.core import secret_scanner
from knowledge_graph.core.errors import UserError
from knowledge_graph.core.files import printable
from knowledge_graph.entries.model import ID_FORM, Entry
from knowledge_graph.runtime import git
from knowledge_graph.runtime.project import Project

MAX_RULE_LENGTH = 500

_CODE_OR_IMPORT = re.compile(r"(?<!`)(`++).*?\1|(?<!\S)(@[\w./~-]*[\w/])")
_LEADING_BULLET = re.compile(r"^(?:[-*+] )+")
_META_KEY = re.compile(r"(?!(?:id|origin|section)$)[a-z][a-z0-9_-]*")
_JOINERS = "\u200c\u200d"  # Persian, Indic scripts and emoji need these.


def one_line(text: str) -> str:
    """`text` as a bullet holds it: nothing invisible, and no `@path` that a host would import."""
    spaced = " ".join(printable(text).split())
    visible = (c for c in spaced if c in _JOINERS or unicodedata.category(c) not in ("Cc", "Cf"))
    line = _LEADING_BULLET.sub("", " ".join("".join(visible).split()))
    return _CODE_OR_IMPORT.sub(lambda found: f"`{found[2]}`" if found[2] else found[0], line)


def check_id(entry_id: str) -> None:
    if not ID_FORM.fullmatch(entry_id):
        raise UserError(f"{entry_id!r} is not an entry's id. Nothing was saved.")


def check(rule: Entry) -> None:
    check_form(rule)
    for key, value in rule.meta.items():
        refuse_secret(value, f"The rule's {key}")
    refuse_secret(rule.text, "The rule")


def check_form(rule: Entry) -> None:
    if not any(map(str.isalnum, rule.text)):
        raise UserError("The rule has no words. Nothing was saved.")
    if len(rule.text) > MAX_RULE_LENGTH:
        raise UserError(
            f"The rule has {len(rule.text)} characters, and the limit is {MAX_RULE_LENGTH}. "
            "Nothing was saved: shorten it, or make it a note."
        )
    for key in rule.meta:
        if not _META_KEY.fullmatch(key):
            raise UserError(f"{key!r} cannot be a key in a rule's comment. Nothing was saved.")


def refuse_secret(text: str, what: str) -> None:
    if kind := secret_scanner.find_secret(text):
        raise UserError(
            f"{what} seems to hold a secret ({kind}). Nothing was saved: "
            "name the secret instead of giving its value."
        )


def commits(project: Project, revisions: Iterable[str]) -> tuple[str, ...]:
    """The short hash of each revision. Raises UserError for one that git does not know."""
    found = []
    for revision in revisions:
        if not (commit := short_hash(project, revision)):
            raise UserError(
                f"{revision} is not a commit of this repository, so it is no evidence. "
                "Nothing was saved."
            )
        found.append(commit)
    return tuple(dict.fromkeys(found))


def short_hash(project: Project, revision: str) -> str:
    """Empty if `revision` names no commit here."""
    options = ("--verify", "--quiet", "--short=7", "--end-of-options")
    name = git.ask(project.root, "rev-parse", *options, f"{revision}^{{commit}}")
    return name if re.fullmatch("[0-9a-f]+", name) else ""
