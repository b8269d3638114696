"""A target's file as it is, with our part, and without it."""

import json
import os
from collections.abc import Callable

from knowledge_graph.core import files
from knowledge_graph.core.changes import Change
from knowledge_graph.core.errors import UserError
from knowledge_graph.core.files import TextFile
from knowledge_graph.entries import nodes
from knowledge_graph.installer.text_merge import WholeFile
from knowledge_graph.installer.wiring import Target
from knowledge_graph.runtime.knowledge.rules import INDEX_PATH
from knowledge_graph.runtime.project import Project


def current(project: Project, path: str, in_git_folder: bool = False) -> bytes | None:
    if not in_git_folder:
        # A cloned repository could ship a link to make us edit any file of the user's.
        nodes.resolve(project, path)
    file = files.read_text(project.path(path), path)
    return file.encode(file.text) if os.path.exists(project.path(path)) else None


def text_of(project: Project, path: str) -> str:
    return files.decode(current(project, path) or b"", path).readable


def with_ours(target: Target, data: bytes | None) -> bytes | None:
    return _rewritten(target, target.merge.add, data)


def without_ours(target: Target, data: bytes | None) -> bytes | None:
    return _rewritten(target, target.merge.remove, data)


def _rewritten(
    target: Target, merge: Callable[[TextFile], str], data: bytes | None
) -> bytes | None:
    """A file that is left with nothing goes."""
    file = files.decode(data or b"", target.path)
    text = _merged(merge, file, target.path)
    if text == file.text:
        return data
    if not text:
        return None
    return text.encode() if isinstance(target.merge, WholeFile) else file.encode(text)


def node_index_removal(project: Project) -> list[Change]:
    data = current(project, INDEX_PATH)
    return [] if data is None else [Change(INDEX_PATH, data, None)]


def _merged(merge: Callable[[TextFile], str], file: TextFile, path: str) -> str:
    try:
        return merge(file)
    except json.JSONDecodeError as error:
        raise UserError(f"{path}:{error.lineno}:{error.colno}: {_json_fault(error)}.") from error
    except RecursionError as error:
        raise UserError(f"{path}: nested too deeply.") from error
    except ValueError as error:
        raise UserError(f"{path}: {error}.") from error


def _json_fault(error: json.JSONDecodeError) -> str:
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :].strip()
    if "should be" in error.msg:
        return error.msg
    if rest.startswith(("//", "/*", "#")):
        return "invalid JSON (a comment)"
    if "trailing comma" in error.msg or (before.endswith(",") and rest.startswith(("}", "]"))):
        return "invalid JSON (a trailing comma)"
    return f"invalid JSON ({error.msg.removesuffix(' at') if rest else 'cut short'})"
