"""Trained models. They are derived data: one that cannot be used is rebuilt from the stored issues."""

from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from bot.store import repos
from bot.store.repos import Repo
from bot.store.tables import models

KEPT = 5


@dataclass(frozen=True)
class StoredModel:
    id: int
    version: int
    previous_version: int | None
    format: str
    # The repository's revision when training read it.
    revision: int
    issue_count: int
    trained_at: datetime
    live: bool
    held: bool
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
    """Stores a model and returns its version. The newest few are kept, as are the live one and the one before it."""
    repos.lock(db, repo)
    version: int = (db.scalar(select(func.max(models.c.version)).filter_by(repo_id=repo.id)) or 0) + 1
    db.execute(insert(models).values(repo_id=repo.id, version=version, revision=repo.revision, live=False, **values))
    if promote:
        make_live(db, repo, version)
    current = live(db, repo)
    fallback = current and current.previous_version
    for model in versions(db, repo)[KEPT:]:
        if not model.live and model.version != fallback:
            discard(db, model)
    return version


def make_live(db: Connection, repo: Repo, version: int, *, held: bool = False) -> None:
    """Makes the version live. What it replaces is noted only if older, so no rollback undoes a rollback."""
    repos.lock(db, repo)
    replaced = live(db, repo)
    noted = {"previous_version": replaced.version} if replaced and replaced.version < version else {}
    db.execute(update(models).filter_by(repo_id=repo.id, live=True).values(live=False, held=False))
    db.execute(update(models).filter_by(repo_id=repo.id, version=version).values(live=True, held=held, **noted))


def release_hold(db: Connection, repo: Repo) -> None:
    db.execute(update(models).filter_by(repo_id=repo.id, held=True).values(held=False))


def discard(db: Connection, model: StoredModel) -> None:
    db.execute(delete(models).filter_by(id=model.id))
