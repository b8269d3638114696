"""Our entries in a host's JSON file: hooks, a server, and names in a list."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from knowledge_graph.core.files import TextFile
from knowledge_graph.installer.jsontext import Document, Keys
from knowledge_graph.runtime.project import LAUNCHER

Place = tuple[str, str]  # an event and a matcher


class Entries(Protocol):
    def add(self, document: Document) -> None: ...
    def remove(self, document: Document) -> None: ...


@dataclass(frozen=True)
class JsonMerge:
    entries: Sequence[Entries]
    allows_comments: bool = False
    header: Mapping[str, object] = field(default_factory=dict)  # What a new file starts with.

    def add(self, file: TextFile) -> str:
        document = Document(file.text, file.newline, self.allows_comments)
        if not file.text.strip():
            for key, value in self.header.items():
                document.set((key,), value)
        for each in self.entries:
            each.add(document)
        return document.text

    def remove(self, file: TextFile) -> str:
        document = Document(file.text, file.newline, self.allows_comments)
        before = document.text
        for each in self.entries:
            each.remove(document)
        if document.text == before:
            return file.text
        return "" if document.get(()) in ({}, self.header) else document.text


@dataclass(frozen=True)
class Hook:
    event: str
    matcher: str
    handler: Mapping[str, Any]

    @property
    def group(self) -> dict[str, Any]:
        return ({"matcher": self.matcher} if self.matcher else {}) | {"hooks": [self.handler]}


@dataclass(frozen=True)
class Hooks:
    """A handler is ours if it runs the launcher, whichever version wrote it and wherever it is."""

    wanted: Sequence[Hook]

    def add(self, document: Document) -> None:
        for hook in self.wanted:
            if keys := our_handlers(document).get((hook.event, hook.matcher)):
                document.set(keys[0], hook.handler)
            else:
                document.append(("hooks", hook.event), hook.group)
        places = {(hook.event, hook.matcher) for hook in self.wanted}
        remove_handlers(document, _runs_our_hook, keep=places)

    def remove(self, document: Document) -> None:
        remove_handlers(document, _runs_our_hook)


@dataclass(frozen=True)
class FlatHooks:
    """Copilot's and Cursor's form, in which a handler holds its own matcher."""

    wanted: Sequence[Hook]

    def add(self, document: Document) -> None:
        kept = []
        for hook in self.wanted:
            handler = ({"matcher": hook.matcher} if hook.matcher else {}) | dict(hook.handler)
            if not (keys := self._ours(document).get(hook.event)):
                document.append(("hooks", hook.event), handler)
            else:
                document.set(keys[0], handler)
            kept.append(hook.event)
        self._remove(document, kept)

    def remove(self, document: Document) -> None:
        self._remove(document, [])

    def _remove(self, document: Document, kept: list[str]) -> None:
        for event, found in self._ours(document).items():
            for keys in reversed(found[event in kept :]):
                document.remove(keys)

    def _ours(self, document: Document) -> dict[str, list[Keys]]:
        found: dict[str, list[Keys]] = {}
        for event, handlers in (document.get(("hooks",), dict) or {}).items():
            for position, handler in _objects(handlers):
                if _runs_our_hook(str(handler.get("command") or handler.get("bash"))):
                    found.setdefault(event, []).append(("hooks", event, position))
        return found


def our_handlers(document: Document) -> dict[Place, list[Keys]]:
    return _handlers(document, _runs_our_hook)


def _handlers(document: Document, is_meant: Callable[[str], bool]) -> dict[Place, list[Keys]]:
    """Where the handlers with certain commands stand."""
    found: dict[Place, list[Keys]] = {}
    for event, groups in (document.get(("hooks",), dict) or {}).items():
        for number, group in _objects(groups):
            for position, handler in _objects(group.get("hooks")):
                if is_meant(str(handler.get("command"))):
                    keys = ("hooks", event, number, "hooks", position)
                    found.setdefault((event, str(group.get("matcher", ""))), []).append(keys)
    return found


def _runs_our_hook(command: str) -> bool:
    # The user's own hook may call the launcher too, for `kg check` say.
    return LAUNCHER in command and " hook" in command


def _objects(items: object) -> list[tuple[int, dict[str, Any]]]:
    listed = items if isinstance(items, list) else []
    return [(number, item) for number, item in enumerate(listed) if isinstance(item, dict)]


def remove_handlers(
    document: Document, is_meant: Callable[[str], bool], keep: Collection[Place] = ()
) -> None:
    """Of the handlers with certain commands, leave one at each place in `keep` and no other."""
    found = _handlers(document, is_meant)
    surplus = [keys for place, each in found.items() for keys in each[place in keep :]]
    # From the back, so that the positions of the others hold.
    for keys in sorted(surplus, reverse=True):
        is_alone = len(document.get(keys[:-1])) == 1
        document.remove(keys[:-2] if is_alone else keys)


@dataclass(frozen=True)
class Server:
    """Fields that the user added to our server, such as `env`, survive an upgrade."""

    keys: Keys
    fields: Mapping[str, Any]

    def add(self, document: Document) -> None:
        for name, value in self.fields.items():
            document.set((*self.keys, name), value)

    def remove(self, document: Document) -> None:
        if LAUNCHER in str(document.get(self.keys)):
            document.remove(self.keys)


@dataclass(frozen=True)
class Names:
    keys: Keys
    names: Sequence[str]

    def add(self, document: Document) -> None:
        for name in self.names:
            if name not in (document.get(self.keys, list) or []):
                document.append(self.keys, name)

    def remove(self, document: Document) -> None:
        for name in self.names:
            if name in (listed := document.get(self.keys, list) or []):
                document.remove((*self.keys, listed.index(name)))


@dataclass(frozen=True)
class Default:
    """A setting that is the user's if they have it. It goes before our other entries do.

    `ours` are the values that we give it, and `value` the one for this project, if any.
    """

    keys: Keys
    value: object
    ours: Sequence[object]

    def add(self, document: Document) -> None:
        if self.value and (document.get(self.keys) is None or self._is_ours(document)):
            document.set(self.keys, self.value)

    def remove(self, document: Document) -> None:
        if self._is_ours(document):
            document.remove(self.keys)

    def _is_ours(self, document: Document) -> bool:
        return LAUNCHER in document.text and document.get(self.keys) in self.ours
