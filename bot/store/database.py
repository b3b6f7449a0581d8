"""Opens the database, brings its tables up to date, and hands out transactions."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config as AlembicConfig
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import URL, Connection, create_engine, event, func, make_url, select
from sqlalchemy.exc import ArgumentError

from bot.environment import Environment
from bot.errors import UserError

MIGRATIONS = Path(__file__).parent / "migrations"
SQLITE_PRAGMAS = ("busy_timeout=30000", "journal_mode=WAL", "foreign_keys=ON", "secure_delete=ON")


def database_url(environment: Environment) -> URL:
    environment.home.mkdir(parents=True, exist_ok=True)
    if not environment.database_url:
        return URL.create("sqlite", database=str(environment.home / "dejabug.sqlite"))
    try:
        url = make_url(environment.database_url)
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgres", "postgresql"):
        raise UserError("DATABASE_URL should read postgresql://USER:PASSWORD@HOST/NAME. Unset it to use SQLite.")
    return url.set(drivername="postgresql+psycopg")


class Database:
    def __init__(self, url: URL) -> None:
        # Parameters hold issue text, which has no place in a log.
        self.engine = create_engine(url, pool_pre_ping=True, hide_parameters=True, max_overflow=30)
        self.is_sqlite = url.get_backend_name() == "sqlite"
        if self.is_sqlite:
            event.listen(self.engine, "connect", _prepare_sqlite)
        self._migrate()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self.engine.connect() as connection:
            yield connection

    @contextmanager
    def writing(self, *, lock: str | None = None) -> Iterator[Connection]:
        """Transactions that name the same `lock` take turns. On SQLite, all do."""
        with self.engine.begin() as connection:
            if self.is_sqlite:
                # Taking the write lock late fails at once when another writer got in between.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            elif lock:
                connection.execute(select(func.pg_advisory_xact_lock(func.hashtext(lock))))
            yield connection

    def close(self) -> None:
        self.engine.dispose()

    def _migrate(self) -> None:
        config = AlembicConfig()
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        scripts = ScriptDirectory.from_config(config)
        with self.reading() as connection:
            current = MigrationContext.configure(connection).get_current_revision()
        if current == scripts.get_current_head():
            return
        if current and current not in {script.revision for script in scripts.walk_revisions()}:
            raise UserError("The database was written by a newer dejabug. Upgrade dejabug to open it.")
        with self.writing(lock="migrations") as connection:
            config.attributes["connection"] = connection
            command.upgrade(config, "head")


def _prepare_sqlite(connection: Any, _record: Any) -> None:
    for pragma in SQLITE_PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")
