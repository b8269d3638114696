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
    dispatch = __import__("knowledge_graph.hooks.dispatch", fromlist=["main"])
except Exception as error:
    # Nothing of ours could record the fault, so each new session is told.
    if b'"SessionStart"' in sys.stdin.buffer.read():
        problem = f"does not load on Python {sys.version.split()[0]}. Run its install.py again."
        sys.stdout.write(f'{{"systemMessage": "knowledge-graph {problem}"}}')
    sys.stderr.write(f"{error!r}\n")
else:
    dispatch.main(sys.argv[1:])
