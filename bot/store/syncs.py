"""How each repository's sync is going, for any process to see."""

from dataclasses import asdict, dataclass
from datetime import datetime

from sqlalchemy import Connection, delete, insert, select

from bot.store import repos
from bot.store.repos import Repo
from bot.store.tables import syncs


@dataclass(frozen=True)
class SyncStatus:
    """A repository whose last sync went through has none."""

    # The list that a long sync is reading, or why it has stopped.
    message: str = ""
    done: int = 0
    total: int = 0
    ends_at: datetime | None = None
    failures: int = 0
    resume_at: datetime | None = None

    def is_resting(self, now: datetime) -> bool:
        return self.resume_at is not None and now < self.resume_at


def status(db: Connection, repo: Repo) -> SyncStatus:
    row = db.execute(select(syncs).filter_by(repo_id=repo.id)).first()
    return SyncStatus(*row[1:]) if row else SyncStatus()


def report(db: Connection, repo: Repo, new: SyncStatus | None) -> None:
    repos.lock(db, repo)
    db.execute(delete(syncs).filter_by(repo_id=repo.id))
    if new:
        db.execute(insert(syncs).values(repo_id=repo.id, **asdict(new)))
