"""Runs a WSGI application on waitress, in the background."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Thread
from typing import Any

from flask import Flask
from waitress import wasyncore
from waitress.server import BaseWSGIServer, create_server

from bot.base.errors import UserError

# Webhooks that wait together share a commit, so more threads take a burst with fewer.
THREADS = 24


class Server:
    """Takes its port when made, so that a busy port is the first thing to fail. Port 0 is any free one."""

    def __init__(self, app: Flask, host: str, port: int) -> None:
        # A short queue of requests is normal in a burst.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        limit = app.config["MAX_CONTENT_LENGTH"]
        options: dict[str, Any] = {"max_request_body_size": limit + 1} if limit else {}
        self._sockets: dict[int, Any] = {}
        try:
            self._server: Any = create_server(
                app, self._sockets, host=host, port=port, threads=THREADS, ident="dejabug", **options
            )
        except (OSError, ValueError) as error:
            raise UserError(f"Cannot listen on {host}:{port}: {error}. Choose another --host or --port.") from None
        listeners: list[Any] = [item for item in self._sockets.values() if isinstance(item, BaseWSGIServer)]
        self._listener = listeners[0]
        self.port = int(self._listener.effective_port)
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{self.port}"

    @contextmanager
    def running(self) -> Iterator[None]:
        thread = Thread(target=self._server.run, name="http", daemon=True)
        thread.start()
        try:
            yield
        finally:
            # Requests under way finish first. Sockets are closed by the thread that polls them.
            self._server.task_dispatcher.shutdown()
            # That thread may be awake already, and close the trigger before it is pulled.
            with suppress(OSError):
                self._listener.trigger.pull_trigger(lambda: wasyncore.close_all(self._sockets))
            thread.join(timeout=5)
