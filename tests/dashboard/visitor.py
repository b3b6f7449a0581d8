"""Someone at the dashboard, over plain HTTP."""

import html
import json
import re
from collections import defaultdict

import requests

from bot.web.access.tokens import add_token
from classifier.traces import read
from tests.support.bot import REPO

NAME = "teammate"
INBOX_VIEWS = ("/", "/?view=done", "/?view=fixed", "/?view=clusters", "/?view=mine", "/?scope=all")
PAGES = (
    *INBOX_VIEWS,
    "/labels",
    "/crashes",
    "/try",
    "/activity",
    "/activity?view=feedback",
    "/models",
    "/replies",
    "/most-asked",
)


def crash_of(record):
    return read(record.body).fingerprint


def answer_backlog(bot):
    bot.queue.enqueue("refresh", REPO)
    bot.work()


def new_token(bot, name=NAME, **limits):
    return add_token(bot.database, name, bot.clock.now(), **limits)


class Visitor:
    def __init__(self, bot):
        self.bot, self.session = bot, requests.Session()

    def sign_in(self, token, query="", **options):
        return self.request("POST", f"/sign-in{query}", data={"token": token}, **options)

    def request(self, method, path, **options):
        return self.session.request(method, self.bot.url + path, allow_redirects=False, timeout=60, **options)

    @property
    def is_signed_in(self):
        return self.request("GET", "/models").status_code == 200

    def html(self, path, **arguments):
        reply = self.request("GET", path, params=arguments)
        assert reply.status_code == 200, (path, reply.status_code)
        return reply.text

    def text(self, path, **arguments):
        return text_of(self.html(path, **arguments))

    def inbox(self, **arguments):
        return [int(number) for number in re.findall(r'id="issue-(\d+)"', self.html("/", **arguments))]

    def card(self, number, **arguments):
        page = self.html("/", q=f"#{number}", **{"view": "all"} | arguments)
        return text_of(re.search(rf'id="issue-{number}"[^>]*>(.*?)</article>', page, re.S)[1])

    def as_shown(self, issue, **arguments):
        """What the issue's row or card sends with a decision."""
        page = self.html("/", **arguments or {"q": f"#{issue.number}", "view": "all"})
        rows = (json.loads(html.unescape(value)) for value in re.findall(r'form="bulk" value="([^"]*)"', page))
        return next(row for row in rows if row["number"] == issue.number)

    def post(self, path, **fields):
        csrf = re.search(r'name="csrf" value="(\w+)"', self.html("/models"))[1]
        return self.request("POST", path, data={"csrf": csrf} | fields)

    def do(self, path, **fields):
        """Sends a form, lets the jobs run, and returns the notice."""
        reply = self.post(path, back="/models", **fields)
        assert reply.status_code == 303, reply.text
        self.bot.work()
        self.notice = self.html("/models").partition('role="status">')[2]
        return text_of(self.notice)

    def undo(self):
        """Presses the Undo button of the last notice."""
        fields = defaultdict(list)
        for name, value in re.findall(r'name="(?!csrf|back)(\w+)" value="([^"]*)"', self.notice):
            fields[name].append(html.unescape(value))
        return self.do(html.unescape(re.search(r'action="([^"]*)"', self.notice)[1]), **fields)

    def pin(self, crash, **fields):
        """Sends the pin form of a freshly loaded page."""
        return self.do("/crashes/pin", fingerprint=crash, seen=self.seen_pins(f"/crashes/{crash}"), **fields)

    def seen_pins(self, path):
        return re.findall(r'name="seen" value="(\d+)"', self.html(path))

    def href(self, path, mark):
        """The address of the page's first link whose tag holds `mark`."""
        tag = next(tag for tag in re.findall(r"<a [^>]*>", self.html(path)) if mark in tag)
        return html.unescape(re.search(r'href="([^"]*)"', tag)[1])

    def draft(self, issue, **arguments):
        """The fields of the reply form, as the page fills them in."""
        form = self.html("/reply", number=issue.number, **arguments).partition('class="answer"')[2]
        fields = defaultdict(list, text=html.unescape(re.search(r"<textarea[^>]*>(.*)</textarea>", form, re.S)[1]))
        for name, value in re.findall(r'name="(number|replies_digest|closes|label)" value="([^"]*)"', form):
            fields[name].append(html.unescape(value))
        return dict(fields)

    def reply(self, issue, **arguments):
        return self.do("/reply", **self.draft(issue, **arguments))

    def decide(self, verb, *seen, **fields):
        return self.do("/inbox", do=verb, issue=list(map(json.dumps, seen)), **fields)


def text_of(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())
