"""The makings of a run in which everything goes wrong at once."""

import random
import time
from contextlib import ExitStack, suppress
from itertools import count

import requests
from flask import request

from bot.forges.connection import TIMEOUT_SECONDS
from tests.support.process import free_port, running

# Timeouts are few, as each takes its real time.
FIRST_TIMEOUT, POSTS_PER_TIMEOUT = 35, 250


class MoodyForge:
    """Fails a share of the requests: 429s, 5xx before and after storing, and replies that come too late."""

    def __init__(self, forge, seed):
        self.calm, self.struck = True, set()
        self._forge, self._random, self._posts = forge, random.Random(seed), count(1)
        forge.app.before_request(self._before)
        forge.app.after_request(self._after)

    def _strikes(self, fault, chance):
        strikes = not self.calm and self._random.random() < chance
        if strikes:
            self.struck.add(fault)
        return strikes

    def _before(self):
        if self._strikes("429", 0.04):
            reply = self._forge.error(429, "slow down")
            reply.headers["Retry-After"] = "1"
            return reply
        if self._strikes("5xx before storing", 0.08):
            return self._forge.error(503, "try later")
        if request.method == "POST" and next(self._posts) % POSTS_PER_TIMEOUT == FIRST_TIMEOUT:
            self.struck.add("timeout, then storing")
            request.get_data()
            time.sleep(TIMEOUT_SECONDS + 5)
        return None

    def _after(self, reply):
        is_stored = request.method != "GET" and reply.status_code < 300
        return (
            self._forge.error(502, "bad gateway") if is_stored and self._strikes("5xx after storing", 0.12) else reply
        )


class Fleet:
    """One `serve` and some workers, each of which can be killed and is then started anew."""

    def __init__(self, environment, workers):
        self._environment, port = environment, free_port()
        self.webhook_url = f"http://127.0.0.1:{port}/webhooks/forge"
        self._commands = [("serve", "--port", str(port)), *[("worker",)] * workers]
        self._stacks = [ExitStack() for _ in self._commands]
        self.kills = 0

    def __enter__(self):
        for index in range(len(self._commands)):
            self._start(index)
        return self

    def __exit__(self, *_):
        for stack in self._stacks:
            stack.close()

    def kill_next(self):
        index = self.kills % len(self._commands)
        self._stacks[index].close()
        self._start(index)
        self.kills += 1

    def _start(self, index):
        self._stacks[index].enter_context(running(self._environment, *self._commands[index]))


def deliver_until_acknowledged(delivery, url, seconds=120):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(requests.RequestException):
            if delivery.send(url).ok:
                return
        time.sleep(0.2)
    raise AssertionError("the service did not come back")


def jumbled(deliveries, generator, reach=12):
    """A fifth of them twice, and each up to `reach` places out of order."""
    doubled = [copy for delivery in deliveries for copy in [delivery] * (2 if generator.random() < 0.2 else 1)]
    return [pair[1] for pair in sorted(enumerate(doubled), key=lambda pair: pair[0] + generator.uniform(0, reach))]
