"""A stand-in for a chat channel, which takes alerts as JSON."""

from collections.abc import Iterator
from contextlib import contextmanager

from flask import Flask, request

from bot.web.server import Server


@contextmanager
def stand_in_channel(received: list[str]) -> Iterator[str]:
    """Gives its address, and adds the text of each message to the list."""
    app = Flask(__name__)

    @app.post("/")
    def take() -> str:
        received.append(request.get_json()["text"])
        return "ok"

    server = Server(app, "127.0.0.1", 0)
    with server.running():
        yield server.url
