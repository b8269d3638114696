"""The import finder that serves the old names in `table.MOVED`."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

from knowledge_graph.compat.table import MOVED

_PACKAGE = "knowledge_graph."
_LOST_A_NAME = {old.partition(":")[0] for old in MOVED if ":" in old}


class OldNames:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        inner = name.removeprefix(_PACKAGE) if name.startswith(_PACKAGE) else ""
        if inner in MOVED:
            return ModuleSpec(name, _Alias(name, MOVED[inner]))
        spec = PathFinder.find_spec(name, path) if inner in _LOST_A_NAME else None
        if spec and spec.origin:
            spec.loader = _WithOldNames(name, spec.origin)
        return spec


class _Alias(SourceFileLoader):
    """Gives the moved module itself, so that patching it under either name has one effect."""

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[self.name] = import_module(_PACKAGE + self.path)


class _WithOldNames(SourceFileLoader):
    """Lets a module answer for the names that left it. Type checkers do not see those."""

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        vars(module)["__getattr__"] = self._moved

    def _moved(self, name: str) -> object:
        if not (place := MOVED.get(f"{self.name.removeprefix(_PACKAGE)}:{name}")):
            raise AttributeError(f"module {self.name!r} has no attribute {name!r}")
        module, _, new_name = place.partition(":")
        return getattr(import_module(_PACKAGE + module), new_name)
