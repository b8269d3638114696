"""What a rule or a note is, wherever it is stored."""

import hashlib
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Literal, TypedDict, cast

from knowledge_graph.runtime.knowledge import digests, node_files, rules

Kind = Literal["rule", "note"]
# local: only in reports. In the index a local rule is admitted.
Status = Literal["candidate", "admitted", "withdrawn", "local"]
Section = Literal["prohibition", "when-changing", "convention"]
# prose: found in the user's own text. stated: a person asked for it. The rest were inferred.
# unknown: it was deleted, or withdrawn by a release that kept no origin.
Origin = Literal["prose", "stated", "history", "conversation", "failure", "unknown"]

# Ids name files, so they are held to what is safe in a path.
ID_FORM = re.compile(r"[a-z0-9][a-z0-9-]{0,79}")


class EntryJson(TypedDict):
    id: str
    text: str
    module: str
    kind: Kind
    status: Status
    section: Section
    origin: Origin
    evidence: list[str]
    path: str
    line: int
    meta: dict[str, str]
    digest: str


@dataclass(frozen=True)
class Entry:
    id: str
    text: str
    module: str
    kind: Kind = "rule"
    status: Status = "admitted"
    section: Section = "convention"
    origin: Origin = "stated"
    evidence: tuple[str, ...] = ()  # commits, abbreviated
    path: str = ""  # the file that holds it; empty for a candidate
    line: int = 0
    # Whatever else rides in a rule's `<!-- kg … -->` comment, such as `by` or `pattern`.
    meta: Mapping[str, str] = field(default_factory=dict, hash=False)

    @property
    def digest(self) -> str:
        """Names this exact wording, whereas `id` survives a revision."""
        return digests.of(self.text)

    @property
    def headline(self) -> str:
        """All of a rule, or the title of a note."""
        return self.text.partition("\n")[0]

    @property
    def is_local(self) -> bool:
        """In force like an admitted rule, but for this person alone."""
        return self.kind == "rule" and rules.is_local(self.path)

    @property
    def shown_status(self) -> Status:
        return "local" if self.is_local and self.status == "admitted" else self.status

    @property
    def is_skill_step(self) -> bool:
        """A line of a skill's body, which holds only while that skill runs."""
        return self.origin == "prose" and node_files.is_skill(self.path)

    def as_json(self) -> EntryJson:
        plain = asdict(self) | {"digest": self.digest, "evidence": list(self.evidence)}
        return cast(EntryJson, plain)


def new_id(module: str, subject: str) -> str:
    """The same on every machine, so that one teammate's withdrawal holds for the others."""
    name = re.sub(r"[^a-z0-9]+", "-", module.rpartition("/")[2].lower())[:20].strip("-")
    subject = " ".join(unicodedata.normalize("NFC", subject).casefold().split()).rstrip(".。")
    return f"{name or ('root' if module == '.' else 'rule')}-{_hash(f'{module} {subject}')[:6]}"


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()
