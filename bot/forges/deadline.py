"""Gives each request a deadline. A socket's timeout is not one: it starts again with every byte that arrives."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from queue import Empty, SimpleQueue
from threading import Thread
from time import monotonic
from typing import Generic, TypeVar

import requests

from bot.base.clock import Clock
from bot.forges.connection import TIMEOUT_SECONDS

Session = TypeVar("Session")
Result = TypeVar("Result")
# A page of history is large, and no comment waits for it.
HISTORY_TIMEOUT_SECONDS = 120
# When the service is stopping, a reply is still awaited this long, so that a comment is seldom left in doubt.
STOP_CHECK_SECONDS = 2


class SessionPool(Generic[Session]):
    """Runs each request on a thread of its own, with a session that no other request is using."""

    def __init__(self, new_session: Callable[[], Session], clock: Clock) -> None:
        self._new_session, self._clock = new_session, clock
        self._idle: SimpleQueue[Session] = SimpleQueue()

    def run(self, send: Callable[[Session], Result], *, for_history: bool = False) -> Result:
        """Returns what `send` returns, or raises `requests.Timeout` at the deadline and leaves the thread to end."""
        deadline = monotonic() + (HISTORY_TIMEOUT_SECONDS if for_history else TIMEOUT_SECONDS)
        reply: Future[Result] = Future()
        # A daemon, unlike an executor's thread, does not keep the process from exiting.
        Thread(target=self._send, args=(send, reply), name="forge request", daemon=True).start()
        while not wait([reply], min(STOP_CHECK_SECONDS, deadline - monotonic())).done:
            self._clock.check_running()
            if monotonic() >= deadline:
                raise requests.Timeout
        return reply.result()

    def _send(self, send: Callable[[Session], Result], reply: Future[Result]) -> None:
        try:
            session = self._take()
            result = send(session)
        except Exception as error:
            reply.set_exception(error)
        else:
            self._idle.put(session)
            reply.set_result(result)

    def _take(self) -> Session:
        try:
            return self._idle.get_nowait()
        except Empty:
            return self._new_session()
