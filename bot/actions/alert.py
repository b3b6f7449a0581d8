"""Sends an alert to a chat channel. Its payload holds no issue's text."""

from datetime import timedelta

from bot.actions.handler import ActionContext, Handler, NotYetError, RuledOutError, Wording
from bot.alerts.content import Content
from bot.chat import senders
from bot.chat.message import Message
from bot.config.chat import ChannelConfig, hears_of
from bot.store import actions
from bot.store.actions import ALERT, Action
from bot.store.repos import Repo

MINUTE = timedelta(minutes=1)
TOPICS = {
    "surge": "a surging crash",
    "regression": "a regression",
    "area": "a new issue",
    "approval": "comments that wait for approval",
    "trouble": "the bot's own trouble",
    "digest": "the latest, in a digest",
}


class Alert(Handler):
    kind = ALERT
    channel: str
    topic: str
    # What tells one alert from another of its topic: a label, a fix, a cause or a period.
    detail: str = ""

    def wording(self) -> Wording:
        rest = f"the channel {self.channel} of {TOPICS[self.topic]}"
        return Wording(f"Told {rest}", f"Tell {rest}")

    def is_for(self, channel: ChannelConfig, repo: Repo) -> bool:
        """A refused token names no repository, and may be the reason why none is known to be public."""
        return hears_of(channel.repos, repo.name, private=False if self.detail.startswith("token ") else repo.private)

    def perform(self, context: ActionContext, repo: Repo, action: Action) -> None:
        channel, now = context.config.chat.get(self.channel), context.clock.now()
        if not (channel and self.is_for(channel, repo)):
            raise RuledOutError("the channel no longer hears of this repository")
        with context.database.reading() as db:
            content = Content(db, context.config, context.triager, repo, channel.language, now)
            lines = content.lines(self.topic, action.issue_number, self.detail)
            lately = [Alert.from_content(sent).channel for sent in actions.alerts_sent_since(db, now - MINUTE)]
        if not lines:
            raise RuledOutError("there is nothing to tell")
        if lately.count(self.channel) >= senders.MOST_A_MINUTE:
            raise NotYetError("the channel has had many messages in the last minute", MINUTE.total_seconds())
        named = None if self.detail.startswith("token ") else repo.name
        facts = {"id": action.id, "alert": self.topic, "repo": named, "number": action.issue_number}
        senders.send(channel, Message(lines), facts, now)
