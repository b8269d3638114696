"""Running a host's client in a fresh network namespace that has only loopback.

A driver calls `run_isolated`, which starts that driver again in there. It then serves its scripted
model and calls `run_client`. A job has the client's `argv`, `cwd`, `env` and `timeout`.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from pathlib import Path

PORT = 18080  # Always free: every run has a network namespace of its own.
DEFAULT_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

_GRACE_SECONDS = 30  # For a driver to end after its client's time is up.
_ROOT = Path(__file__).resolve().parents[2]


class HostUnavailable(RuntimeError):
    """The client or the namespace cannot be had here."""


class ModelHandler(BaseHTTPRequestHandler):
    """What every scripted model does with a request."""

    def received(self):
        return json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")

    def answer(self, body, content_type="application/json"):
        data = body.encode()
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def answer_events(self, events):
        lines = (f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in events)
        self.answer("".join(lines), "text/event-stream")

    def log_message(self, *_):
        """Stay quiet."""


def find(program):
    search = os.pathsep.join([os.environ.get("PATH", os.defpath), "/usr/sbin", "/sbin"])
    if not (found := shutil.which(program, path=search)):
        raise HostUnavailable(f"needs {program}")
    return found


def isolated(argv):
    """Wrap a command so that it runs with only loopback and an empty environment."""
    flags = ["--net"] if os.geteuid() == 0 else ["--map-root-user", "--net"]
    emptied = ["env", "-i", f"PATH={DEFAULT_PATH}"]
    with_loopback = ["sh", "-c", '"$0" link set lo up && exec "$@"', find("ip")]
    return [find("unshare"), *flags, *emptied, *with_loopback, *argv]


def run_isolated(driver, job):
    """Hand the job to the module `driver` on stdin, and return the JSON that it prints."""
    options = {"capture_output": True, "text": True, "timeout": job["timeout"] + _GRACE_SECONDS}
    probe = subprocess.run(isolated(["true"]), **options)
    if probe.returncode:
        raise HostUnavailable(f"no network namespace: {probe.stderr.strip()}")
    handed = json.dumps({**job, "outer_namespace": _namespace()})
    command = isolated([sys.executable, "-s", "-m", driver])
    inner = subprocess.run(command, input=handed, cwd=_ROOT, **options)
    if inner.returncode:
        raise RuntimeError(f"the harness failed inside the namespace:\n{inner.stderr}")
    return json.loads(inner.stdout)


def receive_job():
    """The first step inside."""
    job = json.load(sys.stdin)
    if _namespace() == job["outer_namespace"]:
        raise SystemExit("refusing to start the client in the caller's network namespace")
    return job


def run_client(job, model):
    """Run the client to its end while the server `model` answers it."""
    threading.Thread(target=model.serve_forever, daemon=True).start()
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        client = subprocess.Popen(
            job["argv"],
            cwd=job["cwd"],
            env=job["env"],
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=err,
            start_new_session=True,
        )
        with suppress(subprocess.TimeoutExpired):
            client.wait(job["timeout"])
        timed_out = client.poll() is None
        if timed_out:
            os.killpg(client.pid, signal.SIGKILL)
            client.wait()
        out.seek(0)
        err.seek(0)
        return {
            "returncode": client.returncode,
            "timed_out": timed_out,
            "stdout": out.read().decode(errors="replace"),
            "stderr": err.read().decode(errors="replace"),
        }


def strings(value):
    """Every string inside a request, or part of one."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [text for part in value for text in strings(part)]
    return [value] if isinstance(value, str) else []


def _namespace():
    return os.readlink("/proc/self/ns/net")
