"""What the apps that answer questions share. Each maker's library is an extra, imported only if it is configured."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from typing import NamedTuple, Protocol

from flask import Response

from bot.base.errors import missing_extra
from bot.chat.message import Message
from bot.config.chat import ChatAppConfig


class Question(NamedTuple):
    # The same for an event and its retries.
    id: str
    channel: str
    text: str


# Gives None for a question that was taken up already.
Answerer = Callable[[Question], Message | None]


class Listener(Protocol):
    def handle_request(self) -> Response:
        """Checks the signature of Flask's current request, and acknowledges it. The reply follows later."""

    def connect(self) -> None:
        """Opens the socket, in the mode that needs no public address. It keeps trying in the background."""

    def close(self) -> None: ...


def listener_for(config: ChatAppConfig, answer: Answerer) -> Listener:
    try:
        module = import_module(f"bot.chat.{config.kind}")
    except ModuleNotFoundError:
        raise missing_extra(f"Answering in {config.kind}", config.kind) from None
    listener: Listener = module.App(config, answer)
    return listener


@contextmanager
def connected(listeners: Iterable[Listener]) -> Iterator[None]:
    with ExitStack() as stack:
        for listener in listeners:
            listener.connect()
            stack.callback(listener.close)
        yield
