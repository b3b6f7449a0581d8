"""A reply that trickles in is given up on, at the deadline or when the service stops."""

from threading import Event

import pytest
from flask import Response

from bot.base.clock import StoppingError
from bot.forges import deadline
from bot.forges.errors import UnavailableError
from tests.support.marks import on_forges, on_sqlite
from tests.support.samples import ITS_ORIGINAL, PATH

pytestmark = [on_sqlite, on_forges("github", "gitcode")]


@pytest.fixture
def trickling(forge):
    """The labels come a byte at a time, until the test ends."""
    ended = Event()

    def trickle():
        while not ended.wait(0.05):
            yield b" "

    forge.faults.answer_instead("/labels$", lambda: Response(trickle(), mimetype="application/json"))
    yield
    ended.set()


def test_the_request_fails_at_its_deadline_and_the_next_one_works(client, trickling, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(UnavailableError, match="Timeout"):
        patch.setattr(deadline, "TIMEOUT_SECONDS", 0.3)
        client.labels(PATH)

    assert client.issue(PATH, ITS_ORIGINAL).number == ITS_ORIGINAL


def test_stopping_the_service_ends_the_wait(client, trickling, clock, monkeypatch):
    monkeypatch.setattr(deadline, "STOP_CHECK_SECONDS", 0.2)
    clock.stopping.set()

    with pytest.raises(StoppingError):
        client.labels(PATH)
