"""Questions that nothing covered: what to write next."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from knowledge_graph.runtime import jsonio, localfiles
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.search import terms
from knowledge_graph.runtime.text import masking
from knowledge_graph.search.answers import Topic

LOG_FILE = "unanswered.jsonl"

_KEPT_BYTES = 50_000
_GROUPED = 200
_QUESTION_TOKENS = 60
_SAME_TOPIC = 0.4


@dataclass
class _Topic:
    roots: set[str]
    questions: list[str]  # newest first


def log(project: Project, question: str) -> None:
    if project.is_paused() or not terms.split(question):
        return
    text = masking.shorten(question, _QUESTION_TOKENS)
    # An answer is worth more than its record, so a folder that is read-only is no error.
    with suppress(OSError):
        path = os.path.join(project.make_data_folder(), LOG_FILE)
        localfiles.append_lines(path, [jsonio.dumps({"q": text, "t": int(time.time())})])
        localfiles.keep_last(path, _KEPT_BYTES)


def topics(project: Project, is_covered: Callable[[str], bool], limit: int) -> list[Topic]:
    """Questions grouped by their words, the most asked first, less those answered since."""
    found: list[_Topic] = []
    for question in reversed(_questions(project)):
        roots = set(map(terms.root, terms.split(question)))
        topic = next((t for t in found if terms.overlap(roots, t.roots) >= _SAME_TOPIC), None)
        if topic:
            topic.questions.append(question)
        else:
            found.append(_Topic(roots, [question]))
    found.sort(key=lambda topic: -len(topic.questions))
    still_open = (t.questions for t in found if not is_covered(t.questions[0]))
    return [
        {"question": asked[0], "count": len(asked), "wordings": list(dict.fromkeys(asked))[:5]}
        for asked in islice(still_open, limit)
    ]


def _questions(project: Project) -> list[str]:
    lines = localfiles.read(os.path.join(project.data, LOG_FILE), _KEPT_BYTES).splitlines()
    records = map(localfiles.parse_object, lines[-_GROUPED:])
    return [record["q"] for record in records if isinstance(record.get("q"), str)]
