"""A maintainer pins an answer to a crash, or unpins it."""

from bot.base.errors import UserError
from bot.feedback.maintainer import Maintainer
from bot.models.retrain import model_format
from bot.store import pins
from bot.store.pins import PinnedCrash

LONGEST_PINNED_REPLY = 4000


def pin(by: Maintainer, fingerprint: str, number: int, reply: str) -> None:
    """Pins the reply. `number` is a report of that crash."""
    reply = reply.replace("\r\n", "\n").replace("\0", "").strip()
    if not 0 < len(reply) <= LONGEST_PINNED_REPLY:
        raise UserError(f"A pinned answer takes 1 to {LONGEST_PINNED_REPLY:,} characters.")
    with by.audited(number, f"pinned an answer to the crash {fingerprint[:8]}") as db:
        pins.add(db, by.repo, PinnedCrash(fingerprint, number, model_format(by.config)), reply, by.name, by.now)


def unpin(by: Maintainer, fingerprint: str) -> None:
    with by.audited(None, f"unpinned the answer to the crash {fingerprint[:8]}") as db:
        pins.remove(db, by.repo, fingerprint)
