"""When the bot keeps quiet, and how it words what it says."""

import re

import pytest

from bot.issues.records import MARKER
from bot.worker.schedules import start_up, sweep
from tests.support import samples
from tests.support.bot import EVERY_LABEL, REPO
from tests.support.marks import on_github, on_sqlite
from tests.support.samples import ITS_FIX, SOLVED_CRASH, VAGUE

ANY_MATCH = {"related": 0.05}
pytestmark = on_github


@on_sqlite
@pytest.mark.parametrize(
    ("settings", "changes", "reason"),
    [
        ({"paused": True}, {}, "paused"),
        ({"skip": {"authors": "USER-9*"}}, {"author": "user-900"}, "author"),
        ({"skip": {"labels": ["question"]}}, {"labels": ["question"]}, "labels"),
        ({"skip": {"titles": ["[RFC]*"]}}, {"title": "[rfc] A plan"}, "title"),
        ({}, {"author": "nightly[bot]"}, "a bot filed it"),
    ],
)
def test_each_brake(bot, settings, changes, reason):
    issue = bot.start(settings).file(SOLVED_CRASH, **changes)

    assert bot.said(issue) is None
    assert reason in bot.silence(issue)


def test_issues_past_the_hourly_cap_wait_for_room_and_an_edit_never_waits(bot, clock):
    bot.start({"max_comments_per_hour": 2})
    issues = [bot.people.open(SOLVED_CRASH, author=f"user-90{n}") for n in range(6)]
    bot.work(wait=False)
    bot.people.edit(issues[0], body=samples.OPEN_CRASH.body)
    bot.people.close(issues[2])
    bot.work(wait=False)
    assert [bool(bot.said(issue)) for issue in issues] == [True, True, False, False, False, False]
    assert f"#{samples.OPEN_ORIGINAL}" in bot.said(issues[0])

    bot.work()
    assert [bool(bot.said(issue)) for issue in issues] == [True, True, False, True, True, False]
    bot.work()
    assert ITS_FIX in bot.said(issues[5])


@on_sqlite
@pytest.mark.parametrize("cap", [0, 1])
def test_a_comment_that_finds_no_room_within_48_hours_is_dropped(bot, clock, cap):
    bot.start({"max_comments_per_hour": cap})
    issues = [bot.people.open(SOLVED_CRASH, author=f"user-90{n}") for n in range(2)]
    clock.advance(hours=47, minutes=30)

    bot.work()
    bot.work()

    assert [bool(bot.said(issue)) for issue in issues] == [bool(cap), False]
    assert "hourly cap" in bot.actions(issues[1])[-1].reason


def test_shadow_mode_logs_and_writes_nothing(bot, forge):
    issue = bot.start({"mode": "shadow", "labels": {"apply": True}}).file(SOLVED_CRASH)

    assert forge.faults.count(r"(POST|PATCH) /repos") == 0
    assert {(action.kind, action.status) for action in bot.actions(issue)} == {
        ("label", "shadow"),
        ("comment", "shadow"),
    }
    assert ITS_FIX in bot.actions(issue)[-1].content


@on_sqlite
def test_pausing_also_stops_what_was_already_decided(bot, forge):
    bot.start()
    forge.faults.fail("POST .*/comments", 502)
    issue = bot.people.open(SOLVED_CRASH)
    bot.work(wait=False)

    bot.start({"paused": True}).clock.advance(minutes=1)
    sweep(bot.context)
    bot.work()

    assert bot.said(issue) is None
    assert bot.actions(issue)[0].status == "dropped"


def test_catching_up_covers_only_the_last_48_hours_since_connecting(bot, forge, clock):
    forge.on_change = lambda delivery: None
    before_connecting = bot.people.open(SOLVED_CRASH)
    clock.advance(minutes=1)
    bot.start().queue.enqueue("refresh", REPO)
    bot.work()
    forge.on_change = lambda delivery: None
    too_old = bot.people.open(SOLVED_CRASH)
    clock.advance(hours=49)
    missed = bot.people.open(SOLVED_CRASH)

    bot.fire("sync forge")

    assert [bool(bot.said(issue)) for issue in (before_connecting, too_old, missed)] == [False, False, True]
    assert forge.faults.count("POST .*/comments") == 1


@on_sqlite
def test_editing_an_issue_from_before_the_bot_gets_no_comment(bot, forge):
    old = forge.tracker.issues[samples.OPEN_ORIGINAL]

    bot.start().people.edit(old, body=SOLVED_CRASH.body)
    bot.work()

    assert bot.said(old) is None


@on_sqlite
@pytest.mark.parametrize(
    ("record", "words"),
    [
        (samples.OPEN_CRASH, "still open"),
        (samples.CRASH_FIXED_IN_LATER_VERSION, "upgrading should solve it"),
        (samples.CRASH_BACK_AFTER_FIX, "may be a regression"),
        (samples.CHINESE_CRASH, "同一个崩溃"),
    ],
    ids=["open", "outdated", "regression", "chinese"],
)
def test_the_wording_follows_the_match_and_the_reporter(bot, record, words):
    assert words in bot.said(bot.start().file(record))


@on_sqlite
def test_a_vague_issue_gets_silence_and_a_look_alike_is_no_duplicate(bot):
    bot.start()

    assert bot.said(bot.file(samples.VAGUE)) is None
    assert "looks like the same" not in (bot.said(bot.file(samples.LOOK_ALIKE)) or "")


@on_sqlite
def test_the_cap_holds_for_comments_that_piled_up_in_an_outage(bot, forge, clock):
    bot.start({"max_comments_per_hour": 1})
    forge.faults.fail("POST .*/comments", 502, times=1000)
    issues = []
    for index in range(3):
        issues.append(bot.people.open(SOLVED_CRASH, author=f"user-90{index}"))
        bot.work(wait=False)
        clock.advance(minutes=61)

    forge.faults.clear()
    sweep(bot.context)
    bot.work(wait=False)

    assert sum(bool(bot.said(issue)) for issue in issues) == 1


@on_sqlite
def test_its_own_comment_is_known_even_if_the_forge_strips_the_marker(bot, forge):
    add = forge.tracker.add_comment
    forge.tracker.add_comment = lambda number, author, body: add(number, author, body.replace(MARKER, ""))

    issue = bot.start().file(SOLVED_CRASH)
    bot.sync()

    assert ITS_FIX in bot.said(issue)
    assert bot.stored(issue.number).comments == ()


@on_sqlite
def test_a_repository_with_no_history_learns_from_its_first_issue(bot, forge):
    forge.tracker.issues.clear()
    forge.tracker.comments.clear()
    bot.start(trained=False)

    first, second = bot.file(SOLVED_CRASH), bot.file(SOLVED_CRASH, author="user-900")

    assert bot.said(first) is None
    assert f"#{first.number}" in bot.said(second)


@on_sqlite
def test_a_password_is_never_given_as_a_shared_word(bot):
    title, body = "Cannot log in", "check_registry turns me away, and my password is Zebrafish7."
    bot.start(ANY_MATCH).file(VAGUE, title=title, body=f"Now {body}")

    said = bot.said(bot.file(VAGUE, title=title, body=f"Today {body}", author="another"))

    assert "`check_registry`" in said
    assert "Zebrafish7" not in said


@on_sqlite
def test_a_label_that_was_suggested_and_then_set_is_not_withdrawn(bot):
    issue = bot.start(EVERY_LABEL | {"related": "off"}).file(
        VAGUE, title="Please support FLAC audio", body="Resampling my audio clips is slow as WAV."
    )
    said = bot.said(issue)
    for name in re.findall("`(.*?)`", said.partition("<sub>")[0]):
        bot.people.label(issue, name)

    bot.people.edit(issue, body=f"{issue.body} Thanks.")
    bot.work()

    assert said.startswith("Suggested label")
    assert bot.said(issue) == said


@on_sqlite
def test_a_reply_that_a_new_version_reads_differently_is_no_reason_to_comment(bot, monkeypatch):
    issue = bot.start({"ask": False}).file(VAGUE)
    with monkeypatch.context() as older_version:
        older_version.setattr("classifier.report.report.MOST_REPLIES", 0)
        bot.people.comment(issue, issue.author, SOLVED_CRASH.body)
        bot.fire("sync forge")

    start_up(bot.start({"ask": False}).context)
    bot.people.label(issue, "bug")
    bot.work()
    assert bot.said(issue) is None

    bot.people.edit(issue, body="It crashes, see below.")
    bot.work()
    assert ITS_FIX in bot.said(issue)
