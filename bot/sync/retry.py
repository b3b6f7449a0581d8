"""Retries a read after a rate limit or a transient error. Not for writes, which may have gone through."""

import logging
from collections.abc import Callable
from itertools import count
from typing import TypeVar

from bot.base.clock import Clock
from bot.forges.errors import RateLimitedError, UnavailableError

log = logging.getLogger(__name__)
Result = TypeVar("Result")
WAITS_AFTER_A_FAULT = (1, 3, 10)
MOST_RATE_LIMITS_IN_A_ROW = 12


def with_retries(clock: Clock, read: Callable[[], Result]) -> Result:
    waits, limits = iter(WAITS_AFTER_A_FAULT), count(1)
    while True:
        clock.check_running()
        try:
            return read()
        except RateLimitedError as error:
            if (in_a_row := next(limits)) > MOST_RATE_LIMITS_IN_A_ROW:
                raise
            # A limit that outlasts the wait that the forge named gets longer and longer ones.
            seconds = max(error.wait_seconds, min(error.wait_seconds * in_a_row, 600))
            log.info("The forge's rate limit is reached. Waiting %.0f s.", seconds)
        except UnavailableError as error:
            if not (seconds := next(waits, 0)):
                raise
            log.warning("%s. Trying again in %.0f s.", error, seconds)
        clock.sleep(seconds)
