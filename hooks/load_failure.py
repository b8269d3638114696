"""When the dispatcher does not load, nothing can record the fault, so each new session is told."""

import sys


def report(error: Exception) -> None:
    if b'"SessionStart"' in sys.stdin.buffer.read():
        problem = f"does not load on Python {sys.version.split()[0]}. Run its install.py again."
        sys.stdout.write(f'{{"systemMessage": "knowledge-graph {problem}"}}')
    sys.stderr.write(f"{error!r}\n")
