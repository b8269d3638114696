"""A rule that an agent says the user gave: local if they did type it, and else a candidate."""

from collections.abc import Mapping, Sequence

from knowledge_graph.entries import checks, local_files
from knowledge_graph.entries.model import Section
from knowledge_graph.lifecycle import entry_actions
from knowledge_graph.lifecycle.entry_messages import Saved, saved
from knowledge_graph.runtime import events
from knowledge_graph.runtime.knowledge import rules
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.search import terms
from knowledge_graph.runtime.session import notices, typed_words
from knowledge_graph.runtime.text import masking, sections

_QUOTE_TOKENS = 80


def remember(
    project: Project,
    text: str,
    said: str,
    paths: Sequence[str] = (),
    *,
    evidence: Sequence[str] = (),
    section: Section | None = None,
    replaces: str = "",
    meta: Mapping[str, str] | None = None,
    places: Sequence[str] = (),
) -> Saved:
    """Like `entry_actions.remember`. `enforce` in `meta` counts only with a verified quote."""
    marks = dict(meta or {})
    prompt = _source(project, said, " ".join([text, *marks.values()]))
    is_of_team = replaces and replaces not in _own_ids(project)
    is_local = bool(prompt) and not is_of_team
    if is_local:
        marks[local_files.SAID] = masking.shorten(checks.one_line(said), _QUOTE_TOKENS)
    if not prompt:
        marks.pop("enforce", None)
    entry = entry_actions.remember(
        project,
        text,
        paths,
        evidence=evidence,
        section=section,
        candidate=not is_local,
        local=is_local,
        replaces=replaces,
        meta=marks,
        places=places,
    )
    if prompt and entry["status"] == "local" and not entry["unchanged"]:
        notices.leave(project, prompt.session, f"{sections.MARKER} {saved(entry)}")
        events.append(project, [events.new(events.CAUGHT, "", s=prompt.session, rule=entry["id"])])
    if not prompt and entry["status"] == "candidate":
        entry["unverified"] = True
    return entry


def _source(project: Project, said: str, rule: str) -> typed_words.Prompt | None:
    """The prompt that `said` quotes. "Fix the tests" is typed too, and vouches for no rule."""
    prompt = typed_words.find(project, said)
    if not prompt or local_files.is_foreign(project, typed_words.path(project)):
        return None
    quoted, ruled = ({terms.root(term) for term in terms.split(each)} for each in (said, rule))
    return prompt if prompt.is_noticed or quoted & ruled else None


def _own_ids(project: Project) -> set[str]:
    return rules.waiting(project) | {each["id"] for each in entry_actions.local_rules(project)}
