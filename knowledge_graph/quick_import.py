"""A short cut to our own compiled modules, which saves a hook up to a seventh of a Python start.

Python lists each folder and tries several kinds of file for each module. This opens the one that
we know of. Whatever is not cached as PEP 552 describes, or has changed since, is left to Python.
"""

import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import CodeType, ModuleType

_HEADER_BYTES = 16
_BY_TIMESTAMP = bytes(4)


class CompiledModules:
    """Finds and loads the modules of this package."""

    def __init__(self, magic: bytes, new_spec: "type[ModuleSpec]") -> None:
        self._magic = magic
        self._new_spec = new_spec

    def find_spec(
        self, name: str, path: "Sequence[str] | None", target: object = None
    ) -> "ModuleSpec | None":
        if not name.startswith("knowledge_graph."):
            return None
        stem = name.rpartition(".")[2]
        for folder in path or ():
            for home, file in ((folder, stem), (f"{folder}{os.sep}{stem}", "__init__")):
                if code := self._code(home, file):
                    origin = f"{home}{os.sep}{file}.py"
                    spec = self._new_spec(name, self, origin=origin, loader_state=code)  # type: ignore[arg-type]
                    spec.submodule_search_locations = None if home == folder else [home]
                    return spec
        return None

    def create_module(self, spec: "ModuleSpec") -> None:
        """Python makes the usual kind."""

    def exec_module(self, module: "ModuleType") -> None:
        spec = vars(module)["__spec__"]
        module.__file__ = spec.origin
        exec(spec.loader_state, vars(module))

    def _code(self, folder: str, stem: str) -> "CodeType | None":
        cache = f"{folder}/__pycache__/{stem}.{sys.implementation.cache_tag}.pyc"
        try:
            source = os.stat(f"{folder}/{stem}.py")
            with open(cache, "rb", buffering=0) as file:
                data = file.read()
        except OSError:
            return None
        header = self._magic + _BY_TIMESTAMP + _word(source.st_mtime) + _word(source.st_size)
        return marshal.loads(data[_HEADER_BYTES:]) if data.startswith(header) else None


def install() -> None:
    """Does nothing on a Python that lacks these private names. Their public ones load slowly."""
    magic = getattr(sys.modules.get("_frozen_importlib_external"), "MAGIC_NUMBER", None)
    new_spec = getattr(sys.modules.get("_frozen_importlib"), "ModuleSpec", None)
    if magic and new_spec:
        sys.meta_path.insert(0, CompiledModules(magic, new_spec))


def _word(number: float) -> bytes:
    return (int(number) % 2**32).to_bytes(4, "little")
