"""The one decision. The service, every replay and every preview call `decide`."""

from dataclasses import dataclass, replace

from bot.answer import Answer
from bot.answer.public_json import Json, answer_json
from bot.comment import Composer
from bot.decision.history import History
from bot.decision.news import news_in
from bot.decision.overruling import overrule, with_matches, without_shown_change
from bot.decision.questions import what_to_ask
from bot.decision.silence import Silence
from bot.decision.skip_rules import reason_not_to_post, reason_to_skip
from classifier.answers import Triage
from classifier.issues import Issue


@dataclass(frozen=True)
class Decision:
    """Either `comment` or `silence` is set."""

    answer: Answer
    silence: Silence | None = None
    comment: str | None = None
    # The part of the answer that the comment gives.
    said: Answer | None = None
    labels_to_apply: tuple[str, ...] = ()
    # The issue is left alone: neither labelled nor commented on.
    is_skipped: bool = False
    # There is nothing to say, so a comment that stands no longer holds.
    withdraws: bool = False

    @property
    def is_sure(self) -> bool:
        """Whether the comment leads with a duplicate, or gives the maintainers' own reply."""
        return bool(self.said and (self.said.duplicate or self.said.reply))

    def as_json(self) -> Json:
        """The public JSON. A verdict there promises a mention in the comment, so a skipped issue has none."""
        answer = self.answer
        if self.is_skipped:
            answer = with_matches(answer, [replace(match, verdict=None) for match in answer.duplicates])
        if not self.comment:
            answer = without_shown_change(answer)
        return answer_json(answer, self.comment, self.silence)


def decide(issue: Issue, found: Triage, composer: Composer, history: History) -> Decision:
    """Decide what to say and do about the issue, under the settings of the composer's repository."""
    config, unruled = composer.config, Answer.of(found)
    answer = overrule(issue, unruled, config, history)
    if answer.change and not composer.words_changes(issue, found.reading):
        answer = without_shown_change(answer)
    reply = history.pinned_reply or composer.set_answer(issue, found.reading)
    answer = replace(answer, reply=reply, is_pinned=bool(history.pinned_reply))
    if reason := reason_to_skip(issue, config, history):
        return Decision(answer, reason, is_skipped=True)

    applied = (name for name in answer.shown_labels if config.labels.mode_of(name, history.label_switches) == "apply")
    decision = Decision(answer, labels_to_apply=() if issue.is_closed else tuple(applied))
    was_called_wrong = history.rejected.whole_answer and not answer.is_confirmed
    asking = replace(answer, asks=what_to_ask(issue, answer, composer.repo, config, history))
    said = Silence.REJECTED if was_called_wrong else news_in(issue, asking, config, history)
    if history.question_was_answered and not (was_called_wrong or history.must_retract or _is_an_answer(said)):
        # The reply would make no sense without the question, so that stays.
        return replace(decision, silence=Silence.ASKED_ALREADY)
    if reason := reason_not_to_post(history):
        return replace(decision, silence=reason)
    if isinstance(said, Silence):
        reason = _what_was_overruled(unruled, history) if said is Silence.NOTHING_LIKELY else None
        return replace(decision, silence=reason or said, withdraws=True)
    if comment := composer.compose(issue, said, with_footer=not history.is_question):
        waiting = (config.ask_label,) if config.ask_label and said.asks else ()
        return Decision(asking, None, comment, said, decision.labels_to_apply + waiting)
    return replace(decision, silence=Silence.EMPTY_TEMPLATE, withdraws=True)


def _is_an_answer(said: Answer | Silence) -> bool:
    return isinstance(said, Answer) and said.says_more_than_labels


def _what_was_overruled(found: Answer, history: History) -> Silence | None:
    """Give the reason why nothing is left of what the model found, if it found anything."""
    matches, labels = [(match.repo, match.issue.number) for match in found.likely_matches], found.shown_labels
    if any(key in history.rejected.matches for key in matches) or any(x in history.rejected.labels for x in labels):
        return Silence.REJECTED
    if matches:
        return Silence.RELATED_SETTING
    if any(history.label_switches.get(name) == "off" for name in labels):
        return Silence.LABELS_SWITCHED_OFF
    return Silence.NO_NEWS if labels else None
