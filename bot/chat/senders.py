"""Posts a message to a channel's incoming webhook. Each service has its own body, signature and way of failing."""

import hmac
import json
from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import requests

from bot.base.text import web_address
from bot.chat.connection import ChatBusyError, ChatError, secret_in
from bot.chat.message import Message, for_discord, for_slack
from bot.config.chat import ChannelConfig

TIMEOUT_SECONDS = 15
# DingTalk and WeCom allow 20, and DingTalk then bans the bot for ten minutes.
MOST_A_MINUTE = 15


@dataclass(frozen=True)
class Outgoing:
    message: Message
    # For a receiver of JSON. They include an id, by which it can tell a repeat.
    facts: dict[str, Any]
    secret: str | None
    now: datetime


@dataclass(frozen=True)
class Request:
    body: dict[str, Any]
    query: dict[str, str] = field(default_factory=dict)
    signs_body: bool = False


def _slack(out: Outgoing) -> Request:
    return Request({"text": out.message.as_text(3000, for_slack), "unfurl_links": False, "unfurl_media": False})


def _discord(out: Outgoing) -> Request:
    no_embeds = 4
    body = {"content": out.message.as_text(2000, for_discord), "allowed_mentions": {"parse": []}, "flags": no_embeds}
    # Without "wait", a lost message gives no error.
    return Request(body, {"wait": "true"})


def _feishu(out: Outgoing) -> Request:
    body: dict[str, Any] = {"msg_type": "text", "content": {"text": out.message.as_text(6000)}}
    if out.secret:
        seconds = str(int(out.now.timestamp()))
        body |= {"timestamp": seconds, "sign": _signature(f"{seconds}\n{out.secret}", "")}
    return Request(body)


def _dingtalk(out: Outgoing) -> Request:
    moment = str(int(out.now.timestamp() * 1000))
    query = {"timestamp": moment, "sign": _signature(out.secret, f"{moment}\n{out.secret}")} if out.secret else {}
    return Request({"msgtype": "text", "text": {"content": out.message.as_text(6000)}}, query)


def _wecom(out: Outgoing) -> Request:
    return Request({"msgtype": "text", "text": {"content": out.message.as_text(2048)}})


def _json(out: Outgoing) -> Request:
    return Request(out.facts | {"sent_at": out.now.isoformat(), "text": out.message.as_text(6000)}, signs_body=True)


@dataclass(frozen=True)
class Service:
    request: Callable[[Outgoing], Request]
    # Where a reply with the status 200 has its true code, and the codes that mean "not now", with the seconds to wait.
    code_keys: tuple[str, ...] = ()
    busy: dict[int, int] = field(default_factory=dict)


SERVICES = {
    "slack": Service(_slack),
    "discord": Service(_discord),
    "feishu": Service(_feishu, ("code", "StatusCode"), {11232: 60}),
    "dingtalk": Service(_dingtalk, ("errcode",), {-1: 0, 130101: 600, 410100: 600, 660026: 600}),
    "wecom": Service(_wecom, ("errcode",), {-1: 0, 45009: 60}),
    "json": Service(_json),
}


def address_of(channel: ChannelConfig) -> str:
    if not (url := web_address(secret_in(channel.url_env))):
        raise ChatError(f"{channel.url_env} should hold the webhook's address, which starts with https://")
    return url


def send(channel: ChannelConfig, message: Message, facts: dict[str, Any], now: datetime) -> None:
    service, url = SERVICES[channel.kind], address_of(channel)
    secret = secret_in(channel.secret_env) if channel.secret_env else None
    request = service.request(Outgoing(message, facts, secret, now))
    body, headers = json.dumps(request.body, ensure_ascii=False).encode(), {"Content-Type": "application/json"}
    if request.signs_body and secret:
        headers["X-Dejabug-Signature-256"] = f"sha256={hmac.digest(secret.encode(), body, 'sha256').hex()}"
    try:
        reply = requests.post(
            url, body, params=request.query, headers=headers, timeout=TIMEOUT_SECONDS, allow_redirects=False
        )
    except requests.ReadTimeout:
        raise ChatError(f"{channel.kind} did not reply in time. The message may have arrived") from None
    except requests.RequestException as error:
        raise ChatBusyError(f"{channel.kind} could not be reached ({type(error).__name__})") from None
    _check(channel.kind, service, reply)


def _check(kind: str, service: Service, reply: requests.Response) -> None:
    said = f"{kind} answered {reply.status_code}: {' '.join(reply.text[:200].split()) or reply.reason}"
    if reply.status_code in (408, 429) or reply.status_code >= 500:
        asked = reply.headers.get("Retry-After", "").partition(".")[0]
        raise ChatBusyError(said, min(int(asked), 3600) if asked.isdecimal() else 0)
    try:
        code = next(int(reply.json()[key]) for key in service.code_keys if key in reply.json())
    except (StopIteration, ValueError, TypeError):
        code = None
    if code in service.busy:
        raise ChatBusyError(said, service.busy[code])
    if reply.status_code >= 300 or (service.code_keys and code != 0):
        raise ChatError(said)


def _signature(key: str, text: str) -> str:
    return b64encode(hmac.digest(key.encode(), text.encode(), "sha256")).decode()
