"""Answers mentions in Slack, with Bolt."""

import html
import logging
import re
from threading import Event, Thread
from typing import Any

from flask import Response, request
from slack_bolt import App as Bolt
from slack_bolt.adapter.flask import SlackRequestHandler
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_sdk import WebClient
from slack_sdk.errors import SlackClientError
from slack_sdk.http_retry import all_builtin_retry_handlers

from bot.chat.connection import secret_in
from bot.chat.listening import Answerer, Question
from bot.chat.message import for_slack
from bot.config.chat import ChatAppConfig

log = logging.getLogger(__name__)
RECONNECT_SECONDS = 60
# <@U012AB3CD>        <!here>
_MENTION = re.compile(r"<[@!#][^<>]*>")
# <https://example.org>        <http://setup.py|setup.py>
_LINK = re.compile(r"<(?:[^<>|]*\|)?([^<>|]*)>")


class App:
    def __init__(self, config: ChatAppConfig, answer: Answerer) -> None:
        self._answer, self._closed = answer, Event()
        base_url = f"{(config.api_url or WebClient.BASE_URL).rstrip('/')}/"
        self._client = WebClient(secret_in(config.token_env), base_url, retry_handlers=all_builtin_retry_handlers())
        self._bolt = Bolt(
            client=self._client,
            signing_secret=secret_in(config.secret_env) if config.secret_env else None,
            request_verification_enabled=bool(config.secret_env),
            # Otherwise the service could not start while Slack is down.
            token_verification_enabled=False,
        )
        self._bolt.event("app_mention")(self._on_mention)
        self._app_token = secret_in(config.app_token_env) if config.app_token_env else None

    def handle_request(self) -> Response:
        return SlackRequestHandler(self._bolt).handle(request)

    def connect(self) -> None:
        if self._app_token:
            Thread(target=self._stay_connected, daemon=True).start()

    def close(self) -> None:
        self._closed.set()

    def _stay_connected(self) -> None:
        """Once it has connected, Bolt reconnects by itself."""
        handler: Any = SocketModeHandler(self._bolt, self._app_token)
        while not self._closed.is_set():
            try:
                handler.connect()
                self._closed.wait()
            except (SlackClientError, OSError) as error:
                log.warning("Slack's socket could not be opened, and is tried again: %s", error)
                self._closed.wait(RECONNECT_SECONDS)
        handler.close()

    def _on_mention(self, event: dict[str, Any]) -> None:
        if event.get("bot_id"):
            return
        text = html.unescape(_LINK.sub(r"\1", _MENTION.sub("", event.get("text", ""))))
        if reply := self._answer(Question(f"{event['channel']} {event['ts']}", event["channel"], text)):
            self._client.chat_postMessage(
                channel=event["channel"],
                thread_ts=event.get("thread_ts") or event["ts"],
                text=reply.as_text(3000, for_slack),
                mrkdwn=False,
                unfurl_links=False,
                unfurl_media=False,
            )
