"""Answers that maintainers pinned to crashes."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, fields
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, bindparam, insert, select, update

from bot.store.repos import Repo
from bot.store.tables import pins


@dataclass(frozen=True)
class Pin:
    id: int
    repo_id: int
    fingerprint: str
    number: int
    reply: str
    actor: str
    pinned_at: datetime


# Built once, as every triage runs it.
_ACTIVE = (
    select(*(pins.c[field.name] for field in fields(Pin)))
    .where(pins.c.repo_id.in_(bindparam("repos", expanding=True)), pins.c.removed_at.is_(None))
    .order_by(pins.c.pinned_at.desc(), pins.c.id.desc())
)


def active(db: Connection, sources: Sequence[Repo]) -> list[Pin]:
    """Returns the pins in the order of the repositories, and within each the newest first."""
    ids = [repo.id for repo in sources]
    return sorted((Pin(*row) for row in db.execute(_ACTIVE, {"repos": ids})), key=lambda pin: ids.index(pin.repo_id))


def any_active(db: Connection) -> bool:
    return db.scalar(select(pins.c.id).filter_by(removed_at=None).limit(1)) is not None


def holders_of(db: Connection, reply: str) -> list[int]:
    """The ids of the repositories in which this answer is pinned."""
    return list(db.scalars(select(pins.c.repo_id).filter_by(reply=reply, removed_at=None).distinct()))


def add(db: Connection, repo: Repo, **values: Any) -> None:
    db.execute(insert(pins).values(repo_id=repo.id, **values))


def set_removed(db: Connection, repo: Repo, ids: Collection[int], removed_at: datetime | None) -> None:
    """Takes the pins off, or with None puts them back."""
    db.execute(update(pins).filter_by(repo_id=repo.id).where(pins.c.id.in_(ids)).values(removed_at=removed_at))


def move(db: Connection, pin: Pin, fingerprints: Sequence[str], model_format: str) -> None:
    """Moves the pin to the first fingerprint, and copies it to each of the others."""
    first, *others = ({"fingerprint": fingerprint, "model_format": model_format} for fingerprint in fingerprints)
    db.execute(update(pins).filter_by(id=pin.id).values(first))
    copied = {name: value for name, value in asdict(pin).items() if name != "id"}
    for other in others:
        db.execute(insert(pins).values(copied | other))
