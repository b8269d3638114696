"""What a hook costs for a huge error or write, beside one of 100 KB and parsing the payload.

python -m benchmarks.huge_input
"""

import json
import subprocess
from functools import partial
from pathlib import Path

from benchmarks.harness import HOOK, KG, interleaved, print_table, throwaway_home
from knowledge_graph.runtime import faults, git
from knowledge_graph.runtime.project import Project

_SMALL = 100_000


def _payload(root: Path, kind: str, size: int) -> bytes:
    lines = (f"error: total_{n} = compute(token, {n})\n" for n in range(size // 30))
    text = "".join(lines)[:size]
    call: dict[str, object] = {"session_id": "s", "cwd": str(root)}
    if kind == "error":
        call |= {"hook_event_name": "PostToolUseFailure", "tool_name": "Bash", "error": text}
        return json.dumps(call | {"tool_input": {"command": "make test"}}).encode()
    call |= {"hook_event_name": "PostToolUse", "tool_name": "Write"}
    given = {"file_path": str(root / "big.py"), "content": text}
    return json.dumps(call | {"tool_input": given, "tool_response": {"type": "create"}}).encode()


def main() -> None:
    rows = []
    with throwaway_home() as scratch:
        root = scratch / "project"
        git.run(str(scratch), "init", "-q", str(root))
        run = partial(subprocess.run, cwd=root, check=True, capture_output=True)
        run([*KG, "remember", "Never call eval", "--pattern", "eval("])
        run([*KG, "refresh"])
        for kind, size in (("error", 5_000_000), ("write", 20_000_000)):
            small, huge = _payload(root, kind, _SMALL), _payload(root, kind, size)
            # An event that no handler takes is read and parsed, and no more.
            ignored = huge.replace(b"PostToolUse", b"Other", 1)
            payloads = {"small": small, "parsing": ignored, "huge": huge}
            times = interleaved({n: partial(run, HOOK, input=p) for n, p in payloads.items()}, 5)
            cpu = [f"{times[name].cpu * 1000:.0f}" for name in payloads]
            rows.append([f"{size // 1_000_000} MB {kind}", *cpu])
        if fault := faults.last(Project(str(root))):
            raise SystemExit(f"A hook failed, so its time means nothing: {fault}")
    print_table(["CPU, ms", "At 100 KB", "Start and parsing alone", "Whole hook"], rows)


if __name__ == "__main__":
    main()
