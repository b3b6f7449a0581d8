"""What causes an alert, and what does not."""

import re

import pytest

from bot.chat.message import BREAK
from tests.dashboard.visitor import Visitor, new_token
from tests.support.bot import REPO
from tests.support.marks import on_github, on_sqlite
from tests.support.samples import CRASH_BACK_AFTER_FIX, NEW_CRASH, OPEN_CRASH, SOLVED_CRASH, VAGUE

pytestmark = on_github


def test_a_surge_is_one_message_and_history_causes_none(bot, channel, forge, clock):
    for number in (901, 902, 903):
        forge.tracker.add_issue(OPEN_CRASH.model_copy(update={"number": number}))
    clock.advance(minutes=5)
    bot.start(chat=channel.chat(labels="*", alerts=["surge", "area"])).fire("sync forge")
    assert channel.texts == []

    bot.start(chat=channel.chat(), public_url="https://bot.example.org")
    for _ in range(5):
        bot.file(NEW_CRASH)

    (text,) = channel.texts
    assert "3 reports this week" in text
    assert "https://bot.example.org/crashes/" in text


@on_sqlite
def test_a_regression_names_its_fix_and_owner_in_the_channels_language(bot, channel):
    bot.start(chat=channel.chat(alerts="regression", language="zh")).with_project()
    for record in (SOLVED_CRASH, CRASH_BACK_AFTER_FIX, CRASH_BACK_AFTER_FIX):
        bot.file(record)

    (text,) = channel.texts
    assert all(part in text for part in ("回归", "中修复", "负责人：maintainer"))


@on_sqlite
def test_a_label_that_a_person_adds_tells_the_area_once(bot, channel):
    issue = bot.start(chat=channel.chat(labels="area:*")).file(VAGUE)
    for name in ("area:cli", "area:cache"):
        bot.people.label(issue, name)
        bot.work()
    assert ["area:cli" in text for text in channel.texts] == [True]


@on_sqlite
def test_a_private_repository_is_heard_of_only_where_it_is_named(bot, channel, forge):
    forge.tracker.private = True
    bot.start(chat=channel.chat(labels="question")).file(VAGUE, labels=["question"])
    assert channel.texts == []
    bot.start(chat=channel.chat(labels="question", repos=REPO)).file(VAGUE, labels=["question"])
    assert len(channel.texts) == 1


@on_sqlite
def test_an_issue_that_is_deleted_before_its_alert_is_sent_is_not_told_of(bot, channel):
    channel.failures = [channel.busy]
    issue = bot.start(chat=channel.chat(labels="question")).people.open(VAGUE, labels=["question"])
    bot.work(wait=False)
    bot.people.delete(issue)
    bot.work()
    assert (channel.calls, channel.texts) == (1, [])


def test_held_comments_are_told_of_at_most_hourly_and_show_in_activity(bot, channel, clock):
    bot.start({"mode": "approve"}, chat=channel.chat(alerts="approval"))
    for record in (SOLVED_CRASH, OPEN_CRASH, CRASH_BACK_AFTER_FIX):
        bot.people.open(record)
        bot.work(wait=False)
    assert len(channel.texts) == 1
    clock.advance(hours=1)
    bot.work()
    assert ["1 issue." in channel.texts[0], "3 issues." in channel.texts[1]] == [True, True]

    visitor = Visitor(bot)
    visitor.sign_in(new_token(bot))
    assert visitor.text("/activity").count("Told the channel team of comments that wait") == 2


@on_sqlite
def test_a_revoked_token_is_one_message_a_day_and_a_short_outage_is_none(bot, channel, forge, clock):
    bot.start(chat=channel.chat())
    forge.faults.fail("GET .*", 503, times=4)
    bot.fire("sync forge")
    assert channel.texts == []

    forge.token = "another-token"
    for _ in range(2):
        bot.fire("sync forge")
    assert ["refuses the bot's token" in text for text in channel.texts] == [True]


def test_a_digest_says_what_came_in_and_a_quiet_day_has_none(bot, channel, clock):
    bot.start(chat=channel.chat(alerts=[], digest="daily"))
    bot.file(SOLVED_CRASH), bot.file(VAGUE)
    bot.fire("digest team"), bot.fire("digest team")
    clock.advance(hours=25)
    bot.fire("digest team")

    (text,) = channel.texts
    assert "New issues: 2. The bot answered 1." in text
    assert "in the inbox" in text


@on_sqlite
def test_the_weekly_digest_names_the_three_most_asked(bot, channel, forge, clock):
    clock.advance(days=400)
    bot.start(chat=channel.chat(alerts=[], digest="weekly"))
    for links in ("#7 #124 #233 https://example.org/docs/cache", "#7 #124 #233", "#7 #124", "#7"):
        for _ in range(2):
            bot.people.comment(bot.people.open(VAGUE), "maintainer-1", f"See {links}")
    bot.work()
    bot.fire("digest team")

    (text,) = channel.texts
    assert re.findall(r"(\d) times: #?(\w+)", text.replace(BREAK, "")) == [("8", "7"), ("6", "124"), ("4", "233")]


@on_sqlite
def test_a_flood_is_paced(bot, channel, monkeypatch):
    monkeypatch.setattr("bot.chat.senders.MOST_A_MINUTE", 2)
    bot.start(chat=channel.chat(labels="question"))
    for _ in range(3):
        bot.people.open(VAGUE, labels=["question"])
    bot.work(wait=False)
    assert len(channel.texts) == 2
    bot.work()
    assert len(channel.texts) == 3


@on_sqlite
def test_doctor_sends_a_test_only_when_asked_and_names_a_missing_address(bot, channel, dejabug, monkeypatch):
    bot.start(chat=channel.chat())
    assert "--send-test" in dejabug("doctor").stdout
    assert channel.texts == []
    assert "took a test message" in dejabug("doctor", "--send-test").stdout
    assert len(channel.texts) == 1
    monkeypatch.delenv("TEST_CHAT_URL")
    assert "TEST_CHAT_URL is not set" in dejabug("doctor", status=1).stdout


@on_sqlite
@pytest.mark.parametrize(("is_private", "count"), [(False, 1), (True, 0)])
def test_a_wildcard_stands_for_public_repositories_only(bot, channel, forge, is_private, count):
    forge.tracker.private = is_private
    bot.start(chat=channel.chat(labels="question", repos="forge:example/*")).file(VAGUE, labels=["question"])

    assert len(channel.texts) == count


@on_sqlite
def test_shadow_mode_sends_no_alert_and_no_digest(bot, channel, forge):
    chat = channel.chat(labels="question", digest="daily")
    issue = bot.start({"mode": "shadow"}, chat=chat).file(VAGUE, labels=["question"])
    bot.fire(f"digest {next(iter(chat))}")
    forge.faults.fail(".*", 401, times=1000)
    bot.fire("sync forge")

    assert channel.texts == []
    assert ("alert", "shadow") in {(action.kind, action.status) for action in bot.actions(issue)}
