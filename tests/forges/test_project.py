"""Pull requests, releases, docs and discussions, on every forge."""

import re

import pytest

from bot.store import changes, pages, releases
from bot.sync.changes_and_docs import ProjectState
from bot.worker.sync_repo import sync_project
from tests.support.marks import on_github, on_sqlite
from tests.support.samples import (
    CRASH_BACK_AFTER_FIX,
    CRASH_FIXED_IN_LATER_VERSION,
    CRASH_IN_FAQ,
    ITS_FIX,
    NEW_CRASH,
    SOLVED_CRASH,
)


def stored(bot, table):
    with bot.database.reading() as db:
        return table.everything(db, bot.repo)


@pytest.mark.parametrize("tags_only", [False, True])
def test_a_sync_finds_the_release_of_each_pull_request(bot, forge, tags_only):
    forge.tracker.tags_only = tags_only
    bot.start().with_project()

    assert {r.name: list(r.changes) for r in stored(bot, releases)} == {
        r.name: r.changes for r in forge.tracker.releases
    }
    assert "**This was fixed in `2.4`, and you run `2.3`.**" in bot.said(bot.file(CRASH_FIXED_IN_LATER_VERSION))
    assert "**This may be a regression.**" in bot.said(bot.file(CRASH_BACK_AFTER_FIX))


@on_sqlite
def test_a_sync_with_nothing_new_costs_a_few_requests(bot, forge):
    bot.start().with_project()
    bot.clock.advance(hours=1)
    forge.faults.requests.clear()

    sync_project(bot.context, bot.repo)

    assert len(forge.faults.requests) <= 4, forge.faults.requests


def test_the_comment_follows_a_fix_from_its_proposal_to_its_release(bot, forge):
    bot.start().with_project()
    first = bot.file(NEW_CRASH)
    again = bot.file(NEW_CRASH, author="user-2", body=f"{NEW_CRASH.body}\n\ntidepool version: 2.5")
    assert "still open" in bot.said(again)

    fix = bot.people.propose(900, "Rescale the weights", f"Fixes #{first.number}", files=["tidepool/mixing.py"])
    bot.work()
    assert "A fix is under way in" in bot.said(again)

    bot.people.merge(fix)
    bot.people.close(first, state_reason="completed")
    bot.work()
    assert "still waiting for a release" in bot.said(again)

    bot.people.release("2.6", fix)
    bot.work()
    assert "**This was fixed in `2.6`, and you run `2.5`.**" in bot.said(again)
    assert stored(bot, changes)[-1].files == ("tidepool/mixing.py",)


@on_sqlite
def test_a_token_that_may_read_only_issues_goes_without_and_doctor_says_what_to_grant(bot, forge, dejabug):
    forge.faults.fail("GET .*/(pulls|releases|contents)", 403, times=100)
    bot.start().with_project()

    assert ProjectState.of(bot.repo).denied == ["releases", "pull requests", "docs"]
    assert ITS_FIX in bot.said(bot.file(SOLVED_CRASH))
    assert bot.context.forge(bot.repo).project.grants["pull requests"] in dejabug("doctor").output

    forge.faults.clear()
    sync_project(bot.context, bot.repo)
    assert len(stored(bot, changes)) == len(forge.tracker.changes)


def test_a_faq_section_is_quoted_and_follows_its_page(bot, forge):
    issue = bot.start().with_project().file(CRASH_IN_FAQ)
    assert "**The docs cover this error:**" in bot.said(issue)
    assert 'separator=";"' in bot.said(issue)
    assert "docs/faq.md#manifesterror-the-manifest-has-no-column-named-path)" in bot.said(issue)

    forge.tracker.files["docs/faq.md"] = "# FAQ\n\nNothing yet."
    bot.fire("sync forge")

    assert "separator" not in bot.said(issue)


@on_sqlite
@pytest.mark.parametrize(
    ("setting", "paths"),
    [(True, ["CHANGELOG.md", "docs/guide/Troubleshooting.rst"]), ("help/*.md", ["help/a.md"]), (False, [])],
)
def test_the_docs_setting_chooses_the_pages(bot, forge, setting, paths):
    others = [
        "CHANGELOG.md",
        "changes.py",
        "docs/guide/Troubleshooting.rst",
        "docs/index.md",
        "help/a.md",
        "help/b/c.md",
    ]
    forge.tracker.files = dict.fromkeys(others, "# Title")
    bot.start({"docs": setting, "searched_docs": False})

    sync_project(bot.context, bot.repo)

    assert [page.path for page in stored(bot, pages)] == paths


@on_github
def test_an_answered_discussion_is_a_solved_thread_until_it_loses_its_answer(bot, forge):
    when, url = "2025-11-01T00:00:00Z", forge.web_url("discussions/800")
    post = {"createdAt": when, "updatedAt": when, "author": {"login": "user-7"}, "url": url}
    answer = post | {
        "databaseId": 77,
        "body": "Rescale them with `tidepool.normalise(weights)`.",
        "author": {"login": "user-8"},
    }
    discussion = post | {"number": 800, "title": NEW_CRASH.title, "body": NEW_CRASH.body, "answerChosenAt": when}
    forge.discussions = [discussion | {"answer": answer}]
    bot.start().with_project()
    bot.sync(full=True)

    issue = bot.file(NEW_CRASH, number=801, author="user-2")
    assert url in bot.said(issue)
    assert "tidepool.normalise(weights)" in bot.said(issue)

    forge.discussions = [discussion | {"answer": None, "updatedAt": bot.clock.now().isoformat()}]
    bot.fire("sync forge")
    assert not bot.stores("tidepool.normalise")


@on_sqlite
@on_github
def test_a_comment_that_only_points_to_the_release_is_not_quoted_under_the_upgrade_advice(bot):
    said = bot.start().with_project().said(bot.file(CRASH_FIXED_IN_LATER_VERSION))
    assert "Upgrading should solve it" in said
    assert "What was suggested" not in said


@on_sqlite
@pytest.mark.parametrize("noticed_by", ["a full sync", "the hourly check", "the next comment"])
def test_a_deleted_pull_request_is_purged_even_from_a_closed_issues_comment(bot, forge, dejabug, noticed_by):
    bot.start().with_project()
    bot.people.propose(900, "A fix to forget", f"It failed like this:\n\n{NEW_CRASH.body}")
    issue = bot.file(NEW_CRASH)
    assert "to forget" in bot.said(issue)
    bot.people.close(issue)
    del forge.tracker.changes[900]

    if noticed_by == "a full sync":
        dejabug("sync", "--full")
    elif noticed_by == "the next comment":
        assert "to forget" not in (bot.said(bot.file(NEW_CRASH, author="user-900")) or "")
    bot.fire("citations" if noticed_by == "the hourly check" else "sweep")

    assert "to forget" not in bot.said(issue)
    assert not bot.stores("to forget")


@on_github
@pytest.mark.parametrize("gone", ["the page", "its words", "the release"])
def test_deleted_docs_and_releases_are_purged_even_from_a_closed_issues_comment(bot, forge, gone):
    bot.start().with_project()
    ((path, text),) = [(path, text) for path, text in forge.tracker.files.items() if "faq" in path]
    forge.tracker.files[path] = re.sub(r"(?m)^(#+ .*\n)", r"\1\nWords to forget.\n", text)
    sync_project(bot.context, bot.repo)
    issue = bot.file(CRASH_FIXED_IN_LATER_VERSION if gone == "the release" else CRASH_IN_FAQ)
    words = "fixed in `2.4`" if gone == "the release" else "to forget"
    assert words in bot.said(issue)
    bot.people.close(issue)

    if gone == "the release":
        forge.tracker.releases = [release for release in forge.tracker.releases if "2.4" not in release.name]
    else:
        forge.tracker.files = {path: text} if gone == "its words" else {}
    bot.fire("sync forge")

    assert words not in bot.said(issue)
    assert not bot.stores(words)
