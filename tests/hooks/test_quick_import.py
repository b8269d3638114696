"""The short cut to compiled modules never runs code that Python itself would not."""

import os
import py_compile
import shutil
import subprocess
import sys
from importlib.util import cache_from_source
from pathlib import Path

import pytest

from knowledge_graph import quick_import

SCRIPT = """
import sys
sys.path.append(sys.argv[1])
from knowledge_graph import quick_import
{prelude}
quick_import.install()
from knowledge_graph.inner import leaf
print(leaf.WORD, isinstance(leaf.__loader__, quick_import.CompiledModules), leaf.__file__)
"""


@pytest.fixture
def leaf(tmp_path):
    inner = tmp_path / "knowledge_graph/inner"
    inner.mkdir(parents=True)
    shutil.copy(quick_import.__file__, inner.parent)
    for folder in (inner, inner.parent):
        (folder / "__init__.py").touch()
    (inner / "leaf.py").write_text("WORD = 'old'\n")
    return inner / "leaf.py"


def load(leaf, prelude=""):
    """The module's word, and whether the short cut was taken."""
    script = SCRIPT.format(prelude=prelude)
    command = [sys.executable, "-I", "-S", "-c", script, leaf.parents[2]]
    word, is_quick, file = subprocess.check_output(command, text=True).strip().split(" ", 2)
    assert Path(file) == leaf
    return word, is_quick == "True"


def test_it_is_taken_once_python_has_compiled_the_module(leaf):
    assert [load(leaf), load(leaf)] == [("old", False), ("old", True)]


@pytest.mark.parametrize(("word", "later"), [("new", 5), ("longer", 0)])
def test_a_changed_module_is_compiled_again(leaf, word, later):
    load(leaf)
    changed = leaf.stat().st_mtime + later
    leaf.write_text(f"WORD = '{word}'\n")
    os.utime(leaf, (changed, changed))
    assert [load(leaf), load(leaf)] == [(word, False), (word, True)]


def test_another_pythons_bytecode_is_not_run(leaf):
    load(leaf)
    cache = Path(cache_from_source(leaf))
    cache.write_bytes(b"\0\0" + cache.read_bytes()[2:].replace(b"old", b"bad"))
    assert load(leaf) == ("old", False)


def test_a_cache_that_goes_by_hash_is_left_to_python(leaf):
    py_compile.compile(leaf, invalidation_mode=py_compile.PycInvalidationMode.CHECKED_HASH)
    assert load(leaf) == ("old", False)


def test_a_python_without_the_private_names_imports_as_usual(leaf):
    load(leaf)
    assert load(leaf, "del sys.modules['_frozen_importlib_external']") == ("old", False)
