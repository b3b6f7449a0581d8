"""The real `dejabug` processes, with the real queue."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import requests

PATIENCE_SECONDS = 120


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, seconds=PATIENCE_SECONDS, pause=0.05):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(requests.ConnectionError):
            if result := condition():
                return result
        time.sleep(pause)
    raise AssertionError("gave up waiting")


@contextmanager
def running(environment, *arguments, **popen_options):
    command = [sys.executable, "-m", "bot", *arguments]
    process = subprocess.Popen(command, env=os.environ | environment.variables(), **popen_options)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


@contextmanager
def serving(environment, *arguments, port=None, **popen_options):
    port = port or free_port()
    with running(environment, "serve", "--port", str(port), *arguments, **popen_options) as process:
        process.url = f"http://127.0.0.1:{port}"
        wait_for(lambda: process.poll() is not None or requests.get(f"{process.url}/healthz", timeout=10).ok)
        assert process.poll() is None
        yield process
