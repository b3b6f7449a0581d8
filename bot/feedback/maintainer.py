"""What a maintainer can have the bot do. The dashboard and comment commands both come here.

Each deed is one transaction that also notes who did it. A deed that cannot be done raises `UserError`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from sqlalchemy import Connection

from bot.actions.label import AddLabel, RemoveLabel
from bot.base.errors import UserError, did_you_mean
from bot.base.queue import Queue
from bot.config import RepoConfig
from bot.feedback.forge_activity import duplicate_feedback
from bot.store import actions, feedback, issues, labels, replies, repos, suggestions, threads
from bot.store.actions import Action, Cause
from bot.store.database import Database
from bot.store.feedback import Actor, Kind, Outcome, issue_subject
from bot.store.repos import Repo
from classifier.issues import Issue


class Maintainer:
    def __init__(self, database: Database, queue: Queue, config: RepoConfig, repo: Repo, name: str, now: datetime):
        self.database, self.queue, self.config = database, queue, config
        self.repo, self.name, self.now = repo, name, now

    def accept_label(self, number: int, name: str) -> None:
        """Any of the repository's labels, suggested or not."""
        with self.audited(number, f"chose the label {name}") as db:
            existing = labels.existing(db, self.repo)
            if existing is not None and name not in existing:
                raise UserError(f"There is no label '{name}'.{did_you_mean(name, existing)}")
            shown = {label["name"] for label in self._last_answer(db, number).get("labels", []) if label["shown"]}
            was_suggested = name in shown | labels.ever_by_bot(db, self.repo, number)
            self._give(db, number, "label", name, "accepted" if was_suggested else "missed")
            self._drop_label_actions(db, number, name)
            if labels.choose(db, self.repo, number, name):
                self._log_action(db, number, AddLabel(name=name))
            issues.mark_changed(db, self.repo, [number])

    def reject_label(self, number: int, name: str) -> None:
        """It comes off the issue only if the bot put it there and nobody confirmed it."""
        with self.audited(number, f"rejected the label {name}") as db:
            self._reject_label(db, number, name)
            self._correct_comment(db, number)

    def accept_duplicate(self, number: int, original: int, original_repo: str | None = None) -> None:
        """The bot's comment then says so. The issue stays open: closing is for people."""
        source = original_repo or self.repo.name
        is_home = source == self.repo.name
        with self.audited(number, f"marked it as a duplicate of {'' if is_home else source}#{original}") as db:
            if is_home and (original == number or not threads.by_number(db, self.repo, [original])):
                raise UserError(f"#{original} is not another issue of {self.repo.name}.")
            for kind, subject in feedback.on_issue(db, self.repo, number):
                if kind == "duplicate":
                    self._give(db, number, kind, subject, "rejected")
            for kind, subject, outcome in duplicate_feedback(self._last_answer(db, number), source, original):
                self._give(db, number, kind, subject, outcome)
            issues.annotate(db, self.repo, number, confirmed_original=original if is_home else None)
            self._answer_again(db, number)

    def reject_duplicate(self, number: int, original: int, original_repo: str | None = None) -> None:
        source = original_repo or self.repo.name
        with self.audited(
            number, f"rejected the match with {'' if source == self.repo.name else source}#{original}"
        ) as db:
            self._give(db, number, "duplicate", issue_subject(source, original), "rejected")
            if source == self.repo.name and self._issue(db, number).duplicate_of == original:
                issues.annotate(db, self.repo, number, confirmed_original=None)
            self._correct_comment(db, number)

    def reject_fix(self, number: int, thread: int, thread_repo: str | None = None) -> None:
        with self.audited(number, f"rejected the fix from #{thread}") as db:
            self._give(db, number, "fix", issue_subject(thread_repo or self.repo.name, thread), "rejected")
            self._correct_comment(db, number)

    def call_wrong(self, number: int) -> None:
        """Rejects all that the bot said of the issue, and withdraws its comment."""
        with self.audited(number, "called the bot's answer wrong") as db:
            answer = self._last_answer(db, number)
            self._give(db, number, "comment", "", "rejected")
            shown = {label["name"] for label in answer.get("labels", []) if label["shown"]}
            confirmed = set(self._issue(db, number).labels)
            for name in (shown | labels.unconfirmed(db, self.repo, number)) - confirmed:
                self._reject_label(db, number, name)
            for match in answer.get("duplicates", []):
                if match["verdict"]:
                    self._give(db, number, "duplicate", issue_subject(match["repo"], match["number"]), "rejected")
            issues.annotate(db, self.repo, number, confirmed_original=None)
            self._correct_comment(db, number)

    def retriage(self, number: int) -> None:
        """Answers on the forge, even for an issue of the backlog or on the skip list."""
        with self.audited(number, "asked for a new answer") as db:
            feedback.withdraw(db, self.repo, number, "comment", "")
            self._answer_again(db, number)

    def mark_fix(self, number: int, comment_id: str) -> None:
        with self.audited(number, "marked a comment as the fix") as db:
            if comment_id not in {comment.id for comment in self._issue(db, number).comments}:
                raise UserError(f"#{number} has no such comment.")
            issues.annotate(db, self.repo, number, marked_fix=comment_id)

    def set_reviewed(self, number: int, *, reviewed: bool = True) -> None:
        """Takes the issue out of the inbox, or puts it back."""
        with self.audited(number, "cleared it from the inbox" if reviewed else "put it back in the inbox") as db:
            suggestions.change(db, self.repo, number, reviewed_at=self.now if reviewed else None)

    def approve(self, action_id: int) -> None:
        self._release(action_id, "approved", "held")

    def retry(self, action_id: int) -> None:
        self._release(action_id, "retried", "failed", "pending")

    def discard(self, action_id: int) -> None:
        action = self._action(action_id, *actions.UNSENT)
        with self.audited(action.number, f"discarded the {action.kind}") as db:
            actions.change(db, action, status="dropped", reason="discarded", actor=self.name, finished_at=self.now)

    @contextmanager
    def audited(self, number: int | None, words: str) -> Iterator[Connection]:
        with self.database.writing() as db:
            repos.lock(db, self.repo)
            if number is not None:
                self._issue(db, number)
            yield db
            feedback.add_audit_entry(db, self.repo, number, self.name, words, self.now)
        self.queue.enqueue("events", self.repo.name)
        self.queue.enqueue("actions", self.repo.name)

    def _issue(self, db: Connection, number: int) -> Issue:
        if issue := threads.by_number(db, self.repo, [number]).get(number):
            return issue
        raise UserError(f"{self.repo.name} has no issue #{number}.")

    def _action(self, action_id: int, *statuses: str) -> Action:
        with self.database.reading() as db:
            action = actions.find(db, self.repo, action_id)
        if action is None or action.status not in statuses:
            raise UserError("That action has been dealt with already.")
        return action

    def _release(self, action_id: int, verb: str, *statuses: str) -> None:
        action = self._action(action_id, *statuses)
        with self.audited(action.number, f"{verb} the {action.kind}") as db:
            actions.change(db, action, status="pending", attempts=0, due_at=self.now, actor=self.name, finished_at=None)

    def _last_answer(self, db: Connection, number: int) -> dict[str, Any]:
        last = suggestions.find(db, self.repo, number)
        return (last and last.answer) or {}

    def _give(self, db: Connection, number: int, kind: Kind, subject: str, outcome: Outcome) -> None:
        feedback.give(db, self.repo, number, kind, subject, outcome, Actor(self.name, self.now))

    def _reject_label(self, db: Connection, number: int, name: str) -> None:
        self._give(db, number, "label", name, "rejected")
        self._drop_label_actions(db, number, name)
        state = labels.states(db, self.repo, number).get(name)
        if name in labels.unconfirmed(db, self.repo, number):
            self._log_action(db, number, RemoveLabel(name=name))
        if state == "planned":
            labels.change(db, self.repo, number, name, state="removed")

    def _drop_label_actions(self, db: Connection, number: int, name: str) -> None:
        logged = actions.on_issue(db, self.repo, number)
        on_label = (action for action in logged if action.kind in ("label", "unlabel") and action.content == name)
        actions.drop_unsent(db, on_label, "a maintainer decided", self.now)

    def _log_action(self, db: Connection, number: int, payload: actions.Payload) -> None:
        actions.add(db, self.repo, number, payload, "pending", Cause(self.now, self.now, self.name))

    def _answer_again(self, db: Connection, number: int) -> None:
        suggestions.want(db, self.repo, number, self.now, wanted_by=self.name, delivery=None, backlog=False)

    def _correct_comment(self, db: Connection, number: int) -> None:
        """A rejection may change a comment that exists, but is no reason to write one."""
        on_issue = [
            action for action in actions.on_issue(db, self.repo, number) if action.kind in actions.COMMENT_KINDS
        ]
        if (reply := replies.find(db, self.repo, number)) and reply.forge_id:
            self._answer_again(db, number)
        elif any(action.status in actions.UNSENT for action in on_issue):
            suggestions.want(db, self.repo, number, self.now)
