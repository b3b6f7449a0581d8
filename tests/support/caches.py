"""Work that every test would repeat, done once for the process."""

import sqlite3
from contextlib import closing
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import jinja2
from sqlalchemy import URL
from sqlalchemy.util import LRUCache
from werkzeug.routing import Rule

from bot.store import database
from bot.store.database import Database, database_url


class CompiledTemplates(jinja2.BytecodeCache):
    """Jinja checks each entry against the template's source."""

    def __init__(self):
        self._compiled = {}

    def load_bytecode(self, bucket):
        bucket.code = self._compiled.get((bucket.key, bucket.checksum))

    def dump_bytecode(self, bucket):
        self._compiled[bucket.key, bucket.checksum] = bucket.code


def share_compiled_templates():
    create, compiled = jinja2.Environment.__init__, CompiledTemplates()

    def create_with_cache(environment, *arguments, **options):
        create(environment, *arguments, **options)
        environment.bytecode_cache = compiled

    jinja2.Environment.__init__ = create_with_cache


class CompiledStatements:
    """SQLAlchemy's keys start with the engine's own dialect, so each test's engine would compile everything anew."""

    def __init__(self):
        self._compiled = LRUCache(5000)

    def get(self, key):
        return self._compiled.get((key[0].name, *key[1:]))

    def __setitem__(self, key, statement):
        self._compiled[key[0].name, *key[1:]] = statement


def share_compiled_statements():
    database.create_engine = partial(database.create_engine, execution_options={"compiled_cache": CompiledStatements()})


def compile_url_builders_on_first_use():
    """Werkzeug compiles two functions for each route of each app, and a test calls few of them."""
    compile_builder = Rule._compile_builder

    def lazily(rule, *options):
        compiled = cache(lambda: compile_builder(rule, *options))
        return lambda *arguments, **values: compiled()(*arguments, **values)

    Rule._compile_builder = lazily


def skip_migrations(environment):
    """Gives a new SQLite database the tables that the migrations made once."""
    url = database_url(environment)
    if url.get_backend_name() == "sqlite" and not Path(url.database).exists():
        environment.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        Path(url.database).touch(mode=0o600)
        Path(url.database).write_bytes(_migrated_database())


@cache
def _migrated_database():
    with TemporaryDirectory() as folder:
        path = f"{folder}/migrated.sqlite"
        Database(URL.create("sqlite", database=path)).close()
        with closing(sqlite3.connect(path)) as file:
            return file.serialize()
