"""The script that the launcher runs for a hook, as `python -I -S -X utf8 hook_entry.py [ARG…]`.

Python caches no bytecode for a script, so this one only hands over.
"""

import gc
import os
import sys

IS_KNOWLEDGE_GRAPH_HOOK = True  # Read by the package as it loads.

gc.disable()  # The process ends long before a collection would be of use.
# -S saves the time of site.py, which is also what would have put this package on the path.
sys.path.append(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
try:
    from knowledge_graph import quick_import

    quick_import.install()
    __import__("knowledge_graph.hooks.dispatch", fromlist=["main"]).main(sys.argv[1:])
except Exception as error:
    __import__("knowledge_graph.hooks.load_failure", fromlist=["report"]).report(error)
