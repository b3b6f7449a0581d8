"""Records a decision in the action log: only what differs from the forge, with the status that the mode gives it."""

import hashlib
from dataclasses import replace

from sqlalchemy import Connection

from bot.actions.assignment import Assign
from bot.actions.comment import Comment, Question, Withdrawal
from bot.actions.label import AddLabel
from bot.answer.storage import cited_by
from bot.comment import Composer
from bot.comment.quoting import code
from bot.decision import Decision, Skip
from bot.store import actions, citations, issue_labels, pins, replies, repos
from bot.store.actions import COMMENT_KINDS, LABEL_KINDS, UNSENT, Action, Cause, Status
from bot.store.citations import NO_ID, Citation
from bot.store.repos import Repo
from classifier.answer import Answer, Silence
from classifier.issues import Issue
from classifier.traces import Reading

REPLACED = "a newer answer replaced it"


class Planner:
    """Plans for one issue, in one transaction. Only `Maintainer.approve` releases an action that is held."""

    def __init__(self, db: Connection, repo: Repo, issue: Issue, composer: Composer, cause: Cause) -> None:
        self._db, self._repo, self._issue, self._composer, self._cause = db, repo, issue, composer, cause
        self._logged = actions.on_issue(db, repo, issue.number)
        self._comments = [action for action in self._logged if action.kind in COMMENT_KINDS]

    def plan(self, decision: Decision) -> None:
        status = self._status(is_sure=decision.is_sure or decision.withdraws)
        if decision.silence is Silence.DISPUTED and status == "held":
            # Taking a claim back says nothing new, so it needs no approval.
            status = "pending"
        self._drop_outdated_replies(decision.answer.reply.text if decision.answer.reply else None)
        must_retract = actions.must_retract(self._db, self._repo, self._issue.number)
        if must_retract and not (decision.comment and status == "pending"):
            # Deleted text comes off the forge in any mode, but nothing new goes there unapproved.
            self._drop(self._comments, REPLACED)
            self.withdraw(decision.answer.reading, "pending")
        if decision.silence is Skip.CLOSED:
            self._drop([action for action in self._logged if action.status == "held"], Skip.CLOSED)
        if decision.is_skipped:
            return
        self._plan_labels(decision.labels_to_apply, status)
        if decision.comment:
            self._plan_comment(decision, status)
        elif decision.withdraws and not must_retract:
            self._plan_withdrawal(decision, status)

    def plan_assignment(self, login: str) -> None:
        """Once only, so that a person's unassigning stands."""
        if not any(action.kind == Assign.kind for action in self._logged):
            status, cause = self._status(is_sure=False), replace(self._cause, actor=None)
            actions.add(self._db, self._repo, self._issue.number, Assign(login=login), status, cause)

    def correct(self, decision: Decision, wrong: list[Action], *, stands_as_answered: bool) -> None:
        """Take rejected text out of the `wrong` comments. `decision` is the stored answer without it.

        What is on the forge or on its way changes at once, as that adds nothing. If it came from an older answer
        than the stored one, it is withdrawn whole: the newer text was never approved.
        """
        for action in wrong:
            self._drop([action], REPLACED)
            status: Status = "held" if action.status == "held" else "pending"
            if decision.comment and (stands_as_answered or status == "held"):
                # A first comment stays subject to the pause and the cap, unless a person sent it.
                cause = self._cause if action.status == "done" else replace(self._cause, actor=action.actor)
                self._comment(decision, status, cause)
            elif status == "pending" or len(wrong) == 1:
                self.withdraw(decision.answer.reading, status)

    def withdraw(self, reading: Reading, status: Status) -> None:
        """Replace the bot's comment, if there is one, with a note that it no longer holds."""
        if replies.find(self._db, self._repo, self._issue.number):
            note = Withdrawal(markdown=self._composer.withdrawal(self._issue, reading))
            actions.add(self._db, self._repo, self._issue.number, note, status, self._cause)

    def _status(self, *, is_sure: bool) -> Status:
        config = self._composer.config
        if config.mode == "shadow":
            return "shadow"
        return "held" if config.mode == "approve" and not (is_sure and config.hold == "unsure") else "pending"

    def _plan_labels(self, wanted: tuple[str, ...], comment_status: Status) -> None:
        db, repo, number = self._db, self._repo, self._issue.number
        logged = [action for action in self._logged if action.kind in LABEL_KINDS]
        own = [action for action in logged if action.kind == AddLabel.kind and not action.actor]
        self._drop([action for action in own if action.content not in wanted], "the label is no longer to be applied")
        ruled_out = {action.content for action in logged} | issue_labels.states(db, repo, number).keys()
        for name in (name for name in wanted if name not in ruled_out):
            # The label that says "we have asked" waits as long as the question does.
            status = comment_status if name == self._composer.config.ask_label else self._status(is_sure=True)
            actions.add(db, repo, number, AddLabel(name=name), status, replace(self._cause, actor=None))

    def _plan_comment(self, decision: Decision, status: Status) -> None:
        if not self._is_newest_text(decision.comment, status):
            self._drop_overtaken(status)
            if not self._is_newest_text(decision.comment, "done"):
                self._comment(decision, status, self._cause)

    def _plan_withdrawal(self, decision: Decision, status: Status) -> None:
        note = self._composer.withdrawal(self._issue, decision.answer.reading)
        if not self._is_newest_text(note, status):
            self._drop_overtaken(status)
            if not (self._is_newest_text(note, "done") or self._suggested_labels_are_set()):
                self.withdraw(decision.answer.reading, status)

    def _is_newest_text(self, text: str | None, status: Status) -> bool:
        """Whether the newest comment that was not dropped has this text, and has come as far as this status."""
        kept = [
            action
            for action in actions.comments_on(self._db, self._repo, self._issue.number)
            if action.status != "dropped"
        ]
        # One that the forge refused is tried again only on a maintainer's word.
        on_its_way = ("pending",) if self._cause.actor else ("pending", "failed")
        as_far = ("done", status, *(on_its_way if status in UNSENT else ()))
        return bool(kept) and kept[-1].content == text and kept[-1].status in as_far

    def _drop_overtaken(self, status: Status) -> None:
        """Drop the comments that are overtaken. One that is approved is not overtaken by one that is not."""
        self._drop([a for a in self._comments if status != "held" or a.status != "pending"], REPLACED)

    def _drop_outdated_replies(self, reply: str | None) -> None:
        """An answer that was unpinned or reworded is not posted, even where the comment was approved."""
        for action in (action for action in self._comments if action.status in UNSENT):
            cited = citations.project_items_of(self._db, action)
            if any(item.kind == "reply" and item.key != _digest(reply or "") for item in cited):
                self._drop([action], REPLACED)

    def _suggested_labels_are_set(self) -> bool:
        """A comment that only suggested labels has nothing left to say once they are set, but it was right."""
        posted = [action for action in self._comments if action.status == "done"]
        if self._cause.actor or not posted or citations.of_action(self._db, posted[-1]):
            return False
        return any(code(name) in posted[-1].content for name in self._issue.labels)

    def _comment(self, decision: Decision, status: Status, cause: Cause) -> None:
        assert decision.comment
        db, said = self._db, decision.answer
        comment = (Question if said.asks else Comment)(markdown=decision.comment)
        action_id = actions.add(db, self._repo, self._issue.number, comment, status, cause)
        for citation in self._citations(said):
            citations.add(db, action_id, citation)
        if said.change and said.change.number and (source := repos.find(db, said.change.repo)):
            citations.add_project_item(db, action_id, source, "change", said.change.number)
        if said.section and said.section.key:
            citations.add_project_item(db, action_id, self._repo, "page", said.section.key)
        if said.reply:
            holders = pins.holders_of(db, said.reply.text)
            source = repos.by_id(db, holders[0]) if holders and self._repo.id not in holders else self._repo
            citations.add_project_item(db, action_id, source, "reply", _digest(said.reply.text))

    def _citations(self, said: Answer) -> list[Citation]:
        quoted: dict[tuple[str, int], str | None] = dict.fromkeys(cited_by(said))
        if (fix := said.fix) and fix.source == "thread" and fix.number is not None:
            quoted[fix.repo, fix.number] = fix.key or NO_ID
        found = ((repos.find(self._db, name), number, comment_id) for (name, number), comment_id in quoted.items())
        return [Citation(source, number, comment_id) for source, number, comment_id in found if source]

    def _drop(self, overtaken: list[Action], reason: str) -> None:
        actions.drop_unsent(self._db, overtaken, reason, self._cause.decided_at)


def _digest(reply: str) -> str:
    return hashlib.sha256(reply.encode()).hexdigest()[:16]
