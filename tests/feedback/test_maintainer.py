"""Approval, label switches, pinned answers and the answers file."""

import pytest
from flask import request

from bot.base.errors import UserError
from bot.feedback import pinning, tuning
from bot.models.retrain import retrain
from bot.store import issues, repos, suggestions
from classifier.traces import read
from tests.support.bot import EVERY_LABEL, REPO
from tests.support.marks import on_github, on_sqlite
from tests.support.samples import CHINESE_CRASH, ITS_FIX, NEW_CRASH, OPEN_ORIGINAL, SOLVED_CRASH

pytestmark = on_github


def maintainer(bot, repo=REPO):
    return bot.context.maintainer(bot.context.repo(repo), "maintainer-1")


def test_in_mode_approve_a_comment_waits(bot):
    issue = bot.start({"mode": "approve"}).file(SOLVED_CRASH)
    (held,) = bot.actions(issue)
    assert (held.status, bot.said(issue)) == ("held", None)

    maintainer(bot).approve(held.id)
    bot.work()

    assert ITS_FIX in bot.said(issue)
    with pytest.raises(UserError, match="already"):
        maintainer(bot).approve(held.id)


@on_sqlite
def test_a_failed_action_can_be_retried(bot):
    issue = bot.start().people.open(SOLVED_CRASH)
    issue.locked = True
    bot.work()
    issue.locked = False

    maintainer(bot).retry(bot.actions(issue)[0].id)
    bot.work()

    assert ITS_FIX in bot.said(issue)


def test_the_backlog_is_answered_for_the_inbox_and_never_on_the_forge(bot, forge):
    old = forge.tracker.issues[OPEN_ORIGINAL]
    bot.start({"labels": {"apply": True}}).queue.enqueue("refresh", REPO)
    bot.work()
    bot.people.edit(old, body=SOLVED_CRASH.body)
    bot.work()

    with bot.database.reading() as db:
        assert suggestions.find(db, bot.repo, OPEN_ORIGINAL).answer.matches
    assert forge.faults.count("(POST|PATCH) /repos") == 0


@on_sqlite
def test_label_switches_win_over_the_config(bot):
    tuning.switch_label(maintainer(bot.start(EVERY_LABEL)), "bug", "off")
    tuning.switch_label(maintainer(bot), "area:cache", "apply")

    issue = bot.file(SOLVED_CRASH)

    assert issue.labels == ["area:cache"]
    assert "Suggested" not in bot.said(issue)


@on_sqlite
@pytest.mark.parametrize(("is_private", "is_given"), [(False, True), (True, False)])
def test_an_answer_pinned_on_a_public_mirror_is_given_here_too(bot, is_private, is_given):
    mirror = "forge:example/mirror"
    bot.start(repos={REPO: {}, mirror: {"mirror_of": REPO}})
    # The fake knows only whether it is private, so nothing may start a sync of it.
    described = {"id": 7, "full_name": "example/mirror", "private": is_private}
    bot.forge.app.before_request_funcs[None].insert(0, lambda: described if request.path.endswith("/mirror") else None)
    bot.install_sample_model(bot.context.repo(mirror))
    with bot.database.writing() as db:
        repos.change(db, bot.context.repo(mirror), private=is_private)
        issues.save(db, bot.context.repo(mirror), [NEW_CRASH])
    pinning.pin(maintainer(bot, mirror), read(NEW_CRASH.body).fingerprint, "Resample **both** clips first, @everyone.")

    assert ("> Resample **both** clips first, `@everyone`." in (bot.said(bot.file(NEW_CRASH)) or "")) == is_given


@on_sqlite
def test_the_answers_file(bot, tmp_path):
    answers = tmp_path / "answers.yaml"
    answers.write_text(
        "- {type: OperationalError, message: is locked, reply: Close the other program.}\n"
        "- {type: OperationalError, message: NO SUCH column, reply: Rebuild the index.}\n"
        "- {type: UnicodeDecodeError, reply: Use UTF-8., reply_zh: 请使用 UTF-8。}\n",
        "utf-8",
    )
    bot.start({"answers": "answers.yaml"})

    english, chinese = bot.said(bot.file(SOLVED_CRASH)), bot.said(bot.file(CHINESE_CRASH))

    assert "> Rebuild the index." in english
    assert ITS_FIX not in english
    assert "> 请使用 UTF-8。" in chinese
    answers.write_text("- type: A\n  reply: b\n- type: C\n  replay: d\n")
    with pytest.raises(UserError, match=r"answers\.yaml, line 4: unknown setting '1\.replay'\. Did you mean 'reply'"):
        bot.start({"answers": "answers.yaml"})


@pytest.mark.parametrize("fate", ["held", "discarded", "failed"])
def test_a_label_that_the_bot_never_set_belongs_to_the_person_who_did(bot, forge, fate):
    bot.start({"mode": "comment" if fate == "failed" else "approve", "labels": {"apply": ["area:*"]}})
    forge.faults.fail("POST .*/labels", 403)
    issue = bot.file(SOLVED_CRASH)
    if fate == "discarded":
        maintainer(bot).discard(bot.actions(issue)[0].id)
    bot.people.label(issue, "area:cache")
    bot.work()

    maintainer(bot).call_wrong(issue.number)
    bot.work()

    assert issue.labels == ["area:cache"]
    assert bot.stored(issue.number).labels == ("area:cache",)


@on_sqlite
def test_a_comment_can_be_taken_back_in_shadow_mode(bot):
    issue = bot.start().file(SOLVED_CRASH)

    maintainer(bot.start({"mode": "shadow"})).call_wrong(issue.number)
    bot.work()

    assert "no longer applies" in bot.said(issue)


@on_sqlite
def test_a_reopened_issue_is_no_longer_a_confirmed_duplicate(bot):
    issue = bot.start().file(SOLVED_CRASH)
    bot.people.comment(issue, issue.author, "Duplicate of #124")
    bot.people.close(issue)
    bot.work()

    bot.people.reopen(issue)
    bot.people.edit(issue, body=f"{issue.body} Still broken.")
    bot.work()

    assert bot.said(issue).startswith("**This looks like")


@on_sqlite
def test_a_pin_stays_with_its_crash_when_its_report_is_edited(bot):
    issue = bot.start().file(NEW_CRASH)
    pinning.pin(maintainer(bot), read(NEW_CRASH.body).fingerprint, "Rescale the weights.")
    bot.people.edit(issue, body=CHINESE_CRASH.body)
    bot.work()

    retrain(bot.database, bot.repo, bot.context.config.repo(REPO), bot.clock)

    assert "Rescale" not in bot.said(bot.file(CHINESE_CRASH))
    assert "Rescale" in bot.said(bot.file(NEW_CRASH))
