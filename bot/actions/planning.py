"""Turns an answer into entries of the action log. Modes, the hourly cap and "one comment an issue" are decided here."""

from datetime import timedelta

from sqlalchemy import Connection

from bot.actions.comment import Comment, Withdrawal
from bot.actions.label import AddLabel
from bot.comment import Composer, Draft
from bot.comment.quoting import code
from bot.config import RepoConfig
from bot.store import actions, citations, labels, replies, repos
from bot.store.actions import COMMENT_KINDS, Action, Cause, Status
from bot.store.citations import NO_ID, Citation
from bot.store.repos import Repo
from bot.triage.triager import Answer
from classifier.issues import Issue

CAPPED = "the hourly cap was reached"
STATUS_IN_MODE: dict[str, Status] = {"comment": "pending", "approve": "held", "shadow": "shadow"}


class Planner:
    def __init__(
        self, config: RepoConfig, composer: Composer, db: Connection, repo: Repo, issue: Issue, cause: Cause
    ) -> None:
        self._db, self._repo, self._issue, self._cause = db, repo, issue, cause
        self._config, self._composer = config, composer
        self._logged = actions.on_issue(db, repo, issue.number)
        # A maintainer who asks for an answer has approved it.
        is_approved = cause.actor and self._config.mode == "approve"
        self._status: Status = "pending" if is_approved else STATUS_IN_MODE[self._config.mode]

    def plan(self, answer: Answer) -> str | None:
        """Returns the reason for silence, if that is the outcome."""
        is_held_back = self._status != "pending" or (self._config.paused and not self._cause.actor)
        if is_held_back and actions.must_retract(self._db, self._repo, self._issue.number):
            self._plan_retraction(answer)
            if not (self._status == "held" and answer.draft):
                return "text that its comment relied on was deleted"
        self._plan_labels(answer)
        return self._plan_comment(answer)

    def _plan_retraction(self, answer: Answer) -> None:
        """Deleted text comes off the forge in any mode, but nothing new goes there unapproved."""
        unsent = (action for action in self._logged if action.kind in COMMENT_KINDS)
        actions.drop_unsent(self._db, unsent, "a newer answer replaced it", self._cause.decided_at)
        note = self._composer.withdrawal(self._issue, answer.triage).markdown
        actions.add(self._db, self._repo, self._issue.number, Withdrawal(markdown=note), "pending", self._cause)

    def _plan_labels(self, answer: Answer) -> None:
        db, repo, number = self._db, self._repo, self._issue.number
        ruled_out = {a.content for a in self._logged if a.kind == "label"} | labels.states(db, repo, number).keys()
        cause = Cause(self._cause.asked_at, self._cause.decided_at, delivery=self._cause.delivery)
        for label in answer.triage.labels:
            is_wanted = self._config.labels.mode_of(label.name, answer.steering.label_switches) == "apply"
            if label.shown and is_wanted and label.name not in ruled_out and not self._issue.is_closed:
                actions.add(db, repo, number, AddLabel(name=label.name), self._status, cause)
                if self._status != "shadow":
                    labels.plan(db, repo, number, label.name)

    def _plan_comment(self, answer: Answer) -> str | None:
        db, repo, number, draft = self._db, self._repo, self._issue.number, answer.draft
        reply = replies.find(db, repo, number)
        if reply and reply.deleted:
            return "a person deleted the bot's comment"
        earlier = [action for action in self._logged if action.kind in COMMENT_KINDS]
        kind = Comment if draft else Withdrawal
        silence = None if draft else "nothing was likely enough"
        if draft is None and earlier and self._was_heeded(earlier[-1]):
            return silence
        if draft is None and reply:
            draft = self._composer.withdrawal(self._issue, answer.triage)
        # A maintainer can take a comment back in shadow mode too.
        status = "pending" if kind is Withdrawal and self._cause.actor else self._status
        last = earlier[-1] if earlier else None
        if draft and last and last.content == draft.markdown and last.status in ("done", status):
            return silence
        actions.drop_unsent(db, earlier, "a newer answer replaced it", self._cause.decided_at)
        if draft is None:
            return silence
        if not (earlier or reply or self._cause.actor) and self._is_capped():
            return CAPPED
        self._cite(actions.add(db, repo, number, kind(markdown=draft.markdown), status, self._cause), draft)
        return silence

    def _was_heeded(self, last: Action) -> bool:
        """A comment that only suggested labels has nothing left to say once they are set, but it was right."""
        if self._cause.actor or last.status != "done" or citations.of_action(self._db, last):
            return False
        return any(code(name) in last.content for name in self._issue.labels)

    def _cite(self, action_id: int, draft: Draft) -> None:
        cited: dict[tuple[str, int], str | None] = dict.fromkeys(draft.names)
        if fix := draft.quotes:
            cited[fix.repo, fix.thread.number] = fix.source.id or NO_ID
        for (name, number), quoted in cited.items():
            if source := repos.find(self._db, name):
                citations.add(self._db, action_id, Citation(source, number, quoted))

    def _is_capped(self) -> bool:
        hour_ago = self._cause.decided_at - timedelta(hours=1)
        return actions.issues_first_answered(self._db, self._repo, hour_ago) >= self._config.max_comments_per_hour
