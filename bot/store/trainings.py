"""How each repository's latest training is going, for any process to see."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal

from sqlalchemy import Connection, delete, insert, select, update

from bot.store import repos
from bot.store.repos import Repo
from bot.store.tables import trainings

State = Literal["queued", "running", "finished", "failed"]
# A `dejabug train` that was killed cannot say so.
SHOWN_AS_RUNNING_FOR = timedelta(minutes=10)


@dataclass(frozen=True)
class Training:
    repo_id: int
    state: State
    started_at: datetime
    updated_at: datetime
    message: str
    done: int
    total: int

    def is_under_way(self, now: datetime) -> bool:
        """For display only: the queue decides what runs."""
        return self.state == "queued" or (self.state == "running" and now - self.updated_at < SHOWN_AS_RUNNING_FOR)


def latest(db: Connection, repo: Repo) -> Training | None:
    row = db.execute(select(trainings).filter_by(repo_id=repo.id)).first()
    return Training(*row) if row else None


def begin(db: Connection, repo: Repo, state: State, message: str, now: datetime) -> None:
    repos.lock(db, repo)
    db.execute(delete(trainings).filter_by(repo_id=repo.id))
    times = {"started_at": now, "updated_at": now}
    db.execute(insert(trainings).values(repo_id=repo.id, state=state, message=message, done=0, total=0, **times))


def report(db: Connection, repo: Repo, now: datetime, **values: Any) -> None:
    db.execute(update(trainings).filter_by(repo_id=repo.id).values(updated_at=now, **values))
