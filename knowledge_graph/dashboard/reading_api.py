"""Opening a hit, and asking why: the answers of `kg read` and `kg why`."""

from knowledge_graph.dashboard import markdown
from knowledge_graph.dashboard.asked import Asked, Report
from knowledge_graph.documents import frontmatter
from knowledge_graph.runtime.project import Project
from knowledge_graph.search import reading
from knowledge_graph.tasks.code_reasons import answers

_MARKDOWN = (".md", ".markdown", ".mdx", ".mdc")


def read(project: Project, asked: Asked) -> Report:
    found = reading.look(project, asked.required("name"))
    if not found["path"].lower().endswith(_MARKDOWN):
        return dict(found)
    body = frontmatter.split_as_hosts(found["text"])[1] if found["line"] == 1 else found["text"]
    return {**found, "markdown": markdown.tree(body)}


def why(project: Project, asked: Asked) -> Report:
    return dict(answers.report(project, asked.required("name")))
