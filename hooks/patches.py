"""The format of `apply_patch`: many files in one text, each under a `*** Verb File: path` line."""

from knowledge_graph.runtime import events

_KINDS = {
    "*** Add File": events.CREATED,
    "*** Update File": events.EDITED,
    "*** Delete File": events.EDITED,
    "*** Move to": events.CREATED,
}


def touches(patch: str) -> list[tuple[str, str]]:
    """An event's kind and a path for each file, and for both names of one that moves."""
    heads = (line.partition(": ") for line in patch.split("\n"))
    return [(_KINDS[verb], path.strip()) for verb, _, path in heads if verb in _KINDS]


def changes(patch: str) -> list[tuple[str, str, str]]:
    """Each file's path, old text and new text. Its hunks are joined, with their context."""
    files: list[tuple[str, list[str]]] = []
    for line in patch.split("\n"):
        verb, _, path = line.partition(": ")
        if verb == "*** Move to" and files:
            files.pop()
        if verb in _KINDS:
            files.append((path.strip(), []))
        elif files:
            files[-1][1].append(line)
    return [(path, _side(lines, "-"), _side(lines, "+")) for path, lines in files if lines]


def _side(lines: list[str], sign: str) -> str:
    from knowledge_graph.runtime.guard import hunks  # Listing the touched files needs none of it.

    return "".join(f"{line}\n" for line in hunks.side(lines, sign))
