"""Both ways of running a program behave alike."""

import os
import subprocess
import sys

import pytest

from knowledge_graph.runtime import spawn


@pytest.fixture(params=["as a hook does", "with subprocess"])
def run(request, monkeypatch):
    def running(command, timeout=60):
        with monkeypatch.context() as patch:
            if request.param == "as a hook does":
                patch.delitem(sys.modules, subprocess.__name__)
            return spawn.run(command, os.environ | {"WORD": "é"}, b"", timeout)

    return running


def test_status_and_more_output_than_a_pipe_holds_come_back(run):
    script = (
        "import os, sys; sys.stderr.write('e' * 200_000); print(ascii(os.environ['WORD']), end='');"
        " sys.stdout.write(sys.stdin.read() + 'o' * 200_000); sys.exit(3)"
    )
    assert run([sys.executable, "-c", script]) == (3, rb"'\xe9'" + b"o" * 200_000, b"e" * 200_000)


def test_a_program_that_hangs_is_ended_and_one_that_is_missing_is_reported(run):
    with pytest.raises(TimeoutError):
        run([sys.executable, "-c", "import time; time.sleep(600)"], timeout=0.05)
    with pytest.raises(FileNotFoundError):
        run(["no-such-program"])
