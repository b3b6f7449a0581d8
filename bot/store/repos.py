"""Reads and writes the rows of repositories."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from bot.base.repo_names import forge_of, path_of
from bot.store import repo_renaming
from bot.store.tables import issues, metadata, repos
from classifier.text.references import Project

# Built once, as every triage runs it.
_BY_NAME = select(repos).where(repos.c.name == bindparam("name"))

# Built once, as every webhook runs it.
_EVERYTHING = select(repos).order_by(repos.c.id)


@dataclass(frozen=True)
class Repo:
    id: int
    name: str
    forge_id: str | None
    moved_to: str | None
    private: bool | None
    connected_at: datetime | None
    synced_at: datetime | None
    sync_state: dict[str, Any]
    revision: int
    caught_up_revision: int
    project_state: dict[str, Any] | None
    found: bool | None
    labels_read_at: datetime | None
    mirror_accounts: list[str] | None
    embedding_trouble: str | None
    attachments_revision: int

    @property
    def path(self) -> str:
        """OWNER/NAME on the forge today."""
        return self.moved_to or path_of(self.name)

    @property
    def project(self) -> Project:
        """After a move, people cite its issues under both paths."""
        return Project(self.name, frozenset([self.moved_to.lower()] if self.moved_to else []))

    def is_now_called(self, name: str) -> bool:
        return forge_of(self.name) in ("", forge_of(name)) and self.path.casefold() == path_of(name).casefold()


def names(db: Connection) -> list[str]:
    return list(db.scalars(select(repos.c.name).order_by(repos.c.name)))


def found_names(db: Connection) -> list[str]:
    return list(db.scalars(select(repos.c.name).filter_by(found=True)))


def everything(db: Connection) -> list[Repo]:
    return [Repo(*row) for row in db.execute(_EVERYTHING)]


def find(db: Connection, name: str) -> Repo | None:
    row = db.execute(_BY_NAME, {"name": name}).first()
    return Repo(*row) if row else None


def by_id(db: Connection, repo_id: int) -> Repo:
    return Repo(*db.execute(select(repos).filter_by(id=repo_id)).one())


def ensure(db: Connection, name: str) -> Repo:
    """Finds or creates the repository. A new name takes over the history of its former name, or of bare OWNER/NAME."""
    if repo := find(db, name):
        return repo
    if former := next((repo for repo in everything(db) if repo.is_now_called(name)), None):
        repo_renaming.rename(db, former.name, name)
    else:
        db.execute(insert(repos).values(name=name, sync_state={}, revision=0, caught_up_revision=0))
    return ensure(db, name)


def is_empty(db: Connection, repo: Repo) -> bool:
    """Whether it was never synced and holds no issue, as when a command has only looked it up."""
    return not repo.synced_at and db.scalar(select(issues.c.id).filter_by(repo_id=repo.id).limit(1)) is None


def remove_empty(db: Connection, repo: Repo) -> None:
    for table in reversed(metadata.sorted_tables):
        if "repo_id" in table.c:
            db.execute(delete(table).filter_by(repo_id=repo.id))
    db.execute(delete(repos).filter_by(id=repo.id))


def change(db: Connection, repo: Repo, **values: Any) -> None:
    db.execute(update(repos).where(repos.c.id == repo.id).values(**values))


def lock(db: Connection, repo: Repo) -> None:
    """Locks the repository's row until the transaction ends. On SQLite, other writers wait anyway."""
    db.execute(select(repos.c.id).where(repos.c.id == repo.id).with_for_update(key_share=True))


def next_revision(db: Connection, repo: Repo) -> int:
    """Increments the revision and returns it. This locks the row too, so revisions commit in order."""
    raised = update(repos).where(repos.c.id == repo.id).values(revision=repos.c.revision + 1)
    return int(db.execute(raised.returning(repos.c.revision)).scalar_one())
