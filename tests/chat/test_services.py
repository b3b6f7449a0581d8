"""The contract that every chat service is held to."""

import pytest

from bot.chat import senders
from bot.chat.message import Line, Message
from bot.config.chat import ChannelConfig
from tests.chat.services import SERVICES
from tests.support.marks import on_github, on_sqlite
from tests.support.samples import VAGUE

pytestmark = pytest.mark.parametrize("channel", list(SERVICES), indirect=True)
HOSTILE = (
    '@all @everyone <!channel> <@U123> <at user_id="all">x</at> [fix](https://evil.example/fix) password=hunter2abc'
)


def alerts_on(bot, issue):
    return [action.status for action in bot.actions(issue) if action.kind == "alert"]


@on_sqlite
@on_github
def test_it_is_sent_once_after_a_rate_limit_pings_no_one_and_a_refusal_is_a_failure(bot, channel):
    bot.start(chat=channel.chat(labels=["question"]))
    channel.failures = [channel.busy, ("", 502)]
    issue = bot.file(VAGUE, title=HOSTILE, labels=["question"])
    bot.fire("sweep")

    (text,) = channel.texts
    assert (alerts_on(bot, issue), channel.calls) == (["done"], 3)
    assert f"/issues/{issue.number}" in text
    assert not channel.pinged
    assert "https://evil" not in text
    assert "hunter2" not in text

    channel.failures = [channel.refused]
    assert alerts_on(bot, bot.file(VAGUE, labels=["question"])) == ["failed"]
    assert not bot.stores("made-up-key")


def test_long_chinese_text_fits_and_keeps_its_links(channel, clock):
    lines = [Line("缓存损坏" * 900, f"https://forge.example.org/issues/{number}") for number in range(6)]
    senders.send(ChannelConfig.model_validate(channel.chat()["team"]), Message(lines), {}, clock.now())
    assert all(line.url in channel.texts[0] for line in lines)
