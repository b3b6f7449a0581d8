import gzip
from dataclasses import replace

import pytest
from sqlalchemy import select

from bot.cli.workspace import Workspace
from bot.feedback import pinning, tuning
from bot.issues.records import IssueRecord
from bot.store import backup, issues, tables
from classifier.settings import Bars
from classifier.traces import read
from tests.support.marks import on_github, on_sqlite
from tests.support.samples import ITS_ORIGINAL, SOLVED_CRASH
from tests.support.servers import empty_postgres_database

pytestmark = [on_github, on_sqlite]


def contents(database):
    with database.reading() as db:
        kept = (table for table in tables.metadata.sorted_tables if table.name not in backup.LEFT_OUT)
        return {table.name: sorted(map(repr, db.execute(select(table)))) for table in kept}


@pytest.fixture
def exported(bot, dejabug, tmp_path):
    issue = bot.start().file(SOLVED_CRASH)
    maintainer = bot.context.maintainer(bot.repo, "maintainer-1")
    maintainer.accept_duplicate(issue.number, ITS_ORIGINAL)
    pinning.pin(maintainer, read(SOLVED_CRASH.body).fingerprint, "请先升级")
    tuning.switch_label(maintainer, "bug", "off")
    tuning.set_bars(maintainer, Bars(0.8, 0.9))
    bot.work()
    dejabug("export", tmp_path / "backup.jsonl.gz")
    return tmp_path / "backup.jsonl.gz"


@pytest.fixture(params=["to sqlite", "to postgresql"])
def target(request, exported, monkeypatch, tmp_path):
    monkeypatch.setenv("DEJABUG_HOME", str(tmp_path / "second home"))
    if request.param == "to sqlite":
        yield Workspace()
        return
    with empty_postgres_database() as url:
        monkeypatch.setenv("DATABASE_URL", url.replace("postgresql://", "postgres://"))
        yield Workspace()


def test_everything_moves_and_new_rows_can_follow(bot, dejabug, exported, target):
    dejabug("import", exported)

    assert contents(target.database) == contents(bot.database)
    filled = {name for name, rows in contents(target.database).items() if rows}
    assert filled >= {"pins", "feedback", "audit", "actions", "label_switches", "match_bars"}
    with target.database.writing() as db:
        assert issues.save(db, bot.repo, [IssueRecord(number=9999, title="new")]) == {9999}
    assert "only into an empty database" in dejabug("import", exported, status=1).stderr


def test_a_backup_that_was_cut_short_restores_nothing(dejabug, exported, target):
    cut = exported.with_name("cut.jsonl")
    cut.write_bytes(b"".join(gzip.decompress(exported.read_bytes()).splitlines(keepends=True)[:-5]))

    assert "incomplete" in dejabug("import", cut, status=1).stderr
    assert target.stored_names() == []


def test_a_database_that_doctor_has_looked_at_is_still_empty(dejabug, exported, tmp_path, monkeypatch):
    monkeypatch.setenv("DEJABUG_HOME", str(tmp_path / "new"))
    dejabug("doctor")

    assert "Restored" in dejabug("import", exported).stdout


@pytest.mark.parametrize("was_pending", [False, True])
def test_a_comment_posted_after_the_backup_is_not_posted_again(bot, forge, dejabug, tmp_path, monkeypatch, was_pending):
    bot.start()
    issue = bot.people.open(SOLVED_CRASH) if was_pending else None
    dejabug("export", tmp_path / "backup.jsonl")
    issue = issue or bot.people.open(SOLVED_CRASH)
    bot.work()
    bot.clock.advance(minutes=5)

    monkeypatch.setenv("DEJABUG_HOME", str(tmp_path / "new"))
    dejabug("import", tmp_path / "backup.jsonl")
    bot.environment = replace(bot.environment, home=tmp_path / "new")
    bot.start().install_sample_model(bot.repo)
    forge.faults.fail("GET .*/issues/comments$", 502, times=4)
    bot.queue.enqueue("refresh", bot.repo.name)
    bot.work()

    assert len(bot.own_comments(issue)) == 1
