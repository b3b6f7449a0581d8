"""Applying labels, on every forge. People win."""

from tests.support.bot import EVERY_LABEL
from tests.support.forges import MAINTAINER
from tests.support.marks import on_sqlite
from tests.support.samples import NEW_CRASH, OPEN_CRASH, SOLVED_CRASH

APPLY = {"labels": {"apply": True}}


@on_sqlite
def test_labels_are_only_suggested_unless_the_config_asks(bot):
    issue = bot.start(EVERY_LABEL).file(SOLVED_CRASH)

    assert "`bug`" in bot.said(issue)
    assert issue.labels == []


@on_sqlite
def test_only_the_listed_labels_are_applied(bot):
    issue = bot.start({"labels": {"apply": ["area:*"], "comment_alone": "always"}}).file(SOLVED_CRASH)

    assert issue.labels == ["area:cache"]
    assert "Suggested label: `bug`." in bot.said(issue)


def test_its_own_label_is_not_training_data_until_a_person_chooses_it(bot):
    issue = bot.start(APPLY).file(SOLVED_CRASH)
    bot.sync()
    assert "bug" in issue.labels
    assert bot.stored(issue.number).labels == ()
    assert bot.stored(issue.number).comments == ()

    bot.people.unlabel(issue, "bug")
    bot.work()
    bot.people.label(issue, "bug")
    bot.work()

    assert bot.stored(issue.number).labels == ("bug",)


def test_a_label_that_a_person_removed_is_neither_restored_nor_suggested(bot):
    issue = bot.start(APPLY).file(SOLVED_CRASH)
    bot.people.unlabel(issue, "bug")

    bot.people.edit(issue, body=OPEN_CRASH.body)
    bot.work()

    assert "bug" not in issue.labels
    assert "`bug`" not in bot.said(issue)


@on_sqlite
def test_a_label_that_no_longer_exists_is_not_created(bot, forge):
    bot.start(APPLY)
    forge.tracker.labels.remove("bug")

    bot.file(SOLVED_CRASH)

    assert "bug" not in forge.tracker.labels


@on_sqlite
def test_labels_alone_make_no_comment_where_they_are_applied(bot):
    issue = bot.start(APPLY).file(NEW_CRASH)

    assert "bug" in issue.labels
    assert bot.said(issue) is None


@on_sqlite
def test_a_maintainers_command_sets_a_label_and_a_strangers_does_not(bot):
    issue = bot.start().file(NEW_CRASH)

    bot.people.comment(issue, "user-900", "/dejabug label area:cache")
    bot.people.comment(issue, MAINTAINER, "/dejabug label bug")
    bot.work()

    assert issue.labels == ["bug"]
