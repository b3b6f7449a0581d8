"""The one decision. The service, every replay and every preview call `decide`."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum

from bot.answer.public_json import Json, answer_json
from bot.comment import Composer
from bot.config import RepoConfig
from bot.config.schema import LabelMode
from bot.issues.records import is_bot_login
from classifier.answer import Answer, Known, Silence
from classifier.issues import Issue
from classifier.patterns import matches_any
from classifier.report import Report


class Skip(StrEnum):
    """Why nothing is posted, whatever the answer says. Each completes "No comment, as ..."."""

    # The issue is left alone.
    PAUSED = "the repository is paused"
    BACKLOG = "it was filed before the bot could answer"
    CLOSED = "the issue is closed"
    BY_BOT = "a bot filed it"
    SKIPPED_AUTHOR = "its author is on the skip list"
    SKIPPED_LABEL = "one of its labels is on the skip list"
    SKIPPED_TITLE = "its title is on the skip list"
    # It may be labelled, but gets no comment.
    DELETED = "a person deleted the bot's comment"
    DISCARDED = "a maintainer discarded the bot's comment"
    ASKED_ALREADY = "it has asked once, and found nothing in the reply"
    EMPTY_TEMPLATE = "the repository's own template gave no text"


@dataclass(frozen=True)
class History:
    """What has happened to an issue. The defaults are those of a new one, where nobody has set anything."""

    known: Known = field(default_factory=Known)
    label_switches: Mapping[str, LabelMode] = field(default_factory=dict)
    filed_by_bot: bool = False
    # Someone asked the bot directly, so no skip rule applies, and no issue is there to correct the answer on.
    is_question: bool = False
    question_was_answered: bool = False
    is_paused: bool = False
    is_backlog: bool = False
    asked_by_maintainer: bool = False
    comment_was_deleted: bool = False
    comment_was_discarded: bool = False
    # The posted comment relies on text that was deleted since.
    must_retract: bool = False

    def known_with(self, composer: Composer) -> Known:
        """All that the answer needs to know, with what the repository's settings add."""
        config, known = composer.config, self.known

        def pinned_reply(report: Report) -> str | None:
            return known.pinned_reply(report) or composer.set_answer(report)

        def label_mode(name: str) -> str:
            return config.labels.mode_of(name, self.label_switches)

        return replace(known, label_mode=label_mode, pinned_reply=pinned_reply, may_ask=known.may_ask and config.ask)


@dataclass(frozen=True)
class Decision:
    """Either `comment` or `silence` is set."""

    answer: Answer
    silence: Skip | Silence | None = None
    comment: str | None = None
    labels_to_apply: tuple[str, ...] = ()
    # The issue is left alone: neither labelled nor commented on.
    is_skipped: bool = False
    # There is nothing to say, so a comment that stands no longer holds.
    withdraws: bool = False

    @property
    def is_sure(self) -> bool:
        """Whether the comment leads with a duplicate, or gives the maintainers' own reply."""
        return bool(self.comment and (self.answer.duplicate or self.answer.reply))

    def as_json(self) -> Json:
        return answer_json(self.answer, self.comment, self.silence)


def decide(issue: Issue, answer: Answer, composer: Composer, history: History) -> Decision:
    """Decide what to do with the answer, under the settings of the composer's repository."""
    config = composer.config
    if reason := _reason_to_skip(issue, config, history):
        return Decision(answer, reason, is_skipped=True)
    applied = (name for name in answer.shown_labels if config.labels.mode_of(name, history.label_switches) == "apply")
    decision = Decision(answer, labels_to_apply=() if issue.is_closed else tuple(applied))
    if history.question_was_answered and not (
        history.known.rejected_by or history.must_retract or answer.says_more_than_labels
    ):
        # The reply would make no sense without the question, so that stays.
        return replace(decision, silence=Skip.ASKED_ALREADY)
    if history.comment_was_deleted or history.comment_was_discarded:
        return replace(decision, silence=Skip.DELETED if history.comment_was_deleted else Skip.DISCARDED)
    if not (answer.says_more_than_labels or answer.asks or answer.named_labels):
        return replace(decision, silence=answer.silence or Silence.REJECTED, withdraws=True)
    if comment := composer.compose(issue, answer, with_footer=not history.is_question):
        waiting = (config.ask_label,) if config.ask_label and answer.asks else ()
        return Decision(answer, None, comment, decision.labels_to_apply + waiting)
    return replace(decision, silence=Skip.EMPTY_TEMPLATE, withdraws=True)


def _reason_to_skip(issue: Issue, config: RepoConfig, history: History) -> Skip | None:
    if history.asked_by_maintainer or history.is_question:
        return None
    if history.is_paused:
        return Skip.PAUSED
    if history.must_retract:
        # A comment that relies on deleted text is rewritten, even on an issue that would now be skipped.
        return None
    skip, author = config.skip, issue.author or ""
    rules = {
        Skip.BACKLOG: history.is_backlog,
        Skip.CLOSED: issue.is_closed,
        Skip.BY_BOT: skip.bots and (history.filed_by_bot or is_bot_login(author)),
        Skip.SKIPPED_AUTHOR: matches_any(author, skip.authors),
        Skip.SKIPPED_LABEL: any(matches_any(label, skip.labels) for label in issue.labels),
        Skip.SKIPPED_TITLE: matches_any(issue.title, skip.titles),
    }
    return next((reason for reason, applies in rules.items() if applies), None)
