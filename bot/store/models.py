"""Trained models. They are derived data: one that cannot be used is rebuilt from the stored issues."""

from dataclasses import dataclass, fields
from datetime import datetime

from sqlalchemy import Connection, delete, insert, select, update

from bot.store.repos import Repo
from bot.store.tables import models

KEPT = 3


@dataclass(frozen=True)
class StoredModel:
    id: int
    format: str
    # The repository's revision when training read it.
    revision: int
    issue_count: int
    trained_at: datetime


def live(db: Connection, repo: Repo) -> StoredModel | None:
    columns = (models.c[field.name] for field in fields(StoredModel))
    row = db.execute(select(*columns).filter_by(repo_id=repo.id, live=True).order_by(models.c.id.desc())).first()
    return StoredModel(*row) if row else None


def content(db: Connection, model: StoredModel) -> bytes:
    return bytes(db.scalar(select(models.c.content).filter_by(id=model.id)) or b"")


def add_live(db: Connection, repo: Repo, format: str, content: bytes, issue_count: int, now: datetime) -> None:
    db.execute(update(models).filter_by(repo_id=repo.id, live=True).values(live=False))
    described = {"format": format, "revision": repo.revision, "issue_count": issue_count, "trained_at": now}
    db.execute(insert(models).values(repo_id=repo.id, live=True, content=content, **described))
    newest = select(models.c.id).filter_by(repo_id=repo.id).order_by(models.c.id.desc()).limit(KEPT)
    db.execute(delete(models).where(models.c.repo_id == repo.id, models.c.id.not_in(newest)))


def retire(db: Connection, model: StoredModel) -> None:
    db.execute(update(models).filter_by(id=model.id).values(live=False))
