"""Starts and stops the service: the web server, the worker and the schedule."""

import gc
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event

from bot.clock import Clock
from bot.service.context import Context
from bot.service.jobs import DurableQueue
from bot.web.app import create_app
from bot.web.server import Server
from bot.workspace import Workspace


@contextmanager
def running_service(
    workspace: Workspace, host: str, port: int, *, takes_jobs: bool = True
) -> Iterator[tuple[Context, Server]]:
    queue = DurableQueue()
    context = Context.create(workspace, queue, Clock())
    server = Server(create_app(context), host, port)
    with queue.running(context, takes_jobs=takes_jobs), server.running():
        # A full collection would walk every imported library's objects, and stall webhooks for a quarter of a second.
        gc.freeze()
        yield context, server


@contextmanager
def running_worker(workspace: Workspace) -> Iterator[None]:
    queue = DurableQueue()
    with queue.running(Context.create(workspace, queue, Clock())):
        yield


def wait_for_stop_signal() -> None:
    stop = Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    # With a timeout, as a signal that lands on another thread does not wake an endless wait.
    while not stop.wait(0.5):
        pass
