"""What a maintainer can say about an issue, in the dashboard or by a comment command.

Each method is one transaction, which also writes the audit log. What cannot be done raises `UserError`.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property

from sqlalchemy import Connection

from bot.actions.label import AddLabel, RemoveLabel
from bot.answer import Answer
from bot.base.errors import UserError, did_you_mean
from bot.base.queue import Queue
from bot.comment import Composer
from bot.config import Config, RepoConfig
from bot.decision import Silence
from bot.feedback.corrections import correct_comment
from bot.feedback.forge_activity import duplicate_feedback
from bot.store import actions, feedback, issues, labels, repo_settings, repos, suggestions, threads
from bot.store.actions import COMMENT_KINDS, Action, Cause
from bot.store.database import Database
from bot.store.feedback import Actor, Kind, Outcome, issue_subject
from bot.store.repos import Repo
from bot.triage.history import DISCARDED, was_discarded
from bot.triage.upstream import searched_upstream
from classifier.issues import Issue


class Maintainer:
    def __init__(self, database: Database, queue: Queue, config: Config, repo: Repo, name: str, now: datetime):
        self.database, self.queue, self.whole_config = database, queue, config
        self.repo, self.name, self.now = repo, name, now
        self.cause = Cause(now, now, name)

    @property
    def config(self) -> RepoConfig:
        return self.whole_config.repo(self.repo.name)

    @cached_property
    def composer(self) -> Composer:
        return Composer.of(self.whole_config, self.repo.name)

    def accept_label(self, number: int, typed: str) -> None:
        """Set any of the repository's labels, suggested or not."""
        with self.database.reading() as db:
            name = _label_named(typed, labels.existing(db, self.repo))
        with self.audited(number, f"chose the label {name}") as db:
            self._drop_label_actions(db, number, name)
            if self._choose_label(db, number, name):
                actions.add(db, self.repo, number, AddLabel(name=name), "pending", self.cause)

    def reject_label(self, number: int, name: str) -> None:
        """Reject a suggested label. It comes off the issue only if the bot put it there and nobody confirmed it."""
        with self.audited(number, f"rejected the label {name}") as db:
            self._reject_label(db, number, name)
            self._correct_comment(db, number)

    def accept_duplicate(self, number: int, original: int, original_repo: str | None = None) -> None:
        """Confirm the original. The bot then says so as its mode allows, unless its comment was discarded."""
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
            self.tell_reporter(db, number)

    def reject_duplicate(self, number: int, original: int, original_repo: str | None = None) -> None:
        source = original_repo or self.repo.name
        is_home = source == self.repo.name
        with self.audited(number, f"rejected the match with {'' if is_home else source}#{original}") as db:
            self._give(db, number, "duplicate", issue_subject(source, original), "rejected")
            if is_home and self.issue(db, number).duplicate_of == original:
                issues.annotate(db, self.repo, number, confirmed_original=None)
            self._correct_comment(db, number)

    def reject_fix(self, number: int, thread: int, thread_repo: str | None = None) -> None:
        with self.audited(number, f"rejected the fix from #{thread}") as db:
            self._give(db, number, "fix", issue_subject(thread_repo or self.repo.name, thread), "rejected")
            self._correct_comment(db, number)

    def call_wrong(self, number: int) -> None:
        """Reject all that the bot said of the issue, and withdraw its comment. Labels that people chose stay."""
        with self.audited(number, "called the bot's answer wrong") as db:
            answer, unconfirmed = self._last_answer(db, number), labels.unconfirmed(db, self.repo, number)
            self._give(db, number, "comment", "", "rejected")
            chosen = {name for name, state in labels.states(db, self.repo, number).items() if state != "removed"}
            for name in {*(answer.shown_labels if answer else ())} - chosen | unconfirmed:
                self._reject_label(db, number, name)
            for match in answer.likely_matches if answer else ():
                self._give(db, number, "duplicate", issue_subject(match.repo, match.issue.number), "rejected")
            issues.annotate(db, self.repo, number, confirmed_original=None)
            self._correct_comment(db, number)

    def retriage(self, number: int) -> None:
        """Ask for a new answer, even on an issue of the backlog or the skip list. In mode `approve` it is held."""
        with self.audited(number, "asked for a new answer") as db:
            feedback.withdraw(db, self.repo, number, "comment", "")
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
        action = self._action(action_id, "held")
        with self.audited(action.issue_number, f"approved the {action.kind}") as db:
            if (request := suggestions.find(db, self.repo, action.number)) and request.wanted_at:
                raise UserError(f"#{action.number} has changed, and is being answered again. Look at it in a moment.")
            if action.kind == AddLabel.kind:
                self._choose_label(db, action.number, action.content)
            self._release(db, action)

    def retry(self, action_id: int) -> None:
        action = self._action(action_id, "failed", "pending")
        with self.audited(action.issue_number, f"retried the {action.kind}") as db:
            self._release(db, action)

    def discard(self, action_id: int) -> None:
        action = self._action(action_id, *actions.UNSENT)
        with self.audited(action.issue_number, f"discarded the {action.kind}") as db:
            actions.change(db, action, status="dropped", reason=DISCARDED, actor=self.name, finished_at=self.now)
            if action.kind in COMMENT_KINDS:
                suggestions.change(db, self.repo, action.number, silence=Silence.DISCARDED)

    @contextmanager
    def audited(self, number: int | None, words: str) -> Iterator[Connection]:
        """Open the transaction of one change, log it under the maintainer's name, and queue what follows from it."""
        with self.database.writing() as db:
            repos.lock(db, self.repo)
            if number is not None:
                self.issue(db, number)
            yield db
            feedback.add_audit_entry(db, self.repo, number, self.name, words, self.now)
        self.queue.enqueue("events", self.repo.name)
        self.queue.enqueue("actions", self.repo.name)

    def issue(self, db: Connection, number: int) -> Issue:
        if issue := threads.by_number(db, self.repo, [number]).get(number):
            return issue
        raise UserError(f"{self.repo.name} has no issue #{number}.")

    def searched(self, db: Connection) -> list[Repo]:
        """The repositories in which an original may be."""
        return [self.repo, *searched_upstream(db, self.whole_config, self.repo)]

    def tell_reporter(self, db: Connection, number: int) -> None:
        if was_discarded(db, self.repo, number):
            suggestions.want(db, self.repo, number, self.now)
        else:
            self._answer_again(db, number)

    def _action(self, action_id: int, *statuses: str) -> Action:
        with self.database.reading() as db:
            action = actions.find(db, self.repo, action_id)
        if action is None or action.status not in statuses:
            raise UserError("That action has been dealt with already.")
        return action

    def _release(self, db: Connection, action: Action) -> None:
        if not actions.change(
            db, action, status="pending", attempts=0, due_at=self.now, actor=self.name, finished_at=None
        ):
            raise UserError("That action has been dealt with already.")

    def _last_answer(self, db: Connection, number: int) -> Answer | None:
        last = suggestions.find(db, self.repo, number)
        return last.answer if last else None

    def _give(self, db: Connection, number: int, kind: Kind, subject: str, outcome: Outcome) -> None:
        feedback.give(db, self.repo, number, kind, subject, outcome, Actor(self.name, self.now))

    def _choose_label(self, db: Connection, number: int, name: str) -> bool:
        """Make the label the maintainer's own. Returns False if it is on the issue already."""
        answer = self._last_answer(db, number)
        was_suggested = (answer and name in answer.shown_labels) or name in labels.ever_by_bot(db, self.repo, number)
        self._give(db, number, "label", name, "accepted" if was_suggested else "missed")
        issues.mark_changed(db, self.repo, [number])
        return labels.choose(db, self.repo, number, name)

    def _reject_label(self, db: Connection, number: int, name: str) -> None:
        self._give(db, number, "label", name, "rejected")
        self._drop_label_actions(db, number, name)
        if name in labels.unconfirmed(db, self.repo, number):
            actions.add(db, self.repo, number, RemoveLabel(name=name), "pending", self.cause)
        if labels.states(db, self.repo, number).get(name) == "planned":
            labels.change(db, self.repo, number, name, state="removed")

    def _drop_label_actions(self, db: Connection, number: int, name: str) -> None:
        logged = actions.on_issue(db, self.repo, number)
        on_label = (a for a in logged if a.kind in (AddLabel.kind, RemoveLabel.kind) and a.content == name)
        actions.drop_unsent(db, on_label, "a maintainer decided", self.now)

    def _answer_again(self, db: Connection, number: int) -> None:
        suggestions.want(db, self.repo, number, self.now, wanted_by=self.name, delivery=None, backlog=False)

    def _correct_comment(self, db: Connection, number: int) -> None:
        composer = self.composer.with_settings(repo_settings.current(db, self.repo, self.config))
        correct_comment(db, self.whole_config, self.repo, self.issue(db, number), composer, self.cause)


def _label_named(typed: str, existing: Collection[str] | None) -> str:
    """Find the label that was typed, whatever its case and spacing. Before the first sync, any name will do."""

    def folded(name: str) -> str:
        return "".join(name.split()).casefold()

    if existing is None or typed in existing:
        return typed
    alike = sorted(name for name in existing if folded(name) == folded(typed))
    if len(alike) != 1:
        raise UserError(f"There is no label '{typed}'.{did_you_mean(typed, alike or existing)}")
    return alike[0]
