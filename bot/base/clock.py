"""The clock and the stop signal. They are passed in, so that tests need not wait."""

from datetime import UTC, datetime
from functools import cached_property
from threading import Event


class StoppingError(BaseException):
    """Ends a job between two steps when the service is told to stop. Like Ctrl+C, it is no fault of the job."""


class Clock:
    @cached_property
    def stopping(self) -> Event:
        return Event()

    def now(self) -> datetime:
        return datetime.now(UTC)

    def sleep(self, seconds: float) -> None:
        if self.stopping.wait(seconds):
            raise StoppingError

    def check_running(self) -> None:
        if self.stopping.is_set():
            raise StoppingError
