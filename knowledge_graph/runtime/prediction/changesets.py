"""What prediction reads from the index: the latest sets of files that changed together."""

from __future__ import annotations

from knowledge_graph.runtime import filekinds
from knowledge_graph.runtime.project import module_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from sqlite3 import Connection
    from typing import Any, Final

FILES: Final = "files"
MODULES: Final = "modules"
LEVELS: Final = (MODULES, FILES)
# A larger set is a sweep, such as a reformat, and says little about what belongs together.
MAX_SIZE = 30
ANY_WORD = ""  # counted for every file

# How far back each list goes. Lists are short, so a query costs the same in any repository.
_OF_FILE, _OF_MODULE, _RECENT = 60, 80, 20
_BURSTS = 20
_NAMESAKES = 12
_RARE_WORD = 30
_IMPORTS = 30

_FILE_COMMITS = f"""
SELECT commit_id FROM changes WHERE module NOT NULL AND file_id = (
    SELECT id FROM history_files WHERE path = ? ORDER BY present DESC, id LIMIT 1
) ORDER BY commit_id DESC LIMIT {_OF_FILE}"""
_MODULE_COMMITS = f"""
SELECT DISTINCT commit_id FROM changes WHERE module = ?
ORDER BY commit_id DESC LIMIT {_OF_MODULE}"""
_AUTHOR_COMMITS = (
    f"SELECT id FROM commits WHERE focused AND author = ? ORDER BY id DESC LIMIT {_RECENT}"
)
_LATEST_COMMITS = f"SELECT id FROM commits WHERE focused ORDER BY id DESC LIMIT {_RECENT}"
# No path holds two slashes in a row.
_COMMITS = """
SELECT commits.id, hash, author, time, size,
    group_concat(CASE WHEN present THEN path END, '//'), group_concat(changes.module, '//')
FROM commits JOIN changes ON commit_id = commits.id JOIN history_files f ON f.id = file_id
WHERE commits.id IN ({}) GROUP BY commits.id"""
_MODULE_BURSTS = f"""
SELECT id, time, group_concat(path, '//') FROM bursts JOIN burst_files ON burst_id = id
WHERE id IN (
    SELECT DISTINCT burst_id FROM burst_files WHERE module = ?
    ORDER BY burst_id DESC LIMIT {_BURSTS}
) GROUP BY id HAVING count(*) <= {MAX_SIZE}"""
_IMPORTED = f"SELECT target FROM imports WHERE source = ? LIMIT {_IMPORTS}"
_IMPORTERS = f"SELECT source FROM imports WHERE target = ? LIMIT {_IMPORTS}"
_LOOKALIKES = f"""
SELECT path FROM history_files WHERE id IN (
    SELECT file_id FROM name_words WHERE word = ? LIMIT {_RARE_WORD}
)"""


class ChangeSet:
    """A commit, or a burst of edits in one session, which has no hash."""

    __slots__ = ("hash", "is_own", "names", "position", "size", "time")

    def __init__(
        self,
        position: float,
        hash: str,
        is_own: bool,
        time: int,
        size: int,
        files: list[str],
        modules: Iterable[str],
    ) -> None:
        self.position = position
        self.hash = hash
        self.is_own = is_own
        self.time = time
        self.size = size
        self.names = {FILES: set(files), MODULES: set(modules)}


class Past:
    """All that is known about some paths and an author. Each list has the latest first."""

    def __init__(self, db: Connection, paths: list[str], author: str) -> None:
        self.db = db
        self.paths = paths
        self.author = author
        self.modules = list(dict.fromkeys(map(module_of, paths)))
        by_file = {path: self._column(_FILE_COMMITS, path) for path in paths}
        by_module = {name: self._column(_MODULE_COMMITS, name) for name in self.modules}
        own, latest = self._column(_AUTHOR_COMMITS, author), self._column(_LATEST_COMMITS)
        recent = own or latest
        self._commits = self._load(set(recent).union(*by_file.values(), *by_module.values()))
        self.now = latest[0] if latest else 0
        self.of_file = {path: self._listed(ids) for path, ids in by_file.items()}
        self.of_module = {name: self._listed(ids) for name, ids in by_module.items()}
        self.knows_author = bool(own)
        self.recent = self._listed(recent)  # the author's, or else anyone's
        self.lookalikes = {path: self._lookalikes(path) for path in paths}
        self.namesakes = {path: self._namesakes(path) for path in paths}
        self.similarities: dict[str, float] = {}  # kept, as both levels need them
        self.edited_modules: set[str] = set()
        self.imported: dict[str, list[str]] = {}
        self.importers: dict[str, list[str]] = {}

    def add_bursts(self) -> None:
        for module in self.modules:
            has_commits = bool(self.of_module[module])
            for _, time, joined in self.db.execute(_MODULE_BURSTS, (module,)).fetchall():
                files = joined.split("//")
                # A lone edit may be unfinished, or the very slip that we should point out.
                # If it is whole, its commit will say so.
                if len(files) == 1 and has_commits:
                    continue
                earlier = [c.position for c in self._commits.values() if c.time <= time]
                position = max(earlier, default=0)
                burst = ChangeSet(
                    position, "", True, time, len(files), files, map(module_of, files)
                )
                self.of_module[module].append(burst)
                self.edited_modules |= burst.names[MODULES]
                for path in self.paths:
                    if path in files and module_of(path) == module:
                        self.of_file[path].append(burst)
        for listed in (*self.of_file.values(), *self.of_module.values()):
            listed.sort(key=lambda each: (each.position, each.time), reverse=True)

    def add_imports(self) -> None:
        for path in self.paths:
            self.imported[path] = self._column(_IMPORTED, path)
            package = f"{module_of(path)}/" if path.endswith(".go") else path
            self.importers[path] = self._column(_IMPORTERS, package)

    def word_counts(self, words: set[str]) -> dict[str, int]:
        """How many files have each word in their path."""
        wanted = [ANY_WORD, *words]
        query = f"SELECT word, files FROM path_words WHERE word IN ({','.join('?' * len(wanted))})"
        return dict.fromkeys(wanted, 0) | dict(self.db.execute(query, wanted).fetchall())

    def is_committed(self, level: str, name: str) -> bool:
        """Whether the latest commit has this file, or a file directly in this module."""
        column = "path" if level == FILES else "module"
        query = f"SELECT 1 FROM history_files WHERE present AND {column} = ? LIMIT 1"
        return bool(self._column(query, name))

    def _lookalikes(self, path: str) -> list[str]:
        """The files whose names share a rare word with that of `path`."""
        words = sorted(filekinds.name_topics(path))
        found = (self.db.execute(_LOOKALIKES, (word,)).fetchall() for word in words)
        return [
            row[0] for rows in found if len(rows) < _RARE_WORD for row in rows if row[0] != path
        ]

    def _column(self, query: str, *values: str) -> list[Any]:
        return [row[0] for row in self.db.execute(query, values)]

    def _load(self, ids: set[int]) -> dict[int, ChangeSet]:
        rows = self.db.execute(_COMMITS.format(",".join(map(str, ids))))
        return {
            number: ChangeSet(
                number,
                name,
                author == self.author,
                time,
                size,
                files.split("//") if files else [],
                modules.split("//"),
            )
            for number, name, author, time, size, files, modules in rows
        }

    def _listed(self, ids: list[int]) -> list[ChangeSet]:
        return [self._commits[number] for number in ids]

    def _namesakes(self, path: str) -> list[str]:
        """Other files with the same stem; of a common one, those next to `path` in path order."""
        query = "SELECT path FROM history_files WHERE present AND stem = ? AND path {} LIMIT ?"
        values = (filekinds.stem(path), path, _NAMESAKES // 2)
        sides = ("< ? ORDER BY path DESC", "> ? ORDER BY path")
        found = [row[0] for side in sides for row in self.db.execute(query.format(side), values)]
        return [other for other in found if not filekinds.is_test_marker(other)]
