"""Reading the lines that commits changed, a few commits at a time."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from knowledge_graph.runtime import git
from knowledge_graph.runtime.guard import fingerprints, hunks
from knowledge_graph.runtime.guard.hunks import Hunk

# Spares git much of what `fingerprints.is_code` would turn down.
CODE_PATHS = (
    ".",
    *(
        f":(exclude)*.{each}"
        for each in ("md", "rst", "lock", *sorted(fingerprints.DATA_EXTENSIONS))
    ),
    *(f":(exclude,glob)**/{each}/**" for each in ("test", "tests", "testdata", "vendor")),
)
# A commit that changes more lines than this is a sweep or an import.
MAX_COMMIT_LINES = 5000
BATCH = 100


def of_commits(
    folder: str, hashes: list[str], paths: Sequence[str] = ()
) -> Iterator[tuple[str, list[Hunk] | None]]:
    """What each commit changed in `paths`: None if too much, or if the clone lacks the contents."""
    for start in range(0, len(hashes), BATCH):
        yield from _batch(folder, hashes[start : start + BATCH], paths).items()


def _batch(folder: str, hashes: list[str], paths: Sequence[str]) -> dict[str, list[Hunk] | None]:
    try:
        found = dict(_log(folder, hashes, paths))
    except git.NotFetched:
        return dict.fromkeys(hashes)
    except git.GitError:
        if len(hashes) == 1:
            return {hashes[0]: None}
        half = len(hashes) // 2
        return _batch(folder, hashes[:half], paths) | _batch(folder, hashes[half:], paths)
    return {name: found.get(name, []) for name in hashes}


def _log(
    folder: str, hashes: list[str], paths: Sequence[str]
) -> Iterator[tuple[str, list[Hunk] | None]]:
    options = ("--no-walk=unsorted", "--format=commit %H", "-m", "--first-parent", "-M")
    lines = git.stream(folder, *hunks.git_arguments("log", *options), *hashes, "--", *paths)
    current = ""

    def commit_of(line: str) -> str:
        nonlocal current
        current = line[7:] if line.startswith("commit ") else current
        return current

    for name, diff in groupby(lines, commit_of):
        yield name, _within_limit(hunks.from_diff(diff))


def _within_limit(files: Iterator[list[Hunk]]) -> list[Hunk] | None:
    found: list[Hunk] = []
    size = 0
    for file in files:
        size += hunks.size(file)
        if size > MAX_COMMIT_LINES:
            return None
        found += file
    return found
