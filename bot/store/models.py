"""Trained models. They are derived data: one that cannot be used is rebuilt from the stored issues."""

from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from bot.store import repos
from bot.store.repos import Repo
from bot.store.tables import models

KEPT = 5


@dataclass(frozen=True)
class StoredModel:
    id: int
    format: str
    # The repository's revision when training read it.
    revision: int
    issue_count: int
    trained_at: datetime
    live: bool
    summary: str
    figures: dict[str, Any]
    content_key: str


_DESCRIPTIONS = select(*(models.c[field.name] for field in fields(StoredModel))).order_by(models.c.id.desc())
_LIVE = _DESCRIPTIONS.filter_by(repo_id=bindparam("repo"), live=True)


def live(db: Connection, repo: Repo) -> StoredModel | None:
    row = db.execute(_LIVE, {"repo": repo.id}).first()
    return StoredModel(*row) if row else None


def versions(db: Connection, repo: Repo) -> list[StoredModel]:
    """Newest first."""
    return [StoredModel(*row) for row in db.execute(_DESCRIPTIONS.filter_by(repo_id=repo.id))]


def recipe(db: Connection, model: StoredModel) -> dict[str, Any]:
    return db.scalar(select(models.c.recipe).filter_by(id=model.id)) or {}


def add(db: Connection, repo: Repo, *, promote: bool, **values: Any) -> int:
    """Returns its id. The newest few are kept, and the live one however old."""
    row = insert(models).values(repo_id=repo.id, revision=repo.revision, live=False, **values)
    model_id: int = db.execute(row.returning(models.c.id)).scalar_one()
    if promote:
        make_live(db, repo, model_id)
    newest = select(models.c.id).filter_by(repo_id=repo.id).order_by(models.c.id.desc()).limit(KEPT)
    db.execute(delete(models).filter_by(repo_id=repo.id, live=False).where(models.c.id.not_in(newest)))
    return model_id


def make_live(db: Connection, repo: Repo, model_id: int) -> None:
    repos.lock(db, repo)
    db.execute(update(models).filter_by(repo_id=repo.id, live=True).values(live=False))
    db.execute(update(models).filter_by(repo_id=repo.id, id=model_id).values(live=True))


def discard(db: Connection, model: StoredModel) -> None:
    db.execute(delete(models).filter_by(id=model.id))
