"""Asking about past sessions as a user would."""

import json

from knowledge_graph.core import user

KEY = "ghp_" + "a1B2" * 9


def found(project, question, *options):
    return [hit["session"] for hit in project.json("recall", question, *options)["hits"]]


def turns(project, session):
    return [(turn["role"], turn["text"]) for turn in project.json("sessions", session)["turns"]]


def harvested(project):
    project.run("refresh")
    return project.json("review", "--limit", 0)["candidates"]


def lessons(project):
    return sorted(each["text"] for each in harvested(project))


def stored_bytes(project):
    """All that the product keeps, in the project and outside it."""
    folders = (user.data_folder(), project.root / ".knowledge-graph")
    return b"".join(p.read_bytes() for each in folders for p in each.rglob("*") if p.is_file())


def write_rows(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")


def configure(text):
    user.config_file().parent.mkdir(parents=True, exist_ok=True)
    user.config_file().write_bytes(text if isinstance(text, bytes) else text.encode())
