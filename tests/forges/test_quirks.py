"""Where a forge's reply does not mean what it seems to."""

import pytest
from flask import jsonify

from bot.forges.errors import BadTokenError, NotFoundError, RateLimitedError, RefusedError
from bot.store import labels
from tests.support.forges import MAINTAINER
from tests.support.marks import on_forges, on_gitcode, on_github, on_gitlab, on_sqlite
from tests.support.samples import ITS_FIX, ITS_ORIGINAL, NEW_CRASH, PATH, SOLVED_CRASH, TRACKER

pytestmark = on_sqlite


def the_fix(forge):
    return next(comment for comment in forge.tracker.thread(ITS_ORIGINAL) if ITS_FIX in comment.body)


def existing_labels(bot):
    with bot.database.reading() as db:
        return labels.existing(db, bot.repo)


def test_an_expired_token_is_told_from_a_deleted_issue(client, forge):
    with pytest.raises(NotFoundError):
        client.issue(PATH, 9999)

    forge.token = "a newer token"
    with pytest.raises(BadTokenError):
        client.issue(PATH, ITS_ORIGINAL)
    with pytest.raises(BadTokenError):
        client.edit_comment(PATH, ITS_ORIGINAL, str(the_fix(forge).id), "Reworded")


@on_gitcode
def test_a_private_gitcode_repositorys_issues_are_stored_but_not_its_confidential_ones(bot, forge):
    forge.tracker.private = True
    secret = forge.tracker.add_issue(NEW_CRASH.model_copy(update={"number": 900, "title": "for a few eyes"}))
    secret.confidential = True

    assert ITS_FIX in bot.said(bot.start().file(SOLVED_CRASH))
    assert not bot.stores("for a few eyes")


@on_gitcode
def test_a_members_only_issue_of_a_public_gitcode_repository_is_confidential(client, forge, monkeypatch):
    as_json = forge.issue_json
    monkeypatch.setattr(forge, "issue_json", lambda issue: as_json(issue) | {"visibility_reason": "other"})

    assert client.issue(PATH, ITS_ORIGINAL).confidential


@on_github
def test_graphqls_rate_limit_is_waited_out(bot, forge, clock):
    duplicate = next(record for record in TRACKER if record.duplicate_of == ITS_ORIGINAL)
    forge.tracker.issues[duplicate.number].duplicate_of = 7
    limit = {"errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}]}
    headers = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(clock.now().timestamp()) + 299)}
    forge.faults.answer_instead("graphql", lambda: None if clock.slept else (limit, headers))

    bot.start(trained=False).sync()

    assert clock.slept == [300]
    assert bot.stored(duplicate.number).duplicate_of == 7


@on_github
@pytest.mark.parametrize(
    ("cause", "error"), [("was submitted too quickly", RateLimitedError), ("is too long", RefusedError)]
)
def test_a_422_is_a_rate_limit_only_if_it_says_so(client, forge, cause, error):
    reply = {"message": "Validation Failed", "errors": [{"resource": "IssueComment", "message": cause}]}
    forge.faults.answer_instead("POST", lambda: (jsonify(reply), 422))

    with pytest.raises(error, match=cause):
        client.post_comment(PATH, ITS_ORIGINAL, "A suggestion")


@on_forges("github", "gitlab", "gitea")
def test_an_archived_label_is_not_offered(client, forge):
    forge.tracker.archived_labels.add("bug")

    assert {label.name for label in client.labels(PATH)} == forge.tracker.labels - {"bug"}


@on_github
def test_githubs_webhooks_archive_a_label_and_bring_it_back(bot, forge):
    bot.start()

    def announce(action):
        bot.deliver(forge.webhook("label", action, MAINTAINER, label=forge.label_json("bug")))
        bot.work()
        return "bug" in existing_labels(bot)

    forge.tracker.archived_labels.add("bug")
    assert (announce("archived"), announce("edited")) == (False, False)
    forge.tracker.archived_labels.clear()
    assert announce("unarchived")


@on_github
@pytest.mark.parametrize("hidden", ["before the first sync", "unannounced"])
def test_a_comment_hidden_as_spam_is_never_quoted(bot, forge, hidden):
    if hidden == "unannounced":
        bot.start()
    the_fix(forge).hidden_as = "spam"

    issue = bot.start().file(SOLVED_CRASH)

    assert f"#{ITS_ORIGINAL}" in bot.said(issue)
    assert ITS_FIX not in bot.said(issue)
    assert not bot.stores(ITS_FIX)


@on_github
@pytest.mark.parametrize(("reason", "stays"), [("abuse", False), ("resolved", True)])
def test_hiding_a_quoted_comment_as_harmful_takes_the_quote_back(bot, forge, reason, stays):
    issue = bot.start().file(SOLVED_CRASH)
    the_fix(forge).hidden_as = reason

    bot.deliver(forge.comment_webhook("edited", the_fix(forge)))
    bot.work()

    assert (ITS_FIX in bot.said(issue)) == stays


@on_github
def test_the_bots_own_comment_is_still_found_when_it_is_hidden(bot, forge):
    issue = bot.start().file(SOLVED_CRASH)
    (own,) = bot.own_comments(issue)
    own.hidden_as = "spam"

    (found,) = bot.context.forge(bot.repo).thread(PATH, issue.number)

    assert found.has_marker


@on_gitlab
@pytest.mark.parametrize("words", ["Duplicate of", "/dejabug duplicate"])
def test_a_work_items_address_names_an_issue(bot, forge, words):
    issue = bot.start().file(NEW_CRASH)
    address = bot.stored(ITS_ORIGINAL).url
    assert address.endswith(f"/-/work_items/{ITS_ORIGINAL}")

    bot.people.comment(issue, MAINTAINER, f"{words} {address}")
    bot.people.close(issue)
    bot.work()

    assert bot.stored(issue.number).duplicate_of == ITS_ORIGINAL
