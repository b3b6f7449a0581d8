"""The service over real HTTP, on the real queue, with the test deciding when jobs run and time passes."""

from contextlib import ExitStack
from datetime import timedelta

import yaml
from sqlalchemy import select

from bot.chat.listening import connected
from bot.cli.demo.samples import add_project
from bot.cli.demo.standin import BOT_LOGIN
from bot.cli.service import create_context
from bot.cli.workspace import Workspace
from bot.issues.records import MARKER
from bot.store import actions, suggestions, tables, threads
from bot.sync.history import Sync
from bot.web.app import create_app
from bot.web.chat import chat_listeners
from bot.web.server import Server
from bot.worker.schedules import schedules
from bot.worker.sync_repo import sync_project
from tests.support import samples
from tests.support.caches import skip_migrations
from tests.support.forges import People
from tests.support.stepped_queue import SteppedQueue
from tests.support.stores import install_sample_model

TOKEN_VARIABLE, SECRET_VARIABLE = "TEST_FORGE_TOKEN", "TEST_FORGE_SECRET"
REPO = f"forge:{samples.PATH}"
WITHDRAWN = "The earlier suggestion here no longer applies.\n\n<sub>Automated by dejabug.</sub>"
# On the small sample tracker, few labels are news.
EVERY_LABEL = {"labels": {"comment_alone": "always"}}


def write_config(environment, forge, repo_settings=None, **more):
    settings = {"kind": forge.kind, "api_url": forge.api_url, "requests_per_minute": 100_000}
    settings |= {"token_env": TOKEN_VARIABLE, "secret_env": SECRET_VARIABLE} | more.pop("forge_settings", {})
    config = {
        "forges": {"forge": settings} | more.pop("forges", {}),
        "repos": {REPO: repo_settings},
        "retrain": "off",
    } | more
    environment.config_path.write_text(yaml.safe_dump(config))


class Bot:
    def __init__(self, environment, forge, clock):
        self.environment, self.forge, self.clock = environment, forge, clock
        self.people = People(forge, clock)
        self.deliveries = []
        self._running = ExitStack()

    def start(self, repo_settings=None, *, trained=True, **config):
        """Starting again is a restart with new settings: queued jobs are lost, and the database stays."""
        self.stop()
        write_config(self.environment, self.forge, repo_settings, **config)
        skip_migrations(self.environment)
        workspace = Workspace(self.environment, needs_config=True)
        self._running.callback(workspace.database.close)
        self.queue = SteppedQueue(self.clock)
        self.context = create_context(workspace, self.queue, self.clock)
        self._running.enter_context(self.queue.serving(self.context))
        self.database = workspace.database
        listeners = chat_listeners(self.context)
        self._running.enter_context(connected(listeners.values()))
        server = Server(create_app(self.context, listeners), "127.0.0.1", 0)
        self._running.enter_context(server.running())
        self.url, self.webhook_url = server.url, f"{server.url}/webhooks/forge"
        self.forge.on_change = self.deliver
        if trained and not self.repo.synced_at:
            self.sync()
            self.install_sample_model(self.repo)
        return self

    def stop(self):
        # Ends the threads that wait on the clock, which would otherwise queue their jobs in the next test.
        self.clock.stopping.set()
        self.clock.stopping.clear()
        self._running.close()

    def install_sample_model(self, repo):
        install_sample_model(self.database, repo, self.context.config, self.clock.now())

    @property
    def repo(self):
        return self.context.repo(REPO)

    def sync(self, **options):
        return Sync(self.database, self.context.forge(self.repo), self.repo, self.clock).run(**options)

    def with_project(self):
        """Gives the forge the sample's pull requests, releases and FAQ, and reads them."""
        add_project(self.forge.tracker)
        sync_project(self.context, self.repo)
        return self

    def deliver(self, delivery):
        self.deliveries.append(delivery)
        reply = delivery.send(self.webhook_url)
        assert reply.ok, reply.text

    def work(self, *, wait=True):
        """Runs the queued jobs. With `wait`, the clock moves on to the delayed ones too."""
        self.queue.work(timedelta(hours=1 if wait else 0))

    def fire(self, schedule):
        """Does what that schedule does when its time comes."""
        schedules(self.context)[schedule].run()
        self.work()

    def file(self, record, **changes):
        issue = self.people.open(record, **changes)
        self.work()
        return issue

    def own_comments(self, issue):
        return [comment for comment in self.forge.tracker.thread(issue.number) if comment.author == BOT_LOGIN]

    def said(self, issue):
        """The bot's one comment, or None."""
        comments = self.own_comments(issue)
        assert len(comments) <= 1
        return comments[0].body.removeprefix(MARKER).strip() if comments else None

    def silence(self, issue):
        with self.database.reading() as db:
            return suggestions.find(db, self.repo, issue.number).silence

    def actions(self, issue):
        with self.database.reading() as db:
            return actions.on_issue(db, self.repo, issue.number)

    def stored(self, number):
        with self.database.reading() as db:
            return threads.by_number(db, self.repo, [number]).get(number)

    def stores(self, text):
        """Whether any row of any table holds the text."""
        with self.database.reading() as db:
            return any(
                text in repr(tuple(row)) for table in tables.metadata.sorted_tables for row in db.execute(select(table))
            )
