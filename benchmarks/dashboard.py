"""The time and the number of queries of each dashboard page, with a real tracker loaded.

    python -m benchmarks.dashboard ISSUES.jsonl.gz

The newest issues arrive by webhook, so that every page is full.
Pages are fetched over HTTP from the real service, one at a time. "First" includes imports and compiling templates.
"CPU" is the median processor time of the service and the client together, which other load hardly raises.
"""

import html
import re
import time
from statistics import median
from threading import current_thread
from urllib.parse import urlencode

import click
import requests
from sqlalchemy import event

from benchmarks.staging import staging
from bot.base.clock import Clock
from bot.cli.service import running_service
from bot.feedback import replying
from bot.issues.files import read_issues
from bot.issues.records import IssueRecord
from bot.store import actions, events, suggestions
from bot.store.saved_replies import SavedReply
from bot.web.access.tokens import add_token
from bot.worker.context import Context
from classifier.traces import read
from tests.support.bot import REPO
from tests.support.process import wait_for

LISTS = ("/", "/?page=9", "/?kind=duplicates", "/?q=borrow+error", "/labels", "/labels?precision=0.9", "/crashes")
LISTS += ("/crashes?page=2", "/activity", "/models", "/try", "/most-asked", "/replies")
QUEUES = tuple(f"/?view={queue}" for queue in ("answered", "waiting", "mine", "all"))
# The most that the median may take, in milliseconds.
INBOX_BUDGET, SEARCH_BUDGET = 300, 200
LONGEST_PASTE = 4000
SAVED_REPLY = SavedReply("example", "Thanks for the report. Could you give us a small example that reproduces it?")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False))
@click.option("--arrivals", default=200, show_default=True, help="How many of the newest issues arrive by webhook.")
@click.option("--repeats", default=20, show_default=True)
def main(file: str, arrivals: int, repeats: int) -> None:
    records = read_issues(file)
    history, newest = records[:-arrivals], records[-arrivals:]
    trace = next((it.body for it in reversed(records) if read(it.body).crash), newest[-1].body)
    with staging("github", history, {"max_comments_per_hour": arrivals}) as stage:
        stage.run("sync")
        stage.run("train")
        with running_service(stage.workspace, "127.0.0.1", 0) as (context, server):
            for record in newest:
                stage.opening(record).send(f"{server.url}/webhooks/forge").raise_for_status()
            wait_for(lambda: is_idle(context), seconds=3600)
            with context.database.reading() as db:
                answered = len(suggestions.numbers(db, context.repo(REPO)))
            click.echo(f"{len(records):,} issues, {answered:,} of them in the inbox")
            replying.save(context.maintainer(context.repo(REPO), "benchmark"), SAVED_REPLY)
            measure(context, server.url, max(newest, key=lambda record: len(record.body)), trace, repeats)


def is_idle(context: Context) -> bool:
    repo = context.repo(REPO)
    with context.database.reading() as db:
        work = events.unhandled(db, repo) or suggestions.next_waiting(db, repo) or actions.next_pending(db, repo)
    return repo.caught_up_revision > 0 and not work


def measure(context: Context, url: str, pasted: IssueRecord, trace: str, repeats: int) -> None:
    browser, queries = requests.Session(), []
    token = add_token(context.database, "benchmark", Clock().now())
    browser.post(f"{url}/sign-in", {"token": token}, allow_redirects=False)

    @event.listens_for(context.database.engine, "before_cursor_execute")
    def count(*_: object) -> None:
        queries.append(current_thread().name)

    def report(path: str, form: dict[str, str] | None = None, budget: int | None = None) -> str:
        times, work = [], []
        for _ in range(repeats + 1):
            queries.clear()
            started, used = time.perf_counter(), time.process_time()
            reply = browser.request("POST" if form else "GET", url + path, data=form, allow_redirects=False)
            times.append((time.perf_counter() - started) * 1000)
            work.append((time.process_time() - used) * 1000)
            assert reply.status_code == 200, (path, reply.status_code)
        name = re.sub(r"repo=[^&]*&?", "", path)[:36] + " (an answer)" * bool(form)
        verdict = f"  {'within' if median(times[1:]) <= budget else 'OVER'} {budget}" if budget else ""
        asked = sum(thread.startswith("waitress") for thread in queries)
        click.echo(
            f"{name:38}{times[0]:9.0f}{median(times[1:]):9.0f}{max(times[1:]):9.0f}{median(work):9.0f}{asked:9}{verdict}"
        )
        return reply.text

    def first(pattern: str, page: str) -> str:
        return html.unescape(re.findall(pattern, page)[0])

    click.echo(f"{'Milliseconds':38}{'First':>9}{'Median':>9}{'Slowest':>9}{'CPU':>9}{'Queries':>9}")
    pages = {path: report(path, budget=INBOX_BUDGET if path[1:2] in "?" else None) for path in (*QUEUES, *LISTS)}
    report(first(r'href="(/reply\?[^"]+)"', pages["/"]), budget=INBOX_BUDGET)
    for search in ({"q": "borrow error"}, {"state": "open", "q": "borrow error"}, {"q": trace[:LONGEST_PASTE]}):
        report(f"/api/search?{urlencode(search)}", budget=SEARCH_BUDGET)
    report(first(r'href="(/label\?[^"]+)"', pages["/labels"]))
    report(first(r'href="(/crashes/[^"]+)"', pages["/crashes"]))
    report("/try", {"title": pasted.title, "body": pasted.body, "csrf": first(r'"csrf" value="(\w+)"', pages["/try"])})
    # The first imports matplotlib. Each is drawn once, and then comes from a cache.
    for count_of_issues in (1, 2):
        report(f"/charts/sparkline.svg?{urlencode({'counts': '-'.join([str(count_of_issues)] * 12)})}")
    report(f"/charts/months.svg?{urlencode({'counts': '-'.join(map(str, range(24))), 'last': '2026-01'})}")


if __name__ == "__main__":
    main()
