"""Runs the Alembic migrations in `migrations/` on a connection whose transaction is begun."""

from functools import cache
from pathlib import Path

from sqlalchemy import Connection, MetaData, Table, column, inspect, select

from bot.base.errors import UserError
from bot.store import tables

MIGRATIONS = Path(__file__).parent / "migrations"
VERSIONS = Table("alembic_version", MetaData())


def current_revision(db: Connection) -> str | None:
    return (
        db.scalar(select(column("version_num")).select_from(VERSIONS)) if inspect(db).has_table(VERSIONS.name) else None
    )


def is_current(db: Connection) -> bool:
    return current_revision(db) == _revisions()[-1]


def upgrade(db: Connection, revision: str = "head") -> None:
    # Alembic is slow to import, and most starts find the database current.
    from alembic import command
    from alembic.config import Config

    _refuse_newer(current_revision(db), "The database")
    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, revision)


def rebuild_at(db: Connection, revision: str) -> None:
    """Drops dejabug's tables, and no others, and makes them again as they were at that migration."""
    _refuse_newer(revision, "The backup")
    tables.metadata.drop_all(db)
    VERSIONS.drop(db)
    upgrade(db, revision)


def _refuse_newer(revision: str | None, what: str) -> None:
    if revision and revision not in _revisions():
        raise UserError(f"{what} was written by a newer dejabug. Upgrade dejabug to open it.")


@cache
def _revisions() -> list[str]:
    """Each migration's file is named after its revision, as in v0001_first.py."""
    return sorted(path.name[1:5] for path in (MIGRATIONS / "versions").glob("v*.py"))
