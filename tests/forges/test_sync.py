"""Reading history, on every forge."""

from datetime import timedelta
from pathlib import Path
from runpy import run_path

import pytest
from alembic.migration import MigrationContext
from alembic.operations import Operations

from bot.forges.errors import ForgeError
from bot.forges.gitlab.client import THREADS_A_PAGE
from bot.issues.records import IssueRecord
from bot.store import labels, migrating, threads
from tests.support.forges import MAINTAINER
from tests.support.marks import on_gitcode, on_github, on_sqlite
from tests.support.samples import ITS_FIX, ITS_ORIGINAL, NEW_CRASH, TRACKER

ISSUE_LIST, COMMENT_LIST = r"GET .*/issues$", r"GET .*/comments$"


def stored_issues(bot):
    with bot.database.reading() as db:
        return threads.everything(db, bot.repo)


def add_issues(forge, clock, count):
    for number in range(1000, 1000 + count):
        clock.advance(minutes=1)
        forge.tracker.add_issue(IssueRecord(number=number, title=f"Made-up issue {number}"))


def test_everything_is_read_and_nothing_is_written(bot, forge):
    forge.tracker.add_issue(IssueRecord(number=900, title="a pull request")).is_pull = True
    forge.tracker.add_comment(900, MAINTAINER, "a pull request's review")

    bot.start(trained=False).sync()

    assert [(i.number, i.title, i.body, i.author, i.created_at, i.state) for i in stored_issues(bot)] == [
        (r.number, r.title, r.body, r.author, r.created_at, r.state) for r in TRACKER
    ]
    assert [(set(i.labels), [c.body for c in i.comments], i.duplicate_of) for i in stored_issues(bot)] == [
        (set(r.labels or ()), [c.body for c in r.comments or ()], r.duplicate_of) for r in TRACKER
    ]
    with bot.database.reading() as db:
        assert labels.existing(db, bot.repo) == forge.tracker.labels
    assert bot.repo.private is False
    assert not bot.stores("a pull request")
    assert forge.faults.count(r"(POST|PATCH) .*/repos/") == 0
    threads_read_singly = (
        len({c.issue for c in forge.tracker.comments.values()} - {900}) if forge.kind == "gitlab" else 0
    )
    assert forge.faults.count(r"/issues/\d+") == threads_read_singly


def test_a_second_sync_fetches_only_what_changed(bot, forge, clock):
    bot.start(trained=False).sync()
    forge.on_change = lambda delivery: None
    clock.advance(days=1)
    issue = bot.people.open(NEW_CRASH)
    bot.people.comment(forge.tracker.issues[ITS_ORIGINAL], "user-900", "Same here")

    report = bot.sync()

    assert report.changed == {issue.number, ITS_ORIGINAL}
    assert len(report.issues_seen) + len(report.comments_seen) < 8
    assert bot.stored(ITS_ORIGINAL).comments[-1].body == "Same here"
    assert bot.sync().changed == set()


@on_sqlite
@pytest.mark.parametrize("broken", [ISSUE_LIST, COMMENT_LIST])
def test_an_interrupted_sync_goes_on_where_it_stopped(bot, forge, clock, broken):
    add_issues(forge, clock, 200)
    bot.start(trained=False)
    # On GitLab, one page of comments takes a request for each thread.
    answered = THREADS_A_PAGE + 1 if (forge.kind, broken) == ("gitlab", COMMENT_LIST) else 2
    forge.faults.fail(broken, 500, skip=answered, times=99)
    with pytest.raises(ForgeError, match="500"):
        bot.sync()
    forge.faults.clear()

    report = bot.sync()

    assert len(report.issues_seen) < len(forge.tracker.issues)
    # The newest come first, and the last few minutes are always read again.
    assert (ITS_ORIGINAL in report.issues_seen) == (broken == ISSUE_LIST)
    assert 1180 not in report.issues_seen
    assert len(stored_issues(bot)) == len(forge.tracker.issues)
    assert sum(len(issue.comments) for issue in stored_issues(bot)) == len(forge.tracker.comments)


@on_sqlite
def test_rate_limits_are_waited_out(bot, forge, clock):
    bot.start(trained=False)
    reset = str(int(clock.now().timestamp()) + 1800)
    forge.faults.fail(ISSUE_LIST, 403, headers={"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": reset})
    forge.faults.fail("labels", 429, headers={"Retry-After": "7"})
    forge.faults.fail(COMMENT_LIST, 429)

    bot.sync()

    assert clock.slept == [7, 1794, 60]
    assert len(stored_issues(bot)) == len(TRACKER)


@on_sqlite
def test_a_full_sync_purges_what_was_deleted_unannounced(bot, forge):
    bot.start()
    forge.on_change = lambda delivery: None
    gone = forge.tracker.issues[TRACKER[0].number]
    bot.people.delete(gone)
    for comment in [comment for comment in forge.tracker.comments.values() if ITS_FIX in comment.body]:
        bot.people.delete_comment(comment)

    bot.sync(full=True)

    assert bot.stored(gone.number) is None
    assert not bot.stores(ITS_FIX)
    assert len(stored_issues(bot)) == len(TRACKER) - 1


@on_sqlite
def test_a_sync_after_an_import_does_not_double_the_comments(bot, forge, dejabug, tmp_path):
    file = tmp_path / "issues.jsonl"
    file.write_text("\n".join(record.model_dump_json() for record in TRACKER))
    dejabug("import", file, "--repo", forge.tracker.path)

    bot.start(trained=False).sync()

    assert dejabug("train").stdout.count("Trained") == 1
    assert sum(len(issue.comments) for issue in stored_issues(bot)) == len(forge.tracker.comments)


@on_sqlite
@on_github
def test_github_is_read_past_the_depth_where_page_numbers_fail(bot, forge, clock):
    forge.deepest_issue_page_item, forge.deepest_comment_page_item = 200, 300
    add_issues(forge, clock, 300)
    for index in range(700):
        # 150 of them share one second, which is more than a page.
        clock.moment += timedelta(seconds=0 if 300 < index < 450 else 5)
        forge.tracker.add_comment(1000 + index % 300, "user-900", f"Reply {index}")

    bot.start(trained=False).sync()

    assert len(stored_issues(bot)) == len(forge.tracker.issues)
    assert sum(len(issue.comments) for issue in stored_issues(bot)) == len(forge.tracker.comments)


@on_sqlite
@on_github
def test_githubs_marking_wins_and_comments_stand_in_where_there_is_no_graphql(bot, forge):
    duplicate = next(record for record in TRACKER if record.duplicate_of == ITS_ORIGINAL)
    forge.tracker.issues[duplicate.number].duplicate_of = 7
    forge.faults.fail("graphql", 404, times=99)
    bot.start(trained=False).sync()
    assert bot.stored(duplicate.number).duplicate_of == ITS_ORIGINAL

    forge.faults.clear()
    bot.sync(full=True)

    assert bot.stored(duplicate.number).duplicate_of == 7


@on_sqlite
@on_gitcode
def test_gitcodes_error_with_the_status_200_is_an_error(bot, forge):
    bot.start(trained=False)
    forge.errors_come_with_200 = True
    forge.faults.fail(ISSUE_LIST, 418)

    with pytest.raises(ForgeError, match="418"):
        bot.sync()


@on_gitcode
def test_an_upgrade_brings_back_the_private_gitcode_issues_that_were_withheld(bot, forge, monkeypatch):
    forge.tracker.private = True
    as_json = forge.issue_json
    with monkeypatch.context() as patch:
        patch.setattr(forge, "issue_json", lambda issue: as_json(issue) | {"visibility_reason": "confidential"})
        bot.start(trained=False).sync()
    assert stored_issues(bot) == []
    (script,) = Path(migrating.__file__).parent.glob("migrations/versions/*_private_gitcode_issues.py")

    with bot.database.writing() as db, Operations.context(MigrationContext.configure(db)):
        run_path(script)["upgrade"]()
    bot.sync()

    assert len(stored_issues(bot)) == len(TRACKER)
    assert bot.stores(ITS_FIX)
