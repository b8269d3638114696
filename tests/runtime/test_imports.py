"""What import-linter cannot say: hook code needs no package to be installed."""

import ast
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def imported(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_hook_code_imports_only_the_standard_library_and_the_runtime():
    paths = [*ROOT.glob("hooks/**/*.py"), *ROOT.glob("knowledge_graph/runtime/**/*.py")]
    foreign = {
        (path.name, name)
        for path in paths
        for name in imported(path)
        if name.partition(".")[0] not in {*sys.stdlib_module_names, "_typeshed"}
        and not name.startswith("knowledge_graph.runtime.")
    }
    assert paths and foreign == set()
