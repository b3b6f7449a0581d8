"""Loads the service with webhooks while it retrains, and times it beside a bare Flask route on the same server.

python -m benchmarks.load TRACKER.jsonl.gz [--workers N]

Requests go out on a fixed timetable, and each is timed from when it was due, so a stall counts in full.
"""

import argparse
import gc
import http.client
import multiprocessing
import subprocess
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import cycle, islice

import numpy as np
import requests
from flask import Flask, request
from sqlalchemy import func, select

from benchmarks.staging import Staging, staging
from bot.base.clock import Clock
from bot.cli.demo.standin import Delivery
from bot.issues.files import read_issues
from bot.store import suggestions, tables, trainings
from bot.web.server import Server
from tests.support.bot import REPO
from tests.support.process import free_port, running, serving, wait_for

RATE, SECONDS = 200, 30
PACED_ISSUES = 60
CONNECTIONS = 32
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
SPAWN = multiprocessing.get_context("spawn")


def send_on_time(port: int, deliveries: list[Delivery], rate: float) -> list[tuple[float, int]]:
    """The seconds and the status of each."""
    # A pause of the sender's own would count against the server.
    gc.disable()
    local, start = threading.local(), time.perf_counter() + 0.2

    def send(due: float, delivery: Delivery) -> tuple[float, int]:
        if not hasattr(local, "connection"):
            local.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
        local.connection.request("POST", "/webhooks/forge", delivery.body, delivery.headers)
        reply = local.connection.getresponse()
        reply.read()
        return time.perf_counter() - due, reply.status

    with ThreadPoolExecutor(CONNECTIONS) as pool:
        sent = []
        for index, delivery in enumerate(deliveries):
            time.sleep(max(start + index / rate - time.perf_counter(), 0))
            sent.append(pool.submit(send, start + index / rate, delivery))
    return [future.result() for future in sent]


def acknowledgements(name: str, port: int, deliveries: list[Delivery], rate: float) -> None:
    # In a process of its own, so that the fake forge does not slow the sender.
    with ProcessPoolExecutor(1, SPAWN) as sender:
        seconds, statuses = zip(*sender.submit(send_on_time, port, deliveries, rate).result(), strict=True)
    print(f"{name}, {rate} a second: {statuses.count(202):,} of {len(statuses):,} acknowledged; {spread(seconds)}")


def spread(seconds: list[float]) -> str:
    median, p99, longest = np.quantile(seconds, [0.5, 0.99, 1]) * 1000
    return f"median {median:.1f} ms, p99 {p99:.1f} ms, longest {longest:.1f} ms"


def serve_bare_route(port: int) -> None:
    app = Flask(__name__)
    app.post("/webhooks/forge")(lambda: ({"bytes": len(request.get_data())}, 202))
    with Server(app, "127.0.0.1", port).running():
        threading.Event().wait()


@contextmanager
def retraining(stage: Staging) -> Iterator[None]:
    """Has the service train again and again, as it does for the schedule or the dashboard's button."""
    database, repo, stop = stage.workspace.database, stage.workspace.repo(REPO), threading.Event()

    def state() -> str:
        with database.reading() as db:
            return trainings.latest(db, repo).state

    def keep_asking() -> None:
        while not stop.wait(1):
            if state() == "finished":
                # The next sweep queues it.
                with database.writing() as db:
                    trainings.begin(db, repo, "queued", "", Clock().now())

    threading.Thread(target=keep_asking, daemon=True).start()
    wait_for(lambda: state() == "running", 300)
    yield
    print(f"  (training at the end of that: {state()})")
    stop.set()


def time_to_comment(stage: Staging, url: str, deliveries: list[Delivery], numbers: list[int]) -> None:
    sent, posted = {}, {}
    stage.forge.on_change = lambda _: posted.setdefault(
        next(reversed(stage.forge.tracker.comments.values())).issue, time.perf_counter()
    )
    for number, delivery in zip(numbers, deliveries, strict=True):
        sent[number] = time.perf_counter()
        delivery.send(url).raise_for_status()
        time.sleep(max(sent[number] + 1 - time.perf_counter(), 0))
    time.sleep(5)
    print(f"Webhook to comment, 1 a second: {len(posted)} comments; {spread([posted[n] - sent[n] for n in posted])}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tracker")
    parser.add_argument(
        "--workers", type=int, default=0, help="separate worker processes; by default `serve` does it all"
    )
    arguments = parser.parse_args()
    records = read_issues(arguments.tracker)
    history, paced = records[:-PACED_ISSUES], records[-PACED_ISSUES:]
    with staging("github", history, {"max_comments_per_hour": 100_000}) as stage, ExitStack() as stack:
        stage.run("sync")
        stage.run("train")
        environment, database, port = stage.workspace.environment, stage.workspace.database, free_port()
        stack.enter_context(serving(environment, *["--no-worker"] * bool(arguments.workers), port=port, **QUIET))
        for _ in range(arguments.workers):
            stack.enter_context(running(environment, "worker", **QUIET))

        def handled() -> int:
            with database.reading() as db:
                return db.scalar(select(func.count(tables.events.c.handled_at)))

        def backlog_is_done() -> bool:
            with database.reading() as db:
                repo = stage.workspace.repo(REPO)
                return not suggestions.never_asked(db, repo) and not suggestions.next_waiting(db, repo)

        wait_for(backlog_is_done, 600)
        bare_port = free_port()
        bare = SPAWN.Process(target=serve_bare_route, args=(bare_port,), daemon=True)
        bare.start()
        wait_for(lambda: requests.post(f"http://127.0.0.1:{bare_port}/webhooks/forge", timeout=10).ok)
        with retraining(stage):
            openings = [stage.opening(record) for record in paced]
            time_to_comment(
                stage, f"http://127.0.0.1:{port}/webhooks/forge", openings, [record.number for record in paced]
            )
        stage.forge.on_change = lambda _: None
        copies = islice(cycle(history[-2000:]), RATE * SECONDS)
        burst = [stage.opening(record, records[-1].number + index) for index, record in enumerate(copies, 1)]
        with retraining(stage):
            acknowledgements("Bare Flask route", bare_port, burst[:20], 1)
        with retraining(stage):
            acknowledgements("Bare Flask route", bare_port, burst, RATE)
        bare.kill()
        with retraining(stage):
            before = len(stage.forge.tracker.comments)
            acknowledgements("dejabug", port, burst, RATE)
            print(f"  ({len(stage.forge.tracker.comments) - before} comments were posted meanwhile)")
        started, expected = time.perf_counter(), len(burst) + len(paced)
        wait_for(lambda: handled() == expected, 900)
        print(
            f"All {expected:,} events were applied to the store, the last {time.perf_counter() - started:.0f} s later."
        )


if __name__ == "__main__":
    main()
