"""The answer as text, the same for a person and for a model."""

from knowledge_graph.core.phrases import counted, day
from knowledge_graph.lifecycle import entry_messages
from knowledge_graph.runtime.text import quoting, tokens
from knowledge_graph.tasks.code_reasons.reports import CommitJson, PlaceJson, Report

# The likeliest reason gets most room.
_FIRST_TOKENS, _OTHER_TOKENS = 250, 70


def lines(report: Report) -> list[str]:
    place = report.get("place")
    found = [*(_place(place) if place else ()), *report["notices"]]
    for entry in report["entries"]:
        text = tokens.shorten(entry_messages.headline(entry), _OTHER_TOKENS)
        found.append(f"{entry['kind'].title()} {entry['id']} ({entry['path']}): {text}")
    if report["commits"]:
        found += [""] * bool(found) + [quoting.heading("commit text")]
    what = "it" if place and place["line"] == place["end"] else "lines of it"
    for rank, commit in enumerate(report["commits"]):
        found += _commit(commit, what, _OTHER_TOKENS if rank else _FIRST_TOKENS)
        if not place and commit["files"]:
            found.append(_files(commit))
    return found


def _place(place: PlaceJson) -> list[str]:
    end = f"-{place['end']}" if place["end"] != place["line"] else ""
    found = [f"{place['path']}:{place['line']}{end}  {place['symbol'] or place['text']}"]
    if comment := place["comment"]:
        found.append(f"Line {comment['line']}, {quoting.inline(comment['text'], 'comment', 200)}")
    return found


def _commit(commit: CommitJson, what: str, budget: int) -> list[str]:
    facts = [commit["role"] and f"{commit['role']} {what}", "a fix" * commit["fix"]]
    details = ", ".join(filter(None, [day(commit["time"]), *facts, *commit["references"]]))
    found = [f"{commit['commit'][:9]} {quoting.enclosed(commit['subject'], 80)} ({details})"]
    if commit["explanation"]:
        found.append(f"    {quoting.enclosed(commit['explanation'], budget)}")
    if commit["reverted_by"]:
        reason = commit["revert_reason"] and f": {quoting.enclosed(commit['revert_reason'])}"
        found.append(f"    Reverted by {commit['reverted_by'][:9]}{reason}")
    if commit["came_back_in"]:
        found.append(f"    Came back in {commit['came_back_in'][:9]}")
    return found


def _files(commit: CommitJson) -> str:
    names = quoting.enclosed(", ".join(commit["files"]), _FIRST_TOKENS)
    return f"    {counted(commit['file_count'], 'file')}: {names}"
