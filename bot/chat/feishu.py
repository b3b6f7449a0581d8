"""Answers mentions in Feishu and Lark, with their own SDK."""

import json
import logging
import re
import time
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec, module_from_spec
from threading import Thread
from typing import Any

import lark_oapi as lark
from flask import Response
from lark_oapi.adapter.flask import parse_req, parse_resp
from lark_oapi.api.im.v1 import ReplyMessageRequest, ReplyMessageRequestBody

from bot.chat.connection import secret_in
from bot.chat.listening import Answerer, Question
from bot.config.chat import ChatAppConfig

log = logging.getLogger(__name__)
RECONNECT_SECONDS = 60
_MENTION = re.compile(r"@_(?:user_\d+|all)")


class App:
    def __init__(self, config: ChatAppConfig, answer: Answerer) -> None:
        self._config, self._answer, self._secret = config, answer, secret_in(config.token_env)
        self._domain = (config.api_url or lark.FEISHU_DOMAIN).rstrip("/")
        self._client = (
            lark.Client.builder()
            .app_id(config.app_id)
            .app_secret(self._secret)
            .domain(self._domain)
            .timeout(15)
            .build()
        )
        keys = (secret_in(name) if name else "" for name in (config.secret_env, config.verification_token_env))
        self._events = lark.EventDispatcherHandler.builder(*keys).register_p2_im_message_receive_v1(self._take).build()
        # Feishu sends an event again unless it is acknowledged within three seconds.
        self._replying = ThreadPoolExecutor(2)

    def handle_request(self) -> Response:
        response: Response = parse_resp(self._events.do(parse_req()))
        # The SDK answers 500 to a wrong signature, and nothing else can fail before the acknowledgement.
        return Response("The event is not authentic.", 401) if response.status_code == 500 else response

    def connect(self) -> None:
        if not self._config.secret_env:
            Thread(target=self._stay_connected, daemon=True).start()

    def close(self) -> None:
        """The SDK's socket cannot be closed, and ends with the process."""
        self._replying.shutdown()

    def _stay_connected(self) -> None:
        # At the level INFO, the SDK logs the socket's address with its ticket.
        options = {"event_handler": self._events, "domain": self._domain, "log_level": lark.LogLevel.WARNING}
        # The SDK runs every client on the one event loop of its module, so each gets a copy of the module.
        spec: Any = find_spec(lark.ws.Client.__module__)
        spec.loader.exec_module(sdk := module_from_spec(spec))
        while True:
            try:
                sdk.Client(self._config.app_id, self._secret, **options).start()
            except Exception as error:
                log.warning("Feishu's socket could not be opened, and is tried again: %s", error)
            time.sleep(RECONNECT_SECONDS)

    def _take(self, data: Any) -> None:
        message = data.event.message
        if data.event.sender.sender_type == "user" and (message.chat_type == "p2p" or message.mentions):
            self._replying.submit(self._reply, message)

    def _reply(self, message: Any) -> None:
        try:
            question = Question(message.message_id, message.chat_id, _text_in(json.loads(message.content)))
            if not (reply := self._answer(question)):
                return
            content = json.dumps({"text": reply.as_text(6000)})
            body = ReplyMessageRequestBody.builder().msg_type("text").content(content).reply_in_thread(True).build()
            request = ReplyMessageRequest.builder().message_id(message.message_id).request_body(body).build()
            if not (result := self._client.im.v1.message.reply(request)).success():
                log.warning("Feishu refused a reply: %s %s", result.code, result.msg)
        except Exception:
            log.exception("A question in Feishu got no reply.")


def _text_in(content: dict[str, Any]) -> str:
    """A message is plain text, or else a post: a title, and rows of pieces such as a code block."""
    rows = ("".join(piece.get("text", "") for piece in row) for row in content.get("content") or ())
    return _MENTION.sub("", "\n".join([content.get("text") or content.get("title") or "", *rows]))
