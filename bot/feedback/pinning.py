"""A maintainer pins an answer to a group of crashes, unpins it, or undoes either."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import Connection

from bot.base.errors import UserError
from bot.comment.quoting import quote_answer
from bot.crashes import index
from bot.crashes.pins import PinFinder, first_to_post
from bot.feedback.maintainer import Maintainer
from bot.store import crashes, pins
from bot.store.pins import Pin

LONGEST_PINNED_REPLY = 4000


@dataclass(frozen=True)
class PinChange:
    """The ids of the group's pins before and after, which is all that `restore` needs."""

    before: list[int]
    after: list[int]


def pin(by: Maintainer, fingerprint: str, reply: str, seen: Collection[int] = ()) -> PinChange:
    """Pins the reply in place of the one that is given. Refuses unless the maintainer has `seen` the group's pins.

    The other answers of a merged group stay with their own traces, which get them again after a split.
    """
    reply = checked_reply(reply)
    index.catch_up(by.database, by.repo, by.config.frame_rules)
    with by.changing_answers(f"pinned an answer to the crash {fingerprint[:8]}") as db:
        reports = crashes.entries_showing(db, by.repo, crashes.group_of(db, by.repo, fingerprint))
        if not reports:
            raise UserError("No issue shows that crash any more.")
        replaced = _remove_given(db, by, fingerprint, seen)
        # On the commonest trace, a first pin stays with the group when a rare one is split off.
        ((commonest, _),) = Counter(reports[number].fingerprint for number in sorted(reports)).most_common(1)
        made = {"number": min(reports), "model_format": index.fingerprint_format(by.config.frame_rules)}
        for trace in [it.fingerprint for it in replaced] or [commonest or fingerprint]:
            pins.add(db, by.repo, fingerprint=trace, reply=reply, actor=by.name, pinned_at=by.now, **made)
        return PinChange(list(seen), [it.id for it in _own_pins(db, by, fingerprint)])


def unpin(by: Maintainer, fingerprint: str, seen: Collection[int]) -> PinChange:
    with by.changing_answers(f"unpinned the answer to the crash {fingerprint[:8]}") as db:
        _remove_given(db, by, fingerprint, seen)
        return PinChange(list(seen), [it.id for it in _own_pins(db, by, fingerprint)])


def restore(by: Maintainer, fingerprint: str, change: PinChange) -> None:
    """Undoes a change. Pins come back as they were, with their author and date."""
    with by.changing_answers(f"undid a change to the answer to the crash {fingerprint[:8]}") as db:
        _pins_as_seen(db, by, fingerprint, change.after)
        pins.set_removed(db, by.repo, change.after, by.now)
        pins.set_removed(db, by.repo, change.before, None)


def checked_reply(typed: str) -> str:
    """Returns the reply as it is stored, or raises `UserError` if it cannot be pinned."""
    reply = typed.replace("\r\n", "\n").replace("\0", "").strip()
    if not 0 < len(reply) <= LONGEST_PINNED_REPLY:
        raise UserError(f"A pinned answer takes 1 to {LONGEST_PINNED_REPLY:,} characters.")
    if not quote_answer(reply):
        raise UserError("That answer would post nothing, as comments leave out images and HTML. Add some text.")
    return reply


def _own_pins(db: Connection, by: Maintainer, fingerprint: str) -> list[Pin]:
    return PinFinder(db, [by.repo]).covering(fingerprint)


def _pins_as_seen(db: Connection, by: Maintainer, fingerprint: str, seen: Collection[int]) -> list[Pin]:
    current = _own_pins(db, by, fingerprint)
    if {it.id for it in current} != set(seen):
        change = f"{current[0].actor} has pinned another answer" if current else "The answer was unpinned"
        raise UserError(f"{change} since this page was loaded, so nothing was changed. Copy your text, and reload.")
    return current


def _remove_given(db: Connection, by: Maintainer, fingerprint: str, seen: Collection[int]) -> list[Pin]:
    """Removes the pins that hold the answer which the crash's page shows, and returns them."""
    current = _pins_as_seen(db, by, fingerprint, seen)
    shown = first_to_post(current) or next(iter(current), None)
    given = [it for it in current if shown and it.reply == shown.reply]
    pins.set_removed(db, by.repo, [it.id for it in given], by.now)
    return given
