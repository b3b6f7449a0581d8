"""Mixes maintainers' decisions with a forge that fails, and checks that the page, the log and the forge agree."""

import json
import random
import re

import pytest
from flask import request

from bot.base.errors import UserError
from bot.feedback import closing
from bot.issues.records import MARKER, SIGNED_MARKER
from bot.store import feedback, issue_labels
from bot.store.actions import COMMENT_KINDS, LABEL_KINDS, UNSENT
from tests.dashboard.visitor import NAME, text_of
from tests.support.marks import on_github, on_sqlite
from tests.support.samples import SOLVED_CRASH

WRITES = ["POST .*/comments", "PATCH .*/comments", "DELETE", "POST .*/labels", r"PATCH .*/issues/\d+$"]
# A status, and whether the forge has stored the change all the same.
FAILURES = [(503, False), (503, True), (403, False)]
STEPS = 10
MODES = {
    "suggest": {},
    "apply": {"labels": {"apply": True}},
    "approve": {"mode": "approve", "labels": {"apply": ["area:*"]}},
}


class OneIssue:
    """The life of one issue, in steps that a seeded generator picks."""

    def __init__(self, bot, visitor, during_next_write, seed):
        self.bot, self.visitor, self.forge, self.during_next_write = bot, visitor, bot.forge, during_next_write
        self.pick, self.has_rejected, self.discarded = random.Random(seed).choice, False, set()
        # The texts that the log held when a comment was first discarded.
        self.known_texts = None

    @property
    def maintainer(self):
        return self.bot.context.maintainer(self.bot.repo, NAME)

    def logged(self, *statuses):
        return [action for action in self.bot.actions(self.issue) if action.status in statuses]

    def card(self):
        """Its HTML, from whichever view holds it. None once the issue is closed."""
        for view in ("done", "all"):
            page = self.visitor.html("/", q=f"#{self.issue.number}", view=view)
            if found := re.search(rf'id="issue-{self.issue.number}"[^>]*>(.*?)</article>', page, re.S):
                return found[1], view
        return None, None

    def live(self):
        self.file()
        decisions = [self.decide, self.decide, self.accept_and_undo, self.retry_or_approve, self.discard]
        steps = [*decisions, self.discard_what_is_being_sent, self.break_the_forge, self.pass_time]
        for position in range(STEPS):
            step = self.pick(steps if position < STEPS / 2 else [*steps, self.close, self.close])
            print(step.__name__)
            step()
            self.a_closed_issue_says_why()
            self.only_a_person_rejects_a_label()
            self.the_page_shows_what_is_stored_and_what_is_owed()
        self.settle()
        self.check_that_all_agree()

    def perhaps(self, step):
        if self.pick([True, False]):
            step()

    def run_jobs(self):
        self.bot.work(wait=False)

    def file(self):
        self.forge.on_change = self.bot.deliver
        self.issue = self.bot.people.open(SOLVED_CRASH)
        self.forge.on_change = self.pick([self.bot.deliver, self.bot.deliver, lambda delivery: None])
        self.perhaps(self.break_the_forge)
        self.run_jobs()

    def break_the_forge(self):
        pattern, (status, after_storing) = self.pick([*WRITES, "POST|PATCH|DELETE", ".*"]), self.pick(FAILURES)
        self.forge.faults.clear()
        self.forge.faults.fail(pattern, status, times=self.pick([1, 1000]), after_storing=after_storing)

    def pass_time(self):
        self.perhaps(self.forge.faults.clear)
        self.bot.clock.advance(seconds=self.pick([0, 5, 100]))
        self.run_jobs()

    def press(self, verb):
        _, view = self.card()
        if view is not None:
            seen = self.visitor.as_shown(self.issue, q=f"#{self.issue.number}", view=view)
            assert self.visitor.post("/inbox", back="/", do=verb, issue=json.dumps(seen)).status_code == 303
            self.has_rejected |= verb == "reject"

    def decide(self):
        self.press(self.pick(["accept", "undo", "undo", "reject", "accept-label", "done"]))
        self.perhaps(self.run_jobs)

    def accept_and_undo(self):
        for verb in self.pick([("accept", "undo"), ("accept", "undo", "accept")]):
            self.press(verb)
            self.perhaps(self.run_jobs)

    def close(self):
        self.perhaps(self.break_the_forge)
        try:
            closing.close_as_answered(self.maintainer, self.issue.number)
        except UserError as error:
            assert "closed already" in str(error)
        self.perhaps(self.run_jobs)

    def retry_or_approve(self):
        if waiting := self.logged(*UNSENT):
            action = self.pick(waiting)
            self.visitor.post("/activity", back="/", do="approve" if action.status == "held" else "retry", id=action.id)
        self.perhaps(self.run_jobs)

    def discard(self):
        if waiting := self.discardable():
            self.discard_one(self.pick(waiting))

    def discard_what_is_being_sent(self):
        def discard():
            tried = [action for action in self.discardable() if action.status == "pending" and action.tried_at]
            if tried:
                self.discard_one(max(tried, key=lambda action: (action.tried_at, action.id)))

        self.perhaps(lambda: self.press("accept"))
        self.during_next_write.extend([discard, *[lambda: None] * self.pick([0, 1, 2])])
        self.run_jobs()
        self.during_next_write.clear()

    def discardable(self):
        """Whoever discards the taking back of something has chosen to leave it on the forge."""
        return [it for it in self.logged(*UNSENT) if it.kind not in ("take back", "unlabel")]

    def discard_one(self, action):
        if self.maintainer.discard(action.id):
            self.discarded.add(action.id)
        if action.kind in COMMENT_KINDS and self.known_texts is None:
            self.known_texts = {it.content for it in self.logged("done", *UNSENT)}

    def a_closed_issue_says_why(self):
        if self.issue.closed_at:
            assert any(comment.body.startswith(SIGNED_MARKER) for comment in self.bot.own_comments(self.issue))

    def only_a_person_rejects_a_label(self):
        if not self.has_rejected:
            with self.bot.database.reading() as db:
                given = feedback.on_issue(db, self.bot.repo, self.issue.number)
            assert "rejected" not in {outcome for (kind, _), outcome in given.items() if kind == "label"}

    def the_page_shows_what_is_stored_and_what_is_owed(self):
        if (card := self.card()[0]) is None:
            return
        with self.bot.database.reading() as db:
            stored = issue_labels.on_forge(db, self.bot.repo, self.issue.number)
        owed = {(action.kind, action.content) for action in self.logged("pending")}
        shown = labels_in(card)
        assert {name for name, note in shown.items() if note != "not set yet"} == stored
        assert all(("label", name) in owed for name, note in shown.items() if note == "not set yet")
        assert all((("unlabel", name) in owed) == (shown[name] == "being removed") for name in stored)

    def settle(self):
        """Mends the forge, and lets everything that waits go through."""
        self.forge.faults.clear()
        for _ in range(3):
            for action in self.logged("failed"):
                self.maintainer.retry(action.id)
            self.bot.work()

    def leave(self):
        """Takes the issue out of the next one's matches. A pull request keeps its number from being given out again."""
        self.forge.on_change = self.bot.deliver
        self.bot.people.delete(self.issue)
        self.forge.tracker.issues[self.issue.number], self.issue.is_pull = self.issue, True
        self.bot.work()

    def check_that_all_agree(self):
        issue, done = self.issue, self.logged("done")
        assert self.logged("pending", "failed") == []
        self.the_page_shows_what_is_stored_and_what_is_owed()
        with self.bot.database.reading() as db:
            assert issue_labels.on_forge(db, self.bot.repo, issue.number) == set(issue.labels)
        self.only_a_person_rejects_a_label()

        last_words = {
            it.content: it.kind for it in self.bot.actions(issue) if it.kind in LABEL_KINDS and it.may_have_arrived
        }
        last_done = {it.content: it.kind for it in done if it.kind in LABEL_KINDS}
        for name in {*issue.labels, *last_words}:
            assert (name in issue.labels) in {last_done.get(name) == "label", last_words.get(name) == "label"}

        bodies = [comment.body for comment in self.bot.own_comments(issue)]
        standing = [body.removeprefix(f"{MARKER}\n") for body in bodies if body.startswith(MARKER)]
        assert standing == [it.content for it in done if it.kind in COMMENT_KINDS][-1:]
        assert not any(it.id in self.discarded for it in done if it.kind in COMMENT_KINDS)
        if self.known_texts is not None and not self.has_rejected:
            assert all(text in self.known_texts or "no longer applies" in text for text in standing)
        closing_comments = [body for body in bodies if body.startswith(SIGNED_MARKER)]
        assert len(closing_comments) == bool(issue.closed_at)
        if any(action.kind == "close" for action in done):
            assert issue.closed_at
            assert self.card() == (None, None)


def labels_in(card):
    """Maps each label that a card shows as on the issue, or on its way, to its note."""
    heading, _, offers = card.partition('<div class="findings">')
    found = dict(re.findall(r'class="label[^"]*"><bdi>([^<]*)</bdi></span>(?: \(([^)]*)\))?', heading))
    applied = (
        text_of(form).split()[0]
        for form in re.findall(r'class="offer">(.*?)</form>', offers, re.S)
        if "· applied" in form
    )
    return found | dict.fromkeys(applied, "")


@on_github
@on_sqlite
@pytest.mark.parametrize("seeds", [range(2), pytest.param(range(2, 12), marks=pytest.mark.slow)], ids=["a few", "more"])
@pytest.mark.parametrize("mode", MODES)
def test_the_page_the_log_and_the_forge_agree(bot, forge, visitor, mode, seeds):
    bot.start(MODES[mode] | {"max_comments_per_hour": 1000})
    during_next_write = []

    def interrupt():
        if request.method != "GET" and during_next_write:
            during_next_write.pop()()

    forge.app.before_request_funcs[None].insert(0, interrupt)
    for seed in seeds:
        print(f"Seed {seed}:")
        issue = OneIssue(bot, visitor, during_next_write, f"{mode} {seed}")
        issue.live()
        issue.leave()
