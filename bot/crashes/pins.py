"""Finds the pinned answer that a crash gets."""

from collections.abc import Iterable, Sequence

from sqlalchemy import Connection

from bot.comment.quoting import quote_answer
from bot.store import crashes, pins
from bot.store.pins import Pin
from bot.store.repos import Repo


class PinFinder:
    """The pins of some repositories, of which the first is the crash's own. A pin covers its whole group."""

    def __init__(self, db: Connection, sources: Sequence[Repo]) -> None:
        self.pins = pins.active(db, sources)
        self._home = sources[0].id
        self._groups = crashes.groups_by_fingerprint(db, sources) if self.pins else {}

    def covering(self, fingerprint: str) -> list[Pin]:
        """Returns the pins on the fingerprint's group, in order of precedence: by repository, then newest first."""
        group = set(self._group(self._home, fingerprint))
        return [pin for pin in self.pins if not group.isdisjoint(self._group(pin.repo_id, pin.fingerprint))]

    def _group(self, repo_id: int, fingerprint: str) -> list[str]:
        return self._groups.get((repo_id, fingerprint), [fingerprint])


def first_to_post(candidates: Iterable[Pin]) -> Pin | None:
    """Passes over a pin that would post nothing, such as an image alone, so that it does not hide the known fix."""
    return next((pin for pin in candidates if quote_answer(pin.reply)), None)


def reply_for(db: Connection, sources: Sequence[Repo], fingerprint: str) -> str | None:
    """Returns the answer that is pinned to the crash's group, from the first of the repositories that has one."""
    pin = first_to_post(PinFinder(db, sources).covering(fingerprint))
    return pin.reply if pin else None
