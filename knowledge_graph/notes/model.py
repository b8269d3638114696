"""What a note is."""

import hashlib
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypedDict, cast

from knowledge_graph.core.errors import UserError
from knowledge_graph.core.limits import MAX_ENTRY_BYTES
from knowledge_graph.entries.markup import WORDED_BY
from knowledge_graph.entries.model import Entry, Kind, Origin, Status
from knowledge_graph.runtime.project import ROOT_MODULE

MAX_BYTES = MAX_ENTRY_BYTES
MAX_TITLE_LENGTH = 200
CATEGORIES = ("projects", "people", "decisions", "workflows", "notes")

_CATEGORY_NAMES = {name: each for each in CATEGORIES for name in (each, each.removesuffix("s"))}
_CATEGORY_NAMES["person"] = "people"
_DEVICE = re.compile(r"con|prn|aux|nul|(?:com|lpt)\d")


class NoteSummary(TypedDict):
    id: str
    title: str
    path: str
    tags: Sequence[str]
    personal: bool


class NoteJson(NoteSummary):
    body: str
    line: int
    category: str
    aliases: list[str]
    applies_when: str
    paths: list[str]
    evidence: list[str]
    evergreen: bool
    time: float
    origin: Origin
    by: str
    worded: str
    status: Status
    reason: str
    superseded: bool
    kind: Kind
    digest: str


@dataclass(frozen=True)
class Note:
    """A file's text, as `front` and `body`, and what was read from them."""

    id: str
    title: str
    front: str
    body: str
    path: str = ""  # absolute for a personal note, and empty for a candidate
    line: int = 1  # where the body starts
    category: str = "notes"
    personal: bool = False
    tags: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    applies_when: str = ""
    paths: tuple[str, ...] = ()
    evidence: tuple[str, ...] = ()
    evergreen: bool = False
    time: float = 0  # its latest stated date
    origin: Origin = "stated"  # "prose" for a decision record that lies in the project's own docs
    by: str = ""
    status: Status = "admitted"
    reason: str = ""  # why a personal note was withdrawn
    superseded: bool = False
    worded: str = ""  # "agent", unless the words are a person's

    @property
    def entry(self) -> Entry:
        """The note as the lifecycle sees it: its text is the title, and below it the body."""
        place = {"category": self.category, "personal": "yes" * self.personal}
        author = {WORDED_BY: self.worded} if self.worded else {}
        return Entry(
            self.id,
            f"{self.title}\n\n{self.body.strip(chr(10))}".rstrip(),
            ROOT_MODULE,
            "note",
            self.status,
            origin=self.origin,
            evidence=self.evidence,
            path=self.path,
            line=int(bool(self.path)),
            meta=place | author | {"by": self.by, "reason": self.reason},
        )

    def as_json(self) -> NoteJson:
        plain = {k: list(v) if isinstance(v, tuple) else v for k, v in vars(self).items()}
        del plain["front"]
        return cast(NoteJson, plain | {"kind": "note", "digest": self.entry.digest})


def known_category(name: str) -> str:
    """The category that `name` spells, singular or plural; empty if it is none."""
    return _CATEGORY_NAMES.get(name.strip().lower(), "")


def category_named(name: str) -> str:
    if not (category := known_category(name)):
        raise UserError(f"There is no category {name}. Choose from {', '.join(CATEGORIES)}.")
    return category


def new_id(name: str, *subject: object) -> str:
    """Readable by `name`, unique by `subject`, and the same on every machine."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    digest = hashlib.sha256(ascii((name.casefold(), *subject)).encode()).hexdigest()
    return f"{slug(plain, 28)}-{digest[:6]}"


def slug(title: str, length: int = 60) -> str:
    """A title as a file's name that every system accepts."""
    words = "-".join(re.findall(r"[^\W_]+", title.lower()))
    cut = words if len(words) <= length else words[: length + 1].rsplit("-", 1)[0][:length]
    return f"{cut}-note".lstrip("-") if not cut or _DEVICE.fullmatch(cut) else cut
