"""What a maintainer can have the bot do. The dashboard and comment commands both come here.

Each deed is one transaction that also notes who did it. A deed that cannot be done raises `UserError`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from sqlalchemy import Connection

from bot.base.errors import UserError, did_you_mean
from bot.base.queue import Queue
from bot.config import RepoConfig
from bot.config.schema import LabelMode
from bot.feedback.forge_activity import duplicate_feedback
from bot.models.retrain import model_format, roll_back
from bot.models.training_requests import request_training
from bot.store import actions, feedback, issues, labels, pins, replies, repos, suggestions, threads
from bot.store.actions import Action, Cause
from bot.store.database import Database
from bot.store.feedback import Actor, Kind, Outcome, issue_subject
from bot.store.pins import PinnedCrash
from bot.store.repos import Repo
from classifier.issues import Issue

LONGEST_PINNED_REPLY = 4000


class Maintainer:
    def __init__(self, database: Database, queue: Queue, config: RepoConfig, repo: Repo, name: str, now: datetime):
        self._database, self._queue, self._config = database, queue, config
        self._repo, self._name, self._now = repo, name, now

    def accept_label(self, number: int, name: str) -> None:
        """Any of the repository's labels, suggested or not."""
        with self._audited(number, f"chose the label {name}") as db:
            existing = labels.existing(db, self._repo)
            if existing is not None and name not in existing:
                raise UserError(f"There is no label '{name}'.{did_you_mean(name, existing)}")
            shown = {label["name"] for label in self._last_answer(db, number).get("labels", []) if label["shown"]}
            was_suggested = name in shown | labels.ever_by_bot(db, self._repo, number)
            self._give(db, number, "label", name, "accepted" if was_suggested else "missed")
            self._drop_label_actions(db, number, name)
            if labels.choose(db, self._repo, number, name):
                self._log_action(db, number, "label", name)
            issues.mark_changed(db, self._repo, [number])

    def reject_label(self, number: int, name: str) -> None:
        """It comes off the issue only if the bot put it there and nobody confirmed it."""
        with self._audited(number, f"rejected the label {name}") as db:
            self._reject_label(db, number, name)
            self._correct_comment(db, number)

    def accept_duplicate(self, number: int, original: int, original_repo: str | None = None) -> None:
        """The bot's comment then says so. The issue stays open: closing is for people."""
        source = original_repo or self._repo.name
        is_home = source == self._repo.name
        with self._audited(number, f"marked it as a duplicate of {'' if is_home else source}#{original}") as db:
            if is_home and (original == number or not threads.by_number(db, self._repo, [original])):
                raise UserError(f"#{original} is not another issue of {self._repo.name}.")
            for kind, subject in feedback.on_issue(db, self._repo, number):
                if kind == "duplicate":
                    self._give(db, number, kind, subject, "rejected")
            for kind, subject, outcome in duplicate_feedback(self._last_answer(db, number), source, original):
                self._give(db, number, kind, subject, outcome)
            issues.annotate(db, self._repo, number, confirmed_original=original if is_home else None)
            self._answer_again(db, number)

    def reject_duplicate(self, number: int, original: int, original_repo: str | None = None) -> None:
        source = original_repo or self._repo.name
        with self._audited(
            number, f"rejected the match with {'' if source == self._repo.name else source}#{original}"
        ) as db:
            self._give(db, number, "duplicate", issue_subject(source, original), "rejected")
            if source == self._repo.name and self._issue(db, number).duplicate_of == original:
                issues.annotate(db, self._repo, number, confirmed_original=None)
            self._correct_comment(db, number)

    def reject_fix(self, number: int, thread: int, thread_repo: str | None = None) -> None:
        with self._audited(number, f"rejected the fix from #{thread}") as db:
            self._give(db, number, "fix", issue_subject(thread_repo or self._repo.name, thread), "rejected")
            self._correct_comment(db, number)

    def call_wrong(self, number: int) -> None:
        """Rejects all that the bot said of the issue, and withdraws its comment."""
        with self._audited(number, "called the bot's answer wrong") as db:
            answer = self._last_answer(db, number)
            self._give(db, number, "comment", "", "rejected")
            shown = {label["name"] for label in answer.get("labels", []) if label["shown"]}
            confirmed = set(self._issue(db, number).labels)
            for name in (shown | labels.unconfirmed(db, self._repo, number)) - confirmed:
                self._reject_label(db, number, name)
            for match in answer.get("duplicates", []):
                if match["verdict"]:
                    self._give(db, number, "duplicate", issue_subject(match["repo"], match["number"]), "rejected")
            issues.annotate(db, self._repo, number, confirmed_original=None)
            self._correct_comment(db, number)

    def retriage(self, number: int) -> None:
        """Answers on the forge, even for an issue of the backlog or on the skip list."""
        with self._audited(number, "asked for a new answer") as db:
            feedback.withdraw(db, self._repo, number, "comment", "")
            self._answer_again(db, number)

    def mark_fix(self, number: int, comment_id: str) -> None:
        with self._audited(number, "marked a comment as the fix") as db:
            if comment_id not in {comment.id for comment in self._issue(db, number).comments}:
                raise UserError(f"#{number} has no such comment.")
            issues.annotate(db, self._repo, number, marked_fix=comment_id)

    def set_reviewed(self, number: int, *, reviewed: bool = True) -> None:
        """Takes the issue out of the inbox, or puts it back."""
        with self._audited(number, "cleared it from the inbox" if reviewed else "put it back in the inbox") as db:
            suggestions.change(db, self._repo, number, reviewed_at=self._now if reviewed else None)

    def approve(self, action_id: int) -> None:
        self._release(action_id, "held", "approved")

    def retry(self, action_id: int) -> None:
        self._release(action_id, "failed", "retried")

    def discard(self, action_id: int) -> None:
        action = self._action(action_id, *actions.WAITING_FOR_A_PERSON)
        with self._audited(action.number, f"discarded the {action.kind}") as db:
            actions.change(db, action, status="dropped", reason="discarded", actor=self._name, finished_at=self._now)

    def pin(self, fingerprint: str, number: int, reply: str) -> None:
        """`number` is a report of that crash."""
        reply = reply.replace("\r\n", "\n").replace("\0", "").strip()
        if not 0 < len(reply) <= LONGEST_PINNED_REPLY:
            raise UserError(f"A pinned answer takes 1 to {LONGEST_PINNED_REPLY:,} characters.")
        with self._audited(number, f"pinned an answer to the crash {fingerprint[:8]}") as db:
            crash = PinnedCrash(fingerprint, number, model_format(self._config))
            pins.add(db, self._repo, crash, reply, self._name, self._now)

    def unpin(self, fingerprint: str) -> None:
        with self._audited(None, f"unpinned the answer to the crash {fingerprint[:8]}") as db:
            pins.remove(db, self._repo, fingerprint)

    def switch_label(self, name: str, mode: LabelMode) -> None:
        with self._audited(None, f"switched the label {name} to {mode}") as db:
            labels.switch(db, self._repo, name, mode)

    def retrain(self) -> None:
        request_training(self._database, self._queue, self._repo, self._now)
        with self._audited(None, "started a training"):
            pass

    def roll_back(self, version: int) -> None:
        roll_back(self._database, self._repo, self._config, version)
        with self._audited(None, f"made model {version} live"):
            pass

    @contextmanager
    def _audited(self, number: int | None, words: str) -> Iterator[Connection]:
        with self._database.writing() as db:
            repos.lock(db, self._repo)
            if number is not None:
                self._issue(db, number)
            yield db
            feedback.audit(db, self._repo, number, self._name, words, self._now)
        self._queue.enqueue("events", self._repo.name)
        self._queue.enqueue("actions", self._repo.name)

    def _issue(self, db: Connection, number: int) -> Issue:
        if issue := threads.by_number(db, self._repo, [number]).get(number):
            return issue
        raise UserError(f"{self._repo.name} has no issue #{number}.")

    def _action(self, action_id: int, *statuses: str) -> Action:
        with self._database.reading() as db:
            action = actions.find(db, self._repo, action_id)
        if action is None or action.status not in statuses:
            raise UserError("That action has been dealt with already.")
        return action

    def _release(self, action_id: int, status: str, verb: str) -> None:
        action = self._action(action_id, status)
        with self._audited(action.number, f"{verb} the {action.kind}") as db:
            actions.change(
                db, action, status="pending", attempts=0, due_at=self._now, actor=self._name, finished_at=None
            )

    def _last_answer(self, db: Connection, number: int) -> dict[str, Any]:
        last = suggestions.find(db, self._repo, number)
        return (last and last.answer) or {}

    def _give(self, db: Connection, number: int, kind: Kind, subject: str, outcome: Outcome) -> None:
        feedback.give(db, self._repo, number, kind, subject, outcome, Actor(self._name, self._now))

    def _reject_label(self, db: Connection, number: int, name: str) -> None:
        self._give(db, number, "label", name, "rejected")
        self._drop_label_actions(db, number, name)
        state = labels.states(db, self._repo, number).get(name)
        if name in labels.unconfirmed(db, self._repo, number):
            self._log_action(db, number, "unlabel", name)
        if state == "planned":
            labels.change(db, self._repo, number, name, state="removed")

    def _drop_label_actions(self, db: Connection, number: int, name: str) -> None:
        logged = actions.on_issue(db, self._repo, number)
        on_label = (action for action in logged if action.kind in ("label", "unlabel") and action.content == name)
        actions.drop_unsent(db, on_label, "a maintainer decided", self._now)

    def _log_action(self, db: Connection, number: int, kind: actions.Kind, content: str) -> None:
        actions.add(db, self._repo, number, kind, content, "pending", Cause(self._now, self._now, self._name))

    def _answer_again(self, db: Connection, number: int) -> None:
        suggestions.want(db, self._repo, number, self._now, wanted_by=self._name, delivery=None, backlog=False)

    def _correct_comment(self, db: Connection, number: int) -> None:
        """A rejection may change a comment that exists, but is no reason to write one."""
        on_issue = [
            action for action in actions.on_issue(db, self._repo, number) if action.kind in actions.COMMENT_KINDS
        ]
        if (reply := replies.find(db, self._repo, number)) and reply.forge_id:
            self._answer_again(db, number)
        elif any(action.status in actions.UNSENT for action in on_issue):
            suggestions.want(db, self._repo, number, self._now)
