"""Opens the database, brings its tables up to date, and hands out transactions."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Lock, local
from typing import Any

from sqlalchemy import URL, Connection, create_engine, event, func, make_url, select
from sqlalchemy.exc import ArgumentError

from bot.base.environment import Environment
from bot.base.errors import UserError
from bot.base.logs import keep_out_of_logs
from bot.store import migrating

SQLITE_FILE = "dejabug.sqlite"
JOBS_FILE = "jobs.sqlite"
SECONDS_TO_WAIT = 30
SQLITE_PRAGMAS = (f"busy_timeout={SECONDS_TO_WAIT * 1000}", "journal_mode=WAL", "foreign_keys=ON", "secure_delete=ON")


def database_url(environment: Environment) -> URL:
    if not environment.database_url:
        return URL.create("sqlite", database=str(environment.home / SQLITE_FILE))
    try:
        url = make_url(environment.database_url)
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgres", "postgresql"):
        raise UserError("DATABASE_URL should read postgresql://USER:PASSWORD@HOST/NAME. Unset it to use SQLite.")
    keep_out_of_logs(url.password)
    return url.set(drivername="postgresql+psycopg")


def database_exists(environment: Environment) -> bool:
    """Whether there is a database to open. A state folder that cannot be read is an error, and not an empty one."""
    with suppress(FileNotFoundError):
        return bool(environment.database_url or (environment.home / SQLITE_FILE).stat())
    return False


def make_private_home(environment: Environment) -> None:
    """Creates the state folder and its SQLite files where they are missing, closed to other users."""
    home = environment.home
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    for name in () if environment.database_url else (SQLITE_FILE, JOBS_FILE):
        # SQLite gives a journal the permissions of its database.
        if not (home / name).exists():
            (home / name).touch(mode=0o600)


class Database:
    def __init__(self, url: URL) -> None:
        self.is_sqlite = url.get_backend_name() == "sqlite"
        # Parameters hold issue text, which has no place in a log.
        self.engine = create_engine(url, pool_pre_ping=not self.is_sqlite, hide_parameters=True, max_overflow=30)
        if self.is_sqlite:
            event.listen(self.engine, "connect", _prepare_sqlite)
        self._reader, self._writer = local(), Lock()
        self._migrate()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """Within another `reading` of this thread, it is the same connection. Each query sees what is committed."""
        if connection := getattr(self._reader, "connection", None):
            yield connection
            return
        with self.engine.connect() as self._reader.connection:
            try:
                yield self._reader.connection
            finally:
                del self._reader.connection

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """Opens a read transaction, in which every query sees the same state."""
        with self.engine.connect() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def writing(self, *, lock: str | None = None) -> Iterator[Connection]:
        """Opens a write transaction. Those that name the same `lock` run one at a time; on SQLite, all do."""
        with self._turn(), self.engine.begin() as connection:
            if self.is_sqlite:
                # Taking the write lock late fails at once when another writer got in between.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            elif lock:
                connection.execute(select(func.pg_advisory_xact_lock(func.hashtext(lock))))
            yield connection

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """A writer that waits for SQLite polls ever more slowly, and a busy job would keep webhooks out."""
        is_taken = self.is_sqlite and self._writer.acquire(timeout=SECONDS_TO_WAIT)
        try:
            yield
        finally:
            if is_taken:
                self._writer.release()

    def close(self) -> None:
        self.engine.dispose()

    def _migrate(self) -> None:
        with self.reading() as connection:
            if migrating.is_current(connection):
                return
        with self.writing(lock="migrations") as connection:
            migrating.upgrade(connection)


def _prepare_sqlite(connection: Any, _record: Any) -> None:
    for pragma in SQLITE_PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")
