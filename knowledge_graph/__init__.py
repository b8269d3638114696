"""Memory for coding agents that lives in the repository.

The names in `__all__` are the Python API. Everything else is internal.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from knowledge_graph.api import UserError, check, open_project, predict, query, remember, why

__version__ = "0.1.0"
__all__ = ["UserError", "check", "open_project", "predict", "query", "remember", "why"]

# A wheel holds hooks/, mcp_server/, skill/ and templates/ inside this package, and a checkout
# holds them beside it. Searching both places gives each of them one name everywhere.
BUNDLE = __path__[0]
if not os.path.isdir(os.path.join(BUNDLE, "hooks")):
    BUNDLE = os.path.dirname(BUNDLE)
    __path__.append(BUNDLE)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """The API is loaded on first use, as every hook imports this package."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(__import__("knowledge_graph.api", fromlist=[name]), name)


# Hooks use no old name, and do not pay for the finder of those.
if not hasattr(sys.modules.get("__main__"), "IS_KNOWLEDGE_GRAPH_HOOK"):
    sys.meta_path.insert(0, __import__("knowledge_graph.compat.finder", fromlist=["_"]).OldNames())
