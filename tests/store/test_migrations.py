import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from bot.base.errors import UserError
from bot.cli.workspace import Workspace
from bot.issues.records import IssueRecord
from bot.store import issues, tables, threads


def test_the_migrations_build_exactly_the_tables_in_the_code(workspace):
    with workspace.database.reading() as db:
        assert compare_metadata(MigrationContext.configure(db), tables.metadata) == []


def test_a_database_from_a_newer_version_is_refused(workspace, environment):
    with workspace.database.writing() as db:
        db.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")

    with pytest.raises(UserError, match="newer dejabug"):
        Workspace(environment).stored_names()


def test_repositories_are_kept_apart_and_any_text_is_stored(workspace):
    first, second = workspace.repo("one"), workspace.repo("two")
    with workspace.database.writing() as db:
        issues.save(
            db, first, [IssueRecord(number=1, title="'; DROP TABLE issues; --", body="a\0b\ud800", labels=["x"])]
        )
        issues.save(db, second, [IssueRecord(number=1, title="标题")])
        (one,), (two,) = threads.everything(db, first), threads.everything(db, second)

    assert (one.title, one.body, one.labels) == ("'; DROP TABLE issues; --", "a\ufffdb\ufffd", ("x",))
    assert (two.title, two.labels) == ("标题", ())
