"""On every forge, events keep the store and the index current."""

from tests.support.forges import MAINTAINER
from tests.support.marks import on_forges, on_gitcode, on_github, on_sqlite
from tests.support.samples import ITS_FIX, ITS_ORIGINAL, NEW_CRASH, SOLVED_CRASH


def test_an_issue_filed_a_moment_ago_is_matched(bot):
    first = bot.start().file(NEW_CRASH)

    second = bot.file(NEW_CRASH, author="user-900", title="Mixing two clips fails")

    assert f"#{first.number}" in bot.said(second)
    assert f"#{second.number}" not in (bot.said(first) or "")


def test_closing_labelling_commenting_and_reopening_reach_the_store(bot):
    issue = bot.start().file(NEW_CRASH)

    bot.people.label(issue, "bug")
    bot.people.comment(issue, MAINTAINER, f"Duplicate of #{ITS_ORIGINAL}")
    bot.people.close(issue)
    bot.work()
    closed = bot.stored(issue.number)
    bot.people.reopen(issue)
    bot.people.unlabel(issue, "bug")
    bot.work()
    reopened = bot.stored(issue.number)

    assert (closed.state, closed.labels, closed.duplicate_of) == ("closed", ("bug",), ITS_ORIGINAL)
    assert (closed.author, [comment.author for comment in closed.comments]) == (issue.author, [MAINTAINER])
    assert (reopened.state, reopened.labels, reopened.duplicate_of) == ("open", (), None)


@on_sqlite
def test_a_strangers_duplicate_claim_is_no_link(bot):
    issue = bot.start().file(NEW_CRASH)

    bot.people.comment(issue, "user-900", f"Duplicate of #{ITS_ORIGINAL}")
    bot.people.close(issue)
    bot.work()

    assert bot.stored(issue.number).duplicate_of is None


@on_sqlite
def test_a_mirrored_issue_belongs_to_its_reporter_once_the_config_names_the_mirror(bot):
    issue = bot.start().file(SOLVED_CRASH, author="importer")
    bot.people.edit(issue, body=f"Created by: user-77\n\n{SOLVED_CRASH.body}")
    for account in ("importer", "user-900"):
        bot.people.comment(issue, account, "Created by: user-78\n\nSame here.")
    bot.work()

    def authors():
        return [post.author for post in (bot.stored(issue.number), *bot.stored(issue.number).comments)]

    assert authors() == ["importer", "importer", "user-900"]
    bot.start(forge_settings={"mirror_accounts": "Importer"})
    assert authors() == ["user-77", "user-78", "user-900"]
    bot.sync(full=True)
    assert authors() == ["user-77", "user-78", "user-900"]
    assert bot.stored(issue.number).body == SOLVED_CRASH.body
    assert ITS_FIX in bot.said(issue)


@on_sqlite
def test_comments_on_pull_requests_are_ignored(bot, forge):
    issue = forge.tracker.issues[ITS_ORIGINAL]
    bot.start()
    issue.is_pull = True

    bot.people.comment(issue, MAINTAINER, "words on a pull request")
    bot.work()

    assert not bot.stores("words on a pull request")


@on_forges("github", "gitcode", "gitea")
def test_a_deleted_issue_is_purged_and_stays_gone(bot):
    issue = bot.start().file(NEW_CRASH, title="a title to forget")
    late = bot.forge.issue_webhook("edited", issue, issue.author)
    bot.people.comment(issue, "user-900", "a reply to forget")
    follower = bot.file(NEW_CRASH, author="user-901")
    assert "a title to forget" in bot.said(follower)

    bot.people.delete(issue)
    bot.deliver(late)
    bot.work()

    assert not bot.stores("to forget")
    assert "to forget" not in bot.said(follower)
    assert f"#{issue.number}" not in bot.said(bot.file(NEW_CRASH, author="user-902"))


@on_forges("github", "gitea")
def test_a_deleted_fix_is_taken_out_of_the_comment_that_quoted_it(bot, forge):
    issue = bot.start().file(SOLVED_CRASH)
    bot.people.close(issue)

    for comment in [comment for comment in forge.tracker.comments.values() if ITS_FIX in comment.body]:
        if comment.issue != issue.number:
            bot.people.delete_comment(comment)
    bot.work()

    assert ITS_FIX not in bot.said(issue)
    assert not bot.stores(ITS_FIX)


@on_sqlite
@on_forges("github", "gitlab")
def test_the_forges_own_duplicate_marking_is_fetched_on_closing(bot):
    issue = bot.start().file(NEW_CRASH)

    bot.people.close(issue, duplicate_of=ITS_ORIGINAL)
    bot.people.label(issue, "bug")
    bot.work()

    assert bot.stored(issue.number).duplicate_of == ITS_ORIGINAL


@on_sqlite
@on_github
def test_a_renamed_label_follows_on_its_issues_and_a_deleted_one_is_not_suggested(bot, forge):
    bot.start()

    bot.people.rename_labels({"bug": "defect"})
    forge.tracker.labels.remove("area:cache")
    bot.deliver(forge.webhook("label", "edited", MAINTAINER, label={"name": "defect"}))
    bot.work()
    assert "defect" in bot.stored(ITS_ORIGINAL).labels
    issue = bot.file(SOLVED_CRASH)

    assert "area:cache" not in bot.said(issue)


@on_forges("gitcode", "gitlab")
def test_a_confidential_issue_is_never_stored_answered_or_matched(bot):
    secret = bot.start().people.open(NEW_CRASH, title="a confidential title", confidential=True)
    bot.people.comment(secret, MAINTAINER, "a confidential reply")
    assert not bot.stores("a confidential")
    bot.work()
    bot.sync()

    assert not bot.stores("a confidential")
    assert bot.said(secret) is None
    assert f"#{secret.number}" not in (bot.said(bot.file(NEW_CRASH)) or "")


@on_sqlite
@on_forges("gitcode", "gitlab")
def test_an_issue_made_confidential_later_is_purged(bot):
    issue = bot.start().file(NEW_CRASH, title="a title to hide")

    bot.people.edit(issue, confidential=True)
    bot.work()

    assert not bot.stores("a title to hide")


@on_sqlite
@on_gitcode
def test_gitcodes_falsely_empty_label_list_removes_nothing(bot, forge):
    bot.start()
    before = bot.stored(ITS_ORIGINAL).labels
    forge.hides_labels = True

    bot.people.edit(forge.tracker.issues[ITS_ORIGINAL], title="Reworded")
    bot.work()
    bot.sync()

    assert bot.stored(ITS_ORIGINAL).labels == before != ()
