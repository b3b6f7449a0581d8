"""Runs the Alembic migrations in `migrations/` on a connection whose transaction is begun."""

from functools import cache
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, MetaData, Table

from bot.base.errors import UserError
from bot.store import tables

MIGRATIONS = Path(__file__).parent / "migrations"


def current_revision(db: Connection) -> str | None:
    return MigrationContext.configure(db).get_current_revision()


def is_current(db: Connection) -> bool:
    return current_revision(db) == _scripts().get_current_head()


def upgrade(db: Connection, revision: str = "head") -> None:
    _refuse_newer(current_revision(db), "The database")
    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, revision)


def rebuild_at(db: Connection, revision: str) -> None:
    """Drops dejabug's tables, and no others, and makes them again as they were at that migration."""
    _refuse_newer(revision, "The backup")
    tables.metadata.drop_all(db)
    Table("alembic_version", MetaData()).drop(db)
    upgrade(db, revision)


def _refuse_newer(revision: str | None, what: str) -> None:
    if revision and revision not in {script.revision for script in _scripts().walk_revisions()}:
        raise UserError(f"{what} was written by a newer dejabug. Upgrade dejabug to open it.")


@cache
def _scripts() -> ScriptDirectory:
    return ScriptDirectory(MIGRATIONS)
