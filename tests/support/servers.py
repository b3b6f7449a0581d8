"""Servers that a fresh machine lacks. `.ci/run` starts them, and then nothing may be skipped."""

import os
from contextlib import contextmanager
from uuid import uuid4

import pytest
from sqlalchemy import create_engine, make_url


def setting_or_skip(variable, what):
    if not os.environ.get(variable):
        pytest.skip(f"needs {what}: set {variable}")
    return os.environ[variable]


@contextmanager
def empty_postgres_database():
    url = make_url(setting_or_skip("DEJABUG_TEST_POSTGRES", "a PostgreSQL server"))
    name = f"test_{uuid4().hex}"
    engine = create_engine(url.set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT", pool_pre_ping=True)
    with engine.connect() as db:
        db.exec_driver_sql(f"CREATE DATABASE {name}")
    try:
        yield url.set(database=name).render_as_string(hide_password=False)
    finally:
        with engine.connect() as db:
            db.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
        engine.dispose()
