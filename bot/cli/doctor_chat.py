"""The checks of chat behind `dejabug doctor`."""

from collections.abc import Iterator

from bot.alerts.wording import Words
from bot.base.clock import Clock
from bot.base.errors import UserError
from bot.base.logs import scrubbed
from bot.chat import senders
from bot.chat.connection import secret_in
from bot.chat.listening import listener_for
from bot.chat.message import Message
from bot.cli.doctor_checks import Finding
from bot.config import Config
from bot.config.chat import ChannelConfig


def check_chat(config: Config, *, send_test: bool) -> Iterator[Finding]:
    for name, channel in config.chat.items():
        try:
            yield Finding("ok", f"chat {name}", _try_channel(channel, send_test=send_test))
        except UserError as error:
            yield Finding("problem", f"chat {name}", f"{scrubbed(str(error))}.")
        if channel.kind == "json" and not channel.secret_env:
            yield Finding("note", f"chat {name}", "Its messages are not signed. Set 'secret_env' for that.")
    for name, app in config.chat_apps.items():
        try:
            listener_for(app, lambda _: None)
        except UserError as error:
            yield Finding("problem", f"chat app {name}", f"{error}.")
        else:
            way = f"at /chat/{name}" if app.secret_env else "over a socket"
            yield Finding("ok", f"chat app {name}", f"Its secrets are set, and it takes events {way}.")


def _try_channel(channel: ChannelConfig, *, send_test: bool) -> str:
    if send_test:
        facts = {"id": None, "alert": "test", "repo": None, "number": None}
        senders.send(channel, Message([Words(channel.language).line("test")]), facts, Clock().now())
        return "It took a test message."
    senders.address_of(channel)
    if channel.secret_env:
        secret_in(channel.secret_env)
    return "Its address is set. `dejabug doctor --send-test` tries it."
