"""Wires, starts and stops the service: the web server, the worker and the schedule."""

import logging
import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Timer

from bot.base.clock import Clock
from bot.base.queue import Queue
from bot.base.repo_names import forge_of
from bot.chat.listening import connected
from bot.cli.workspace import Workspace
from bot.sync.discovery import connect
from bot.sync.renames import follow_rename
from bot.triage.triager import Triager
from bot.web.app import create_app
from bot.web.chat import chat_listeners
from bot.web.server import Server
from bot.worker.context import Context
from bot.worker.dbos_queue import DurableQueue

log = logging.getLogger(__name__)
SECONDS_TO_EXIT = 25


def create_context(workspace: Workspace, queue: Queue, clock: Clock) -> Context:
    config, database = workspace.config, workspace.database
    triager = Triager(database, config, [*config.synced_repos, *config.wildcards])
    forges = {name: workspace.forge(name, clock) for name in config.forges}
    for name in config.synced_repos:
        follow_rename(database, forges[forge_of(name)], name, config.synced_repos)
        repo = workspace.repo(name)
        if name in config.served:
            connect(database, config, repo, clock.now())
    return Context(config, database, forges, queue, clock, triager, workspace.environment)


@contextmanager
def running_service(
    workspace: Workspace, host: str, port: int, *, takes_jobs: bool = True
) -> Iterator[tuple[Context, Server]]:
    queue = DurableQueue()
    context = create_context(workspace, queue, Clock())
    listeners = chat_listeners(context)
    server = Server(create_app(context, listeners), host, port)
    with queue.running(context, takes_jobs=takes_jobs), server.running(), connected(listeners.values()):
        yield context, server


@contextmanager
def running_worker(workspace: Workspace) -> Iterator[None]:
    queue = DurableQueue()
    with queue.running(create_context(workspace, queue, Clock())):
        yield


class StopSignal:
    """Catches SIGINT and SIGTERM from when it is made, so that one during the start also ends the service in order."""

    def __init__(self) -> None:
        self._received = Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: self._received.set())

    def wait(self, until: Callable[[], bool] = lambda: False) -> bool:
        """Returns True on a signal, and the process then has SECONDS_TO_EXIT to live. Or False once `until` holds."""
        # With a timeout, as a signal that lands on another thread does not wake an endless wait.
        while not self._received.wait(0.5):
            if until():
                return False
        deadline = Timer(SECONDS_TO_EXIT, _exit_now)
        deadline.daemon = True
        deadline.start()
        return True


def _exit_now() -> None:
    """Python's own exit waits for the jobs' threads, and those wait without end for a database that is down."""
    log.warning("Stopping with jobs unfinished. The next start takes them up.")
    os._exit(0)
