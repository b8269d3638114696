"""Globs over project-relative paths, as a `.gitignore` reads them, and with braces.

A glob with no `/` before its end matches at any depth, and one that matches a folder matches all
that is in it. `fnmatch` has neither `**` nor braces, and imports `re`.
"""

MAX_LENGTH = 500
MAX_ALTERNATIVES = 256

_MAGIC = frozenset("*?[\\")


def matches(glob: str, path: str) -> bool:
    """Never raises: a bracket or a brace that is not closed stands for itself."""
    names = path.split("/")
    return any(_matches_names(_segments(each), names) for each in alternatives(glob))


def flaw(glob: str) -> str:
    """Why `glob` is not fit to be stored; empty if it is."""
    if len(glob) > MAX_LENGTH:
        return f"it has {len(glob)} characters, and the limit is {MAX_LENGTH}"
    if glob.startswith("!"):
        return "a leading ! is not supported"
    spelled_out = alternatives(glob)
    if len(spelled_out) > MAX_ALTERNATIVES:
        return f"its braces give more than {MAX_ALTERNATIVES} alternatives"
    for each in spelled_out:
        names = each.strip().split("/")
        pieces = [piece for name in names for piece in _pieces(name)]
        if not set(names) - {"", "."}:
            return "it names no path"
        if ".." in names or names[0] == "~" or names[0][1:2] == ":":
            return "it must be relative to the project's root, and stay inside"
        if unpaired := [piece for piece in pieces if piece in ("[", "{", "}")]:
            return f"its {unpaired[0]} has no partner"
        if any(piece[0] == "\\" and (piece[1:].isalnum() or not piece[1:]) for piece in pieces):
            return "folders are separated by /, not by a backslash"
    return ""


def base(glob: str) -> str:
    """The longest path without a wildcard that all matches are at or below; `.` if none."""
    shared: list[str] | None = None
    for each in alternatives(glob):
        plain: list[str] = []
        for name in _segments(each):
            pieces = _pieces(name)
            if any(map(_is_wildcard, pieces)):
                break
            plain.append("".join(piece[-1] for piece in pieces))
        shared = plain if shared is None else shared
        while plain[: len(shared)] != shared:
            shared = shared[:-1]
    return "/".join(shared or ["."])


def alternatives(glob: str) -> list[str]:
    """`glob` with its braces spelled out. It stops once there are too many."""
    found: list[str] = []
    waiting = [glob]
    while waiting and len(found) <= MAX_ALTERNATIVES:
        text = waiting.pop()
        if cuts := _first_braces(text):
            choices = [text[cuts[n] + 1 : cuts[n + 1]] for n in range(len(cuts) - 1)]
            waiting += [text[: cuts[0]] + each + text[cuts[-1] + 1 :] for each in choices[::-1]]
        else:
            found.append(text)
    return found


def _first_braces(text: str) -> list[int]:
    """Where the first pair of braces opens, has its own commas, and closes."""
    cuts: list[int] = []
    depth = at = 0
    for piece in _pieces(text) if "{" in text else ():
        depth += piece == "{"
        if depth == 1 and piece in ("{", ",", "}"):
            cuts.append(at)
            if piece == "}":
                return cuts
        depth -= piece == "}" and depth > 0
        at += len(piece)
    return []


def _segments(glob: str) -> list[str]:
    names = [name for name in glob.split("/") if name not in ("", ".")]
    if names and "/" not in glob.rstrip("/"):
        names.insert(0, "**")
    # `gen/**` is what lies in the folder, and not a file of that name.
    return [*names[:-1], "*"] if names[-1:] == ["**"] else names


def _matches_names(segments: list[str], names: list[str]) -> bool:
    reached = {0} if segments else set()  # How many names the segments so far can stand for.
    for segment in segments:
        if segment == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {n + 1 for n in reached if n < len(names) and _fits(segment, names[n])}
        if not reached:
            break
    return bool(reached)


def _fits(segment: str, name: str) -> bool:
    # Web frameworks have folders such as `[id]`, which people write as they are.
    if segment == name or _MAGIC.isdisjoint(segment):
        return segment == name
    reached = {0}
    for piece in _pieces(segment):
        if piece == "*":
            reached = set(range(min(reached), len(name) + 1))
        else:
            reached = {n + 1 for n in reached if n < len(name) and _allows(piece, name[n])}
        if not reached:
            break
    return len(name) in reached


def _pieces(text: str) -> list[str]:
    """Single characters, except that an escape or a class is one piece."""
    found = []
    at = 0
    while at < len(text):
        end = at + 1
        if text[at] == "\\":
            end += 1
        elif text[at] == "[":
            first = end + text.startswith(("!", "^"), end)
            end = text.find("]", first + 1) + 1 or end
        found.append(text[at:end])
        at = end
    return found


def _is_wildcard(piece: str) -> bool:
    return piece in ("*", "?") or (piece[0] == "[" and len(piece) > 1)


def _allows(piece: str, character: str) -> bool:
    if not _is_wildcard(piece):
        return character == piece[-1]
    if piece == "?":
        return True
    is_negated = piece[1] in "!^"
    members = piece[1 + is_negated : -1]
    while members:
        span = members[:3] if members[1:2] == "-" and members[2:] else members[0]
        if span[0] <= character <= span[-1]:
            return not is_negated
        members = members[len(span) :]
    return is_negated
