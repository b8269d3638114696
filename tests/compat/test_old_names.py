"""Programs written against a release keep working."""

import inspect
import subprocess
import sys
from importlib import import_module
from operator import attrgetter
from pathlib import Path

import pytest

import knowledge_graph
from knowledge_graph.compat.table import MOVED


def released():
    modules = {}
    for line in Path(__file__).with_name("released.txt").read_text().splitlines()[1:]:
        if line.startswith(" "):
            modules[next(reversed(modules))].append(line.strip())
        else:
            modules[line] = []
    return modules


def assert_takes(function, words):
    """`words` spell the old parameters: `name`, `optional=`, `*`, `*rest` and `**more`."""
    signature = inspect.signature(function)
    star = next((at for at, word in enumerate(words) if word.startswith("*")), len(words))
    positional = [word.rstrip("=") for word in words[:star]]
    assert list(signature.parameters)[:star] == positional
    named = [word for word in words[star:] if not word.startswith("*")]
    signature.bind(*positional, **{word.rstrip("="): 0 for word in named})
    required = [word for word in words[:star] if not word.endswith("=")]
    signature.bind(*required, **{word: 0 for word in named if not word.endswith("=")})


@pytest.mark.parametrize(("module", "names"), released().items(), ids=released())
def test_a_released_name_imports_and_takes_its_arguments(module, names):
    imported = import_module(module)
    for line in names:
        name, has_arguments, words = line.removesuffix(")").partition("(")
        found = attrgetter(name)(imported)
        if has_arguments:
            assert_takes(found, words.split())


@pytest.mark.parametrize("old", [old for old in MOVED if ":" not in old])
def test_a_moved_module_is_one_module_under_both_names(old):
    moved = import_module(f"knowledge_graph.{old}")
    assert moved is import_module(f"knowledge_graph.{MOVED[old]}")
    assert moved.__name__ == f"knowledge_graph.{MOVED[old]}"


def test_an_old_program_runs(project):
    program = (
        "import knowledge_graph.refresh\n"
        "from knowledge_graph.entries import lifecycle\n"
        "from knowledge_graph.errors import UserError\n"
        "from knowledge_graph.runtime.project import Project\n"
        "lifecycle.remember(Project('.'), 'Never log tokens')\n"
        "knowledge_graph.refresh.refresh(Project('.'))\n"
    )
    subprocess.run([sys.executable, "-c", program], cwd=project.root, check=True)
    assert "Never log tokens" in project.read("CLAUDE.md")


def test_a_name_that_never_was_is_still_an_error():
    with pytest.raises(ModuleNotFoundError):
        import_module("knowledge_graph.entries.nothing")
    assert not hasattr(knowledge_graph, "nothing")
