"""Words each kind of alert from the store as it is now. An alert with no lines has nothing left to say."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import islice
from urllib.parse import urlencode

from sqlalchemy import Connection

from bot.alerts.replies import change_line
from bot.alerts.wording import Words, one_line, titled
from bot.base.repo_names import forge_of
from bot.base.text import counted
from bot.chat.message import Line
from bot.config import Config
from bot.crashes.groups import group_with
from bot.store import actions, repos, suggestions, threads
from bot.store.listings import activity, overview
from bot.store.repos import Repo
from bot.triage.owners import Owners
from bot.triage.stored_answers import with_text
from bot.triage.triager import NoModelError, Triager
from classifier.issues import Issue
from classifier.most_asked import RECENT, most_asked
from classifier.report import Report

MOST_LISTED, TOP_ASKED = 5, 3
PERIODS = {"daily": timedelta(days=1), "weekly": timedelta(weeks=1)}


@dataclass(frozen=True)
class Content:
    db: Connection
    config: Config
    triager: Triager
    repo: Repo
    language: str
    now: datetime

    @property
    def words(self) -> Words:
        return Words(self.language)

    def lines(self, topic: str, number: int | None, detail: str) -> list[Line]:
        if topic == "trouble":
            return [self.words.line(detail.partition(" ")[0], repo=self.repo.path, forge=forge_of(self.repo.name))]
        if number is None:
            return list(self._digest(detail) if topic == "digest" else self._approval())
        if not (issue := threads.by_number(self.db, self.repo, [number]).get(number)):
            return []
        about = {"surge": self._surge, "regression": self._regression, "area": self._area}[topic]
        return list(about(issue, detail))

    def _surge(self, issue: Issue, _: str) -> Iterator[Line]:
        if not (group := group_with(self.db, self.repo, issue.number, self.now)):
            return
        yield self.words.line("surge", repo=self.repo.path, count=group.this_week)
        crash = Report(issue, self.repo.project, self.config.repo(self.repo.name).frame_rules).reading.crash
        if crash and crash.trace.type and crash.culprit and crash.culprit.function:
            yield self.words.line("crash", error=one_line(crash.trace.type), function=one_line(crash.culprit.function))
        yield from self._issues([report.number for report in reversed(group.reports)][: group.this_week])
        yield from self._owner(issue)
        yield from self._link(f"crashes/{group.fingerprint}")

    def _regression(self, issue: Issue, _: str) -> Iterator[Line]:
        last = suggestions.find(self.db, self.repo, issue.number)
        # The channel hears of this repository, and need not hear of its private upstream.
        hidden = [it.name for it in repos.everything(self.db) if it.private is not False and it.id != self.repo.id]
        answer = with_text(self.db, {0: last.answer}, hidden)[0] if last and last.answer else None
        if not (answer and answer.standing and answer.standing.kind == "regression"):
            return
        yield self.words.line("regression", repo=self.repo.path)
        yield from self._issues([issue.number])
        yield self.words.line("runs", version=one_line(answer.standing.reporter_version or ""))
        if answer.change:
            yield change_line(answer.change, self.words)
        elif match := answer.duplicate:
            yield self.words.line("original", match.issue.url, title=titled(match.issue.number, match.title))
        yield from self._owner(issue)

    def _area(self, issue: Issue, label: str) -> Iterator[Line]:
        yield self.words.line("area", repo=self.repo.path, label=one_line(label))
        yield from self._issues([issue.number])
        yield from self._owner(issue)

    def _approval(self) -> Iterator[Line]:
        if held := actions.held_numbers(self.db, self.repo):
            count = counted(len(held), "issue") if self.language == "en" else len(held)
            yield self.words.line("approval", repo=self.repo.path, count=count)
            yield from self._issues(held)
            yield from self._link("activity", view="waiting")

    def _digest(self, period: str) -> Iterator[Line]:
        since = self.now - PERIODS[period]
        filed, held = overview.filed_since(self.db, self.repo, since), actions.held_numbers(self.db, self.repo)
        if filed or held:
            answered = activity.tally(self.db, self.repo, since)["action", "comment", "done"]
            yield self.words.line(period, repo=self.repo.path)
            yield self.words.line("came in", count=len(filed), answered=answered)
            yield from self._issues(filed)
            yield self.words.line("waits", count=overview.waiting(self.db, self.repo).issues, held=len(held))
            yield from self._most_asked() if period == "weekly" else ()
            yield from self._link("")

    def _most_asked(self) -> Iterator[Line]:
        with suppress(NoModelError):
            if top := list(islice(most_asked(self.triager.snapshot(self.repo)), TOP_ASKED)):
                yield self.words.line("most asked", days=RECENT.days)
            for it in top:
                title = titled(it.number, it.title) if it.number else one_line(it.title)
                yield self.words.line("asked", it.url, title=title, count=len(it.senders))

    def _issues(self, numbers: list[int]) -> Iterator[Line]:
        found = overview.headlines(self.db, self.repo, numbers[:MOST_LISTED])
        yield from (Line(titled(n, found[n].title), found[n].url) for n in numbers if n in found)
        if len(numbers) > MOST_LISTED:
            yield self.words.line("more", count=len(numbers) - MOST_LISTED)

    def _owner(self, issue: Issue) -> Iterator[Line]:
        if owner := Owners(self.db, self.config, self.repo).of_stored(issue.number):
            key = "fixer" if owner.reason == "fix" else owner.reason
            yield self.words.line(key, names=one_line(", ".join(owner.names)), detail=one_line(owner.detail))

    def _link(self, path: str, **query: str) -> Iterator[Line]:
        if site := self.config.public_url:
            address = f"{site.rstrip('/')}/{path}?{urlencode({'repo': self.repo.name} | query)}"
            yield self.words.line("dashboard", address)
