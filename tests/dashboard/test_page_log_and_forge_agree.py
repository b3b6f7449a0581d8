"""Mixes maintainers' decisions with a forge that fails, and checks that the page, the log and the forge agree."""

import json
import re

import pytest
from flask import request
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from bot.base.errors import UserError
from bot.feedback import closing
from bot.issues.records import MARKER, SIGNED_MARKER
from bot.store import feedback, issue_labels
from bot.store.actions import COMMENT_KINDS, LABEL_KINDS, UNSENT
from tests.dashboard.visitor import NAME, text_of
from tests.support.marks import on_github, on_sqlite
from tests.support.samples import SOLVED_CRASH

WRITES = ["POST .*/comments", "PATCH .*/comments", "DELETE", "POST .*/labels", r"PATCH .*/issues/\d+$"]
FAULTS = st.tuples(
    st.sampled_from([*WRITES, "POST|PATCH|DELETE", ".*"]),
    st.sampled_from([(503, False), (503, True), (403, False)]),
    st.sampled_from([1, 1000]),
)
MODES = {
    "suggest": {},
    "apply": {"labels": {"apply": True}},
    "approve": {"mode": "approve", "labels": {"apply": ["area:*"]}},
}
ANY = st.integers(0, 5)


class OneIssue(RuleBasedStateMachine):
    def __init__(self, bot, visitor, during_next_write):
        super().__init__()
        self.bot, self.visitor, self.forge, self.during_next_write = bot, visitor, bot.forge, during_next_write
        self.issue, self.has_rejected, self.discarded = None, False, set()
        # The texts that the log held when a comment was first discarded.
        self.known_texts = None

    @property
    def maintainer(self):
        return self.bot.context.maintainer(self.bot.repo, NAME)

    def logged(self, *statuses):
        return [action for action in self.bot.actions(self.issue) if action.status in statuses]

    def card(self):
        """Its HTML, from whichever view holds it. None once the issue is closed."""
        for view in ("", "done"):
            page = self.visitor.html("/", q=f"#{self.issue.number}", view=view)
            if found := re.search(rf'id="issue-{self.issue.number}"[^>]*>(.*?)</article>', page, re.S):
                return found[1], view
        return None, None

    @initialize(fault=st.none() | FAULTS, has_webhooks=st.booleans())
    def file(self, fault, has_webhooks):
        self.forge.on_change = self.bot.deliver
        self.issue = self.bot.people.open(SOLVED_CRASH)
        if not has_webhooks:
            self.forge.on_change = lambda delivery: None
        if fault:
            self.break_the_forge(fault)
        self.bot.work(wait=False)

    @rule(fault=FAULTS)
    def break_the_forge(self, fault):
        pattern, (status, after_storing), times = fault
        self.forge.faults.clear()
        self.forge.faults.fail(pattern, status, times=times, after_storing=after_storing)

    @rule(seconds=st.sampled_from([0, 5, 100]), is_mended=st.booleans())
    def pass_time(self, seconds, is_mended):
        if is_mended:
            self.forge.faults.clear()
        self.bot.clock.advance(seconds=seconds)
        self.bot.work(wait=False)

    @rule(verb=st.sampled_from(["accept", "undo", "reject", "accept-label", "done"]), runs_jobs=st.booleans())
    def decide(self, verb, runs_jobs):
        _, view = self.card()
        if view is not None:
            seen = self.visitor.as_shown(self.issue, q=f"#{self.issue.number}", view=view)
            assert self.visitor.post("/inbox", back="/", do=verb, issue=json.dumps(seen)).status_code == 303
            self.has_rejected |= verb == "reject"
        if runs_jobs:
            self.bot.work(wait=False)

    @rule()
    def close(self):
        try:
            closing.close_as_answered(self.maintainer, self.issue.number)
        except UserError as error:
            assert "closed already" in str(error)
        self.bot.work(wait=False)

    @rule(which=ANY)
    def retry_or_approve(self, which):
        if waiting := self.logged(*UNSENT):
            action = waiting[which % len(waiting)]
            self.visitor.post("/activity", back="/", do="approve" if action.status == "held" else "retry", id=action.id)

    @rule(which=ANY)
    def discard(self, which):
        if waiting := self.discardable():
            self.discard_one(waiting[which % len(waiting)])

    @rule()
    def discard_what_is_being_sent(self):
        def discard():
            for action in [it for it in self.discardable() if it.status == "pending" and it.tried_at][:1]:
                self.discard_one(action)

        self.during_next_write.append(discard)
        self.bot.work(wait=False)
        self.during_next_write.clear()

    def discardable(self):
        """Whoever discards the taking back of something has chosen to leave it on the forge."""
        return [it for it in self.logged(*UNSENT) if it.kind not in ("take back", "unlabel")]

    def discard_one(self, action):
        if self.maintainer.discard(action.id):
            self.discarded.add(action.id)
        if action.kind in COMMENT_KINDS and self.known_texts is None:
            self.known_texts = {it.content for it in self.logged("done", *UNSENT)}

    @invariant()
    def the_page_shows_what_is_stored_and_what_is_owed(self):
        if self.issue is None or (card := self.card()[0]) is None:
            return
        with self.bot.database.reading() as db:
            stored = issue_labels.on_forge(db, self.bot.repo, self.issue.number)
        owed = {(action.kind, action.content) for action in self.logged("pending")}
        shown = labels_in(card)
        assert {name for name, note in shown.items() if note != "not set yet"} == stored
        assert all(("label", name) in owed for name, note in shown.items() if note == "not set yet")
        assert all((("unlabel", name) in owed) == (shown[name] == "being removed") for name in stored)

    def teardown(self):
        """Mends the forge, lets everything that waits go through, and compares."""
        self.forge.faults.clear()
        if self.issue is None:
            return
        for _ in range(3):
            for action in self.logged("failed"):
                self.maintainer.retry(action.id)
            self.bot.work()
        try:
            self.check_that_all_agree()
        finally:
            self.forge.on_change = self.bot.deliver
            self.bot.people.delete(self.issue)
            # Its number is not given out again.
            self.forge.tracker.issues[self.issue.number] = self.issue
            self.issue.closed_at, self.issue.is_pull = self.issue.created_at, True
            self.bot.work()

    def check_that_all_agree(self):
        issue, done = self.issue, self.logged("done")
        assert self.logged("pending", "failed") == []
        self.the_page_shows_what_is_stored_and_what_is_owed()
        with self.bot.database.reading() as db:
            assert issue_labels.on_forge(db, self.bot.repo, issue.number) == set(issue.labels)
            given = feedback.on_issue(db, self.bot.repo, issue.number)
        assert self.has_rejected or not any(kind == "label" and it == "rejected" for (kind, _), it in given.items())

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
@pytest.mark.parametrize("examples", [4, pytest.param(40, marks=pytest.mark.slow)])
@pytest.mark.parametrize("mode", MODES)
def test_the_page_the_log_and_the_forge_agree(bot, forge, visitor, mode, examples):
    bot.start(MODES[mode] | {"max_comments_per_hour": 1000})
    during_next_write = []

    def interrupt():
        if request.method != "GET" and during_next_write:
            during_next_write.pop()()

    forge.app.before_request_funcs[None].insert(0, interrupt)
    run_state_machine_as_test(
        lambda: OneIssue(bot, visitor, during_next_write),
        settings=settings(max_examples=examples, stateful_step_count=12, phases=[Phase.generate]),
    )
