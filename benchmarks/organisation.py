"""Measures the first start of an organisation on the fake GitHub: time, requests and memory. Linux only.

python -m benchmarks.organisation TRACKER.jsonl [--small 100] [--large 15000] [--source CHECKOUT]

The large repository gets the tracker's first issues, and each small one 30 of those that follow, starting again at the
end. `--source` runs the service of another checkout against the same fake.
"""

import argparse
import json
import os
import re
import signal
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing, suppress
from io import BytesIO
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import requests
from flask import Flask

from bot.base.clock import Clock
from bot.base.environment import Environment
from bot.cli.demo.tracker import Tracker
from bot.issues.files import read_issues
from bot.issues.records import IssueRecord
from bot.web.server import Server
from tests.support.bot import SECRET_VARIABLE, TOKEN_VARIABLE, write_config
from tests.support.caches import compile_url_builders_on_first_use
from tests.support.github import FakeGitHub, Quota
from tests.support.process import free_port, wait_for

ISSUES_IN_A_SMALL_ONE = 30
# A new issue is filed in each of these, this many seconds after the start.
ARRIVALS = {"small-50": 20, "small-99": 40, "large": 60}
NEW_NUMBER, LONGEST_SECONDS = 50_000, 2400


class Organisation:
    """One fake for each repository behind one address, with one quota."""

    def __init__(self, histories: dict[str, list[IssueRecord]]) -> None:
        self.quota, self.fakes, self.syncs = Quota(), {}, Counter()
        app = Flask(__name__)
        app.wsgi_app = self._route
        self.server = Server(app, "127.0.0.1", 0)
        for index, (name, history) in enumerate(histories.items(), 1):
            tracker = Tracker(f"example/{name}", Clock())
            tracker.id = index
            tracker.load(history)
            fake = self.fakes[name] = FakeGitHub(tracker, token="made-up-token", secret="made-up-secret")
            fake.url, fake.quota = self.server.url, self.quota
        self.first = next(iter(self.fakes.values()))
        listed = [fake.repo_json() for fake in self.fakes.values()]
        self.first.route("GET", "/orgs/example/repos", lambda: self.first.numbered_page(listed))

    def _route(self, environ, start_response):
        body, path = environ["wsgi.input"].read(), environ["PATH_INFO"]
        environ["wsgi.input"], fake = BytesIO(body), self.first
        if path == "/graphql":
            fake = self.fakes[json.loads(body)["variables"]["name"]]
        elif named := re.match(r"/repos/example/([^/]+)(/)?", path):
            fake = self.fakes[named[1]]
            self.syncs[named[1]] += not named[2]
        elif numbered := re.match(r"/repositories/(\d+)", path):
            fake = list(self.fakes.values())[int(numbered[1]) - 1]
        return fake.app(environ, start_response)


def resident_megabytes(pid: int) -> float:
    """Of the process and its children."""
    with suppress(OSError):
        children = [int(it) for file in Path(f"/proc/{pid}/task").glob("*/children") for it in file.read_text().split()]
        own = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20
        return own + sum(map(resident_megabytes, children))
    return 0


def names(home: Path, query: str) -> set[str]:
    with closing(sqlite3.connect(f"file:{home}/dejabug.sqlite?mode=ro", uri=True, timeout=60)) as db:
        return {name.rpartition("/")[2] for (name,) in db.execute(f"SELECT name FROM repos r WHERE {query}")}


def watch(organisation: Organisation, pid: int, home: Path, url: str, arrival: IssueRecord) -> None:
    started, everything = time.monotonic(), set(organisation.fakes)
    waiting, reached, filed, peak, loads = dict(ARRIVALS), {}, {}, 0.0, []
    while len(reached) < 3 + len(ARRIVALS) and (now := time.monotonic() - started) < LONGEST_SECONDS:
        peak = max(peak, resident_megabytes(pid))
        loads.append(os.getloadavg()[0])
        for name in [name for name, due in waiting.items() if due <= now]:
            fake = organisation.fakes.get(name, organisation.first)
            issue = fake.tracker.add_issue(IssueRecord(number=NEW_NUMBER, title=arrival.title, body=arrival.body))
            fake.issue_webhook("opened", issue, "user-1").send(f"{url}/webhooks/forge").raise_for_status()
            filed[name] = now
            del waiting[name]
        trained = names(home, "id IN (SELECT repo_id FROM models)")
        is_answered = f"number = {NEW_NUMBER} AND answered_at NOTNULL"
        answered = names(home, f"id IN (SELECT repo_id FROM suggestions WHERE {is_answered})")
        whole = f"id IN (SELECT repo_id FROM models WHERE issue_count >= {len(organisation.first.tracker.issues) - 9})"
        for event, is_so in {
            "Every repository is synced": names(home, "synced_at NOTNULL") == everything,
            "Every repository has a model": trained == everything,
            "The large one has a model of its whole history": "large" in names(home, whole),
        }.items():
            if is_so:
                reached.setdefault(event, now)
        for name in answered & filed.keys():
            reached.setdefault(f"The new issue in {name} waited", now - filed[name])
        time.sleep(1)
    for event, seconds in sorted(reached.items()):
        print(f"{event}: {seconds:.0f} s")
    print(f"Stopped after {now:.0f} s, with {len(trained)} of {len(everything)} trained.")
    print(f"Requests: {dict(organisation.quota.total)}; syncs of one repository: {max(organisation.syncs.values())}")
    print(f"Peak memory: {peak:.0f} MB. Mean load: {sum(loads) / len(loads):.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tracker")
    parser.add_argument("--small", type=int, default=100)
    parser.add_argument("--large", type=int, default=15_000)
    parser.add_argument("--source", default=".")
    options = parser.parse_args()
    records = read_issues(options.tracker)
    others = islice(cycle(records), options.large, None)
    histories = {"large": records[: options.large]}
    histories |= {f"small-{index}": list(islice(others, ISSUES_IN_A_SMALL_ONE)) for index in range(options.small)}
    compile_url_builders_on_first_use()
    organisation, port = Organisation(histories), free_port()
    with TemporaryDirectory() as folder, organisation.server.running():
        environment = Environment(Path(folder), Path(folder, "config.yaml"))
        settings = {"forge_settings": {"requests_per_minute": None}, "repos": {"forge:example/*": {"mode": "approve"}}}
        write_config(environment, organisation.first, **settings)
        secrets = {TOKEN_VARIABLE: organisation.first.token, SECRET_VARIABLE: organisation.first.secret}
        variables = os.environ | environment.variables() | secrets | {"no_proxy": "127.0.0.1"}
        variables["PYTHONPATH"] = str(Path(options.source).resolve())
        command, url = [sys.executable, "-P", "-m", "bot", "serve", f"--port={port}"], f"http://127.0.0.1:{port}"
        with subprocess.Popen(command, env=variables, stdout=subprocess.DEVNULL) as service:
            try:
                wait_for(lambda: requests.get(f"{url}/healthz", timeout=60).ok)
                watch(organisation, service.pid, environment.home, url, records[0])
            finally:
                service.send_signal(signal.SIGTERM)


if __name__ == "__main__":
    main()
