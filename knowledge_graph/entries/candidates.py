"""Entries that wait for a person's yes: a local JSON file each, apart from the index."""

import json
import math
import os
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, get_args

from knowledge_graph.core.phrases import counted
from knowledge_graph.entries.model import Entry, EntryJson, Kind, Origin, Section
from knowledge_graph.runtime import formats, localfiles
from knowledge_graph.runtime.knowledge import rules
from knowledge_graph.runtime.project import Project

VERSION = 1
HALF_LIFE_DAYS = 90

_DAY = 86_400
_KEPT_SIGHTINGS = 200


@dataclass(frozen=True)
class Sighting:
    """One time that a lesson showed itself. The same sighting twice counts once."""

    time: int
    session: str = ""
    commit: str = ""


@dataclass(frozen=True)
class Candidate:
    entry: Entry
    sightings: tuple[Sighting, ...] = ()
    modules: tuple[str, ...] = ()  # for a rule about several, which becomes path-scoped
    replaces: str = ""  # the id of the admitted entry that this rewords
    # What the source wants a reviewer to see. It never enters a tracked file.
    context: Mapping[str, str] = field(default_factory=dict, hash=False)

    @property
    def scope(self) -> tuple[str, ...]:
        return self.modules or (self.entry.module,)


class Scored(EntryJson):
    modules: list[str]
    replaces: str
    context: dict[str, str]
    score: float
    recurrence: int
    sessions: int
    recency: float
    explanation: str


def by_score(waiting: Iterable[Candidate]) -> list[Scored]:
    """Each with its score and the reasons for it, best first."""
    now = time.time()
    scored = [describe(candidate, now) for candidate in waiting]
    return sorted(scored, key=lambda each: (-each["score"], each["id"]))


def describe(candidate: Candidate, now: float) -> Scored:
    recurrence = max(1, len(candidate.sightings))
    sessions = len({each.session for each in candidate.sightings} - {""})
    latest = max((each.time for each in candidate.sightings), default=now)
    days = max(0, int(now - latest) // _DAY)
    recency = 0.5 ** (days / HALF_LIFE_DAYS)
    score = (math.log2(1 + recurrence) + math.log2(1 + sessions)) * recency
    where = f" in {counted(sessions, 'session')}" if sessions else ""
    when = f"{counted(days, 'day')} ago" if days else "today"
    seen = "once," if recurrence == 1 else f"{recurrence} times{where}, most recently"
    return {
        **candidate.entry.as_json(),
        "modules": list(candidate.scope),
        "replaces": candidate.replaces,
        "context": dict(candidate.context),
        "score": round(score, 3),
        "recurrence": recurrence,
        "sessions": sessions,
        "recency": round(recency, 3),
        "explanation": f"seen {seen} {when}",
    }


def load_all(project: Project) -> list[Candidate]:
    """Less those that a newer release wrote, which `kg doctor` names."""
    found = []
    for entry_id in sorted(rules.waiting(project)):
        with suppress(formats.NewerFormatError):
            found.append(load(project, entry_id))
    return list(filter(None, found))


def load(project: Project, entry_id: str) -> Candidate | None:
    """None if there is none, or if its file is damaged."""
    stored = localfiles.read_json(path_of(project, entry_id))
    formats.refuse_newer(stored, VERSION, path_of(project, entry_id))
    try:
        candidate = from_json(stored)
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
        return None
    return candidate if candidate.entry.id == entry_id else None


def save(project: Project, candidate: Candidate) -> Candidate:
    """Store it, adding its sightings to those of an earlier candidate with the same id."""
    earlier = load(project, candidate.entry.id)
    candidate = replace(
        candidate,
        entry=replace(candidate.entry, status="candidate", path="", line=0),
        sightings=_latest([*candidate.sightings, *(earlier.sightings if earlier else ())]),
    )
    if candidate != earlier:
        project.make_data_folder(rules.CANDIDATES_FOLDER)
        localfiles.replace(path_of(project, candidate.entry.id), json.dumps(to_json(candidate)))
    return candidate


def discard(project: Project, entry_id: str) -> None:
    for path in paths_of(project, [entry_id]):
        Path(path).unlink(missing_ok=True)


def paths_of(project: Project, ids: Iterable[str]) -> list[str]:
    """The files to remove when these are settled."""
    paths = [path for each in ids if os.path.isfile(path := path_of(project, each))]
    if paths:
        project.make_data_folder(rules.CANDIDATES_FOLDER)  # Refuses a link that leads elsewhere.
    stored = {path: localfiles.read_json(path) for path in paths if not os.path.islink(path)}
    return [path for path in stored if not formats.is_newer(stored[path], VERSION)]


def _latest(sightings: Iterable[Sighting]) -> tuple[Sighting, ...]:
    ordered = sorted(set(sightings), key=lambda each: (each.time, each.session, each.commit))
    return tuple(ordered[-_KEPT_SIGHTINGS:])


def path_of(project: Project, entry_id: str) -> str:
    return os.path.join(project.data, rules.CANDIDATES_FOLDER, f"{os.path.basename(entry_id)}.json")


def to_json(candidate: Candidate) -> dict[str, Any]:
    return {
        "version": VERSION,
        **vars(candidate),
        "entry": vars(candidate.entry),
        "sightings": [vars(each) for each in candidate.sightings],
    }


def from_json(stored: dict[str, Any]) -> Candidate:
    written = stored["entry"]
    for name, choices in (("kind", Kind), ("section", Section), ("origin", Origin)):
        if written[name] not in get_args(choices):
            raise ValueError(name)
    entry = Entry(
        str(written["id"]),
        str(written["text"]),
        str(written["module"]),
        kind=written["kind"],
        status="candidate",
        section=written["section"],
        origin=written["origin"],
        evidence=tuple(map(str, written["evidence"])),
        meta=_texts(written["meta"]),
    )
    sightings = tuple(
        Sighting(int(each["time"]), str(each["session"]), str(each["commit"]))
        for each in stored["sightings"]
    )
    modules = tuple(map(str, stored["modules"]))
    return Candidate(entry, sightings, modules, str(stored["replaces"]), _texts(stored["context"]))


def _texts(mapping: Mapping[str, object]) -> dict[str, str]:
    return {key: str(value) for key, value in mapping.items()}
