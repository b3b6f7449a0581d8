"""What a maintainer can say about an issue, in the dashboard or by a comment command.

Each method is one transaction, which also writes the audit log. What cannot be done raises `UserError`.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property

from sqlalchemy import Connection

from bot.actions.closing import Close
from bot.actions.kinds import cancel
from bot.actions.label import AddLabel, RemoveLabel, order_label
from bot.actions.planning import REPLACED
from bot.base.errors import UserError, did_you_mean
from bot.base.queue import Queue
from bot.comment import Composer
from bot.config import Config, RepoConfig
from bot.decision import Skip
from bot.feedback.corrections import correct_comment
from bot.feedback.forge_activity import duplicate_feedback
from bot.store import actions, feedback, issue_labels, issues, labels, repo_settings, repos, suggestions, threads
from bot.store.actions import COMMENT_KINDS, DISCARDED, LABEL_KINDS, REPLY, UNSENT, Action, Cause
from bot.store.database import Database
from bot.store.feedback import Actor, Kind, Outcome, issue_subject
from bot.store.repos import Repo
from bot.triage.upstream import pin_sources, searched_upstream
from classifier.answer import Answer
from classifier.issues import Issue


class Maintainer:
    def __init__(self, database: Database, queue: Queue, config: Config, repo: Repo, name: str, now: datetime):
        self.database, self.queue, self.whole_config = database, queue, config
        self.repo, self.name, self.now = repo, name, now
        self.cause = Cause(now, now, name)
        self._db: Connection | None = None

    @property
    def config(self) -> RepoConfig:
        return self.whole_config.repo(self.repo.name)

    @cached_property
    def composer(self) -> Composer:
        return Composer.of(self.whole_config, self.repo.name)

    def accept_label(self, number: int, typed: str) -> None:
        """Set any of the repository's labels, suggested or not."""
        with self.database.reading() as db:
            name = label_named(typed, labels.existing(db, self.repo))
        with self.audited(number, f"chose the label {name}") as db:
            self._choose_label(db, number, name)
            order_label(db, self.repo, number, name, self.cause, wanted=True)

    def reject_label(self, number: int, name: str) -> None:
        """Reject a suggested label. It comes off the issue only if the bot put it there and nobody confirmed it."""
        with self.audited(number, f"rejected the label {name}") as db:
            self._reject_label(db, number, name)
            self.correct_comment_on(db, number)

    def accept_duplicate(self, number: int, original: int, original_repo: str | None = None) -> None:
        """Confirm the original. The bot then says so as its mode allows, unless its comment was discarded."""
        with self.transaction() as db:
            self.link_duplicate(number, original, original_repo)
            self._answer_again(db, number)

    def link_duplicate(self, number: int, original: int, original_repo: str | None = None) -> None:
        source = original_repo or self.repo.name
        is_home = source == self.repo.name
        with self.audited(number, f"marked it as a duplicate of {'' if is_home else source}#{original}") as db:
            holder = next((repo for repo in self.searched(db) if repo.name == source), None)
            if (is_home and original == number) or not (holder and threads.by_number(db, holder, [original])):
                raise UserError(f"#{original} is not another issue of {source}.")
            for kind, subject in feedback.on_issue(db, self.repo, number):
                if kind == "duplicate":
                    self._give(db, number, kind, subject, "rejected")
            for kind, subject, outcome in duplicate_feedback(self._last_answer(db, number), source, original):
                self._give(db, number, kind, subject, outcome)
            issues.annotate(db, self.repo, number, confirmed_original=original if is_home else None)

    def reject_duplicate(self, number: int, original: int, original_repo: str | None = None) -> None:
        source = original_repo or self.repo.name
        is_home = source == self.repo.name
        with self.audited(number, f"rejected the match with {'' if is_home else source}#{original}") as db:
            self._give(db, number, "duplicate", issue_subject(source, original), "rejected")
            if is_home and self.issue(db, number).duplicate_of == original:
                issues.annotate(db, self.repo, number, confirmed_original=None)
            self.correct_comment_on(db, number)

    def reject_fix(self, number: int, thread: int, thread_repo: str | None = None) -> None:
        with self.audited(number, f"rejected the fix from #{thread}") as db:
            self._give(db, number, "fix", issue_subject(thread_repo or self.repo.name, thread), "rejected")
            self.correct_comment_on(db, number)

    def call_wrong(self, number: int) -> None:
        """Reject all that the bot said of the issue, and withdraw its comment. Labels that people chose stay."""
        with self.audited(number, "called the bot's answer wrong") as db:
            answer, carried = self._last_answer(db, number), issue_labels.expected(db, self.repo, number)
            self._give(db, number, "comment", "", "rejected")
            chosen = {name for name, label in carried.items() if not label.by_bot}
            for name in sorted({*(answer.shown_labels if answer else ()), *carried} - chosen):
                self._reject_label(db, number, name)
            for match in answer.named_matches if answer else ():
                self._give(db, number, "duplicate", issue_subject(match.repo, match.issue.number), "rejected")
            issues.annotate(db, self.repo, number, confirmed_original=None)
            self.correct_comment_on(db, number)

    def retriage(self, number: int) -> None:
        """Ask for a new answer, even on an issue of the backlog or the skip list. In mode `approve` it is held."""
        with self.audited(number, "asked for a new answer") as db:
            feedback.withdraw(db, self.repo, number, "comment", "")
            suggestions.change(db, self.repo, number, discarded=False)
            self._answer_again(db, number)

    def mark_fix(self, number: int, comment_id: str) -> None:
        with self.audited(number, "marked a comment as the fix") as db:
            if comment_id not in {comment.id for comment in self.issue(db, number).comments}:
                raise UserError(f"#{number} has no such comment.")
            issues.annotate(db, self.repo, number, marked_fix=comment_id)

    def set_reviewed(self, number: int, *, reviewed: bool = True) -> None:
        """Take the issue out of the inbox, or put it back."""
        with self.audited(number, "cleared it from the inbox" if reviewed else "put it back in the inbox") as db:
            suggestions.change(db, self.repo, number, reviewed_at=self.now if reviewed else None)

    def approve(self, action_id: int) -> None:
        """Release a held action. An approved label is the maintainer's own, and so is training data."""
        with self._deciding_on(action_id, "approved", "held") as (db, action):
            if (request := suggestions.find(db, self.repo, action.number)) and request.wanted_at:
                raise UserError(f"#{action.number} has changed, and is being answered again. Look at it in a moment.")
            self._release(db, action)

    def retry(self, action_id: int) -> None:
        with self._deciding_on(action_id, "retried", "failed", "pending") as (db, action):
            self._release(db, action)

    def discard(self, action_id: int) -> bool:
        """Drop the action for good, and take back what a try has done. Returns False if that may have to stay."""
        with self._deciding_on(action_id, "discarded", *UNSENT) as (db, action):
            actions.change(db, action, actor=self.name)
            is_gone = self.cancel(db, action, DISCARDED)
            if action.kind in COMMENT_KINDS:
                suggestions.change(db, self.repo, action.number, discarded=True, silence=Skip.DISCARDED)
            if action.kind in (REPLY, Close.kind):
                suggestions.change(db, self.repo, action.number, reviewed_at=None)
            return self._leave_label_as_shown(db, action) if action.kind in LABEL_KINDS else is_gone

    def cancel(self, db: Connection, action: Action, reason: str) -> bool:
        """A close that is called off takes with it the comment that announced it."""
        is_gone = cancel(db, self.repo, action, reason, self.cause)
        if action.kind == Close.kind and (comment := actions.find(db, self.repo, action.follows or 0)):
            cancel(db, self.repo, comment, reason, self.cause)
        return is_gone

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """Make all that is decided inside one change, and then queue what follows from it. These may be nested."""
        if self._db:
            yield self._db
            return
        try:
            with self.database.writing() as self._db:
                repos.lock(self._db, self.repo)
                yield self._db
        finally:
            self._db = None
        self.queue.enqueue("events", self.repo.name)
        self.queue.enqueue("actions", self.repo.name)

    @contextmanager
    def audited(self, number: int | None, words: str) -> Iterator[Connection]:
        """Open the transaction of one change, and log it under the maintainer's name."""
        with self.transaction() as db:
            if number is not None:
                self.issue(db, number)
            yield db
            feedback.add_audit_entry(db, self.repo, number, self.name, words, self.now)

    @contextmanager
    def changing_answers(self, words: str) -> Iterator[Connection]:
        """As `audited`, for a change that bears on any answer. What waits to be sent is then decided again."""
        with self.audited(None, words) as db:
            yield db
            stored = [repo for repo in repos.everything(db) if repo.name in self.whole_config.served]
            fed = [it for it in stored if self.repo.id in (s.id for s in pin_sources(db, self.whole_config, it))]
            for repo in fed:
                suggestions.want_again_where_unsent(db, repo, self.now)
        for repo in fed:
            self.queue.enqueue("events", repo.name)

    def require_unchanged(self, db: Connection, number: int, feedback_digest: str | None) -> None:
        """Refuse a decision that could overturn one which its page did not show."""
        if feedback_digest and feedback.digest(feedback.on_issue(db, self.repo, number)) != feedback_digest:
            raise UserError(f"Someone has decided on #{number} since this page was loaded. Look at it again.")

    def issue(self, db: Connection, number: int) -> Issue:
        if issue := threads.by_number(db, self.repo, [number]).get(number):
            return issue
        raise UserError(f"{self.repo.name} has no issue #{number}.")

    def searched(self, db: Connection) -> list[Repo]:
        """The repositories in which an original may be."""
        return [self.repo, *searched_upstream(db, self.whole_config, self.repo)]

    @contextmanager
    def _deciding_on(self, action_id: int, verb: str, *statuses: str) -> Iterator[tuple[Connection, Action]]:
        with self.transaction() as db:
            action = actions.find(db, self.repo, action_id)
            if action is None or action.status not in statuses:
                raise UserError("That action has been dealt with already.")
            with self.audited(action.issue_number, f"{verb} the {action.kind}"):
                yield db, action

    def _release(self, db: Connection, action: Action) -> None:
        actions.change(
            db, action, status="pending", reason=None, attempts=0, due_at=self.now, actor=self.name, finished_at=None
        )
        if action.kind == AddLabel.kind and not action.actor:
            self._choose_label(db, action.number, action.content)
        if action.kind in COMMENT_KINDS:
            older = (other for other in actions.comments_on(db, self.repo, action.number) if other.id < action.id)
            actions.drop_unsent(db, older, REPLACED, self.now)

    def _leave_label_as_shown(self, db: Connection, action: Action) -> bool:
        """Returns False if the forge shows the action's outcome already: a person may have done that by hand."""
        number, name, adds = action.number, action.content, action.kind == AddLabel.kind
        if adds == (name in issue_labels.on_forge(db, self.repo, number)):
            return not action.may_have_arrived
        if action.may_have_arrived:
            undoing = RemoveLabel(name=name) if adds else AddLabel(name=name)
            actions.add(db, self.repo, number, undoing, "pending", self.cause)
        if adds and feedback.on_issue(db, self.repo, number).get(("label", name)) != "rejected":
            feedback.withdraw(db, self.repo, number, "label", name)
        return True

    def _last_answer(self, db: Connection, number: int) -> Answer | None:
        last = suggestions.find(db, self.repo, number)
        return last.answer if last else None

    def _give(self, db: Connection, number: int, kind: Kind, subject: str, outcome: Outcome) -> None:
        feedback.give(db, self.repo, number, kind, subject, outcome, Actor(self.name, self.now))

    def _choose_label(self, db: Connection, number: int, name: str) -> None:
        """Make the label the maintainer's own."""
        answer = self._last_answer(db, number)
        was_suggested = (answer and name in answer.shown_labels) or name in issue_labels.ever_by_bot(
            db, self.repo, number
        )
        self._give(db, number, "label", name, "accepted" if was_suggested else "missed")
        issues.mark_changed(db, self.repo, [number])
        issue_labels.set_by_bot(db, self.repo, number, name, by_bot=False)

    def _reject_label(self, db: Connection, number: int, name: str) -> None:
        self._give(db, number, "label", name, "rejected")
        carried = issue_labels.with_owed(db, self.repo, [number])[number].get(name)
        if not (carried and carried.state == "set" and not carried.by_bot):
            order_label(db, self.repo, number, name, self.cause, wanted=False)

    def _answer_again(self, db: Connection, number: int) -> None:
        suggestions.want(db, self.repo, number, self.now, wanted_by=self.name, delivery=None, backlog=False)

    def correct_comment_on(self, db: Connection, number: int) -> None:
        composer = self.composer.with_settings(repo_settings.current(db, self.repo, self.config))
        correct_comment(db, self.whole_config, self.repo, self.issue(db, number), composer, self.cause)


def label_named(typed: str, existing: Collection[str] | None) -> str:
    """Find the label that was typed, whatever its case and spacing. Before the first sync, any name will do."""

    def folded(name: str) -> str:
        return "".join(name.split()).casefold()

    if existing is None or typed in existing:
        return typed
    alike = sorted(name for name in existing if folded(name) == folded(typed))
    if len(alike) != 1:
        raise UserError(f"There is no label '{typed}'.{did_you_mean(typed, alike or existing)}")
    return alike[0]
