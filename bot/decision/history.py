"""What is on record about an issue and its repository, as far as it bears on the decision."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from bot.config.schema import LabelMode
from classifier.answers import Match


@dataclass(frozen=True)
class Rejections:
    """What maintainers called wrong. Issues are given by repository and number."""

    whole_answer: bool = False
    labels: Collection[str] = ()
    matches: Collection[tuple[str, int]] = ()
    fixes: Collection[tuple[str, int]] = ()


@dataclass(frozen=True)
class History:
    """The defaults are those of a new issue in a repository where nobody has set anything."""

    label_switches: Mapping[str, LabelMode] = field(default_factory=dict)
    pinned_reply: str | None = None
    filed_by_bot: bool = False
    # Someone asked the bot directly, so no skip rule applies, and no issue is there to correct the answer on.
    is_question: bool = False
    had_labels: Collection[str] = ()
    rejected: Rejections = Rejections()
    # The original that a maintainer named.
    confirmed: Match | None = None

    # The bot asks once: its question can be reworded while it stands, until the reporter replies.
    may_ask: bool = True
    question_was_answered: bool = False

    is_paused: bool = False
    is_backlog: bool = False
    asked_by_maintainer: bool = False
    comment_was_deleted: bool = False
    comment_was_discarded: bool = False
    # The posted comment relies on text that was deleted since.
    must_retract: bool = False
