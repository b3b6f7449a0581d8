"""A fake of each chat service's incoming webhook, with its documented limits, signature and ways of failing."""
# ruff: noqa: RUF012

import hashlib
import hmac
import re
from base64 import b64encode

from flask import Flask, request

SECRET = "made-up-signing-secret"


def signed(key, text):
    return b64encode(hmac.new(key.encode(), text.encode(), hashlib.sha256).digest()).decode()


class Service:
    signs = False
    ok, busy, refused = ("ok", 200), ("slow down", 429, {"Retry-After": "30"}), ("no_service", 404)

    def __init__(self):
        self.texts, self.pinged, self.failures, self.calls = [], False, [], 0
        self.app = Flask(__name__)
        self.app.post("/hook/made-up-key")(self.take)

    def take(self):
        self.calls += 1
        if self.failures:
            return self.failures.pop(0)
        if (text := self.text_in(request.get_json())) is None:
            return self.refused
        self.texts.append(text)
        return self.ok


class Slack(Service):
    def text_in(self, body):
        self.pinged |= bool(re.search(r"<[@!]", body["text"]))
        return body["text"]


class Discord(Service):
    ok, refused = ({"id": "1"}, 200), ({"message": "Unknown Webhook", "code": 10015}, 404)

    def take(self):
        reply = super().take()
        return reply if request.args.get("wait") == "true" else ("", 204)

    def text_in(self, body):
        self.pinged |= "@" in body["content"] and body.get("allowed_mentions") != {"parse": []}
        return body["content"] if len(body["content"]) <= 2000 else None


class Feishu(Service):
    signs = True
    ok, busy = {"code": 0, "msg": "success"}, {"code": 11232, "msg": "frequency limited"}
    refused = {"code": 19021, "msg": "sign match fail"}

    def text_in(self, body):
        self.pinged |= "<at " in body["content"]["text"]
        is_signed = len(body.get("timestamp", "")) == 10 and body["sign"] == signed(
            f"{body['timestamp']}\n{SECRET}", ""
        )
        return body["content"]["text"] if is_signed and request.content_length <= 20_000 else None


class DingTalk(Service):
    signs = True
    ok, busy = {"errcode": 0, "errmsg": "ok"}, {"errcode": 130101, "errmsg": "send too fast"}
    refused = {"errcode": 310000, "errmsg": "sign not match"}

    def text_in(self, body):
        self.pinged |= "at" in body
        moment = request.args.get("timestamp", "")
        is_signed = len(moment) == 13 and request.args["sign"] == signed(SECRET, f"{moment}\n{SECRET}")
        return body["text"]["content"] if is_signed and request.args.get("key") else None


class WeCom(Service):
    ok, busy = {"errcode": 0, "errmsg": "ok"}, {"errcode": 45009, "errmsg": "api freq out of limit"}
    refused = {"errcode": 93000, "errmsg": "invalid webhook url"}

    def text_in(self, body):
        self.pinged |= bool(re.search(r"<@\w|@all", body["text"]["content"]))
        return body["text"]["content"] if len(body["text"]["content"].encode()) <= 2048 else None


class Json(Service):
    signs = True

    def text_in(self, body):
        expected = "sha256=" + hmac.new(SECRET.encode(), request.get_data(), hashlib.sha256).hexdigest()
        return body["text"] if request.headers.get("X-Dejabug-Signature-256") == expected else None


SERVICES = {service.__name__.lower(): service for service in (Slack, Discord, Feishu, DingTalk, WeCom, Json)}
