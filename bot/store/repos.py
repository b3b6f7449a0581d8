"""Repositories: the row that everything else hangs from."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, insert, select, update

from bot.names import path_of
from bot.store.tables import repos


@dataclass(frozen=True)
class Repo:
    id: int
    name: str
    private: bool | None
    connected_at: datetime | None
    synced_at: datetime | None
    sync_state: dict[str, Any]
    revision: int

    @property
    def path(self) -> str:
        return path_of(self.name)


def names(db: Connection) -> list[str]:
    return list(db.scalars(select(repos.c.name).order_by(repos.c.name)))


def find(db: Connection, name: str) -> Repo | None:
    row = db.execute(select(repos).where(repos.c.name == name)).first()
    return Repo(*row) if row else None


def ensure(db: Connection, name: str) -> Repo:
    """History imported as OWNER/NAME, before there was a config, is taken over by FORGE:OWNER/NAME."""
    if repo := find(db, name):
        return repo
    if not db.execute(update(repos).where(repos.c.name == path_of(name)).values(name=name)).rowcount:
        db.execute(insert(repos).values(name=name, sync_state={}, revision=0))
    return ensure(db, name)


def change(db: Connection, repo: Repo, **values: Any) -> None:
    db.execute(update(repos).where(repos.c.id == repo.id).values(**values))


def lock(db: Connection, repo: Repo) -> None:
    """Until the transaction ends, the repository's other writers wait. On SQLite they already do."""
    db.execute(select(repos.c.id).where(repos.c.id == repo.id).with_for_update(key_share=True))


def next_revision(db: Connection, repo: Repo) -> int:
    """This locks the row too, so revisions commit in order."""
    raised = update(repos).where(repos.c.id == repo.id).values(revision=repos.c.revision + 1)
    return int(db.execute(raised.returning(repos.c.revision)).scalar_one())
