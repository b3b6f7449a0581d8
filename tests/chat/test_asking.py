"""Mentions in Slack and Feishu, through their makers' libraries and against fakes of their APIs."""

import hashlib
import hmac
import html
import json
import os
import time
from base64 import b64encode
from queue import SimpleQueue
from threading import Thread
from types import SimpleNamespace
from uuid import uuid4

import pytest
import requests
from flask import Flask, request

from bot.web.chat import answer
from bot.web.server import Server
from tests.support.bot import REPO
from tests.support.marks import on_github, on_sqlite
from tests.support.process import wait_for
from tests.support.samples import CRASH_FIXED_IN_LATER_VERSION, ITS_FIX, ITS_ORIGINAL, SOLVED_CRASH

pytestmark = [on_github, pytest.mark.slow]
SECRET, VERIFICATION = "made-up-signing-secret", "made-up-verification-token"


class Slack:
    library, kind, settings = "slack_bolt", "slack", {}

    def __init__(self):
        self.replies, self.app, self.socket_url = [], Flask(__name__), None
        self.app.post("/auth.test", endpoint="auth")(lambda: {"ok": True, "user_id": "UBOT", "bot_id": "BBOT"})
        self.app.post("/apps.connections.open", endpoint="open")(lambda: {"ok": True, "url": self.socket_url})
        self.app.post("/chat.postMessage")(self.take_reply)

    def take_reply(self):
        self.replies.append((request.json["thread_ts"], request.json["text"]))
        return {"ok": True}

    def event(self, text, channel, message_id):
        text = f"<@UBOT> {html.escape(text, quote=False)}"
        event = {"type": "app_mention", "user": "U1", "text": text, "channel": channel, "ts": message_id}
        return {"type": "event_callback", "team_id": "T1", "event_id": message_id, "event": event}

    def signed(self, event, secret):
        body, now = json.dumps(event), str(int(time.time()))
        signature = hmac.new(secret.encode(), f"v0:{now}:{body}".encode(), hashlib.sha256).hexdigest()
        return body, {"X-Slack-Request-Timestamp": now, "X-Slack-Signature": f"v0={signature}"}


class Feishu:
    library, kind = "lark_oapi", "feishu"
    settings = {"app_id": "cli_made_up", "verification_token_env": "TEST_VERIFICATION"}  # noqa: RUF012

    def __init__(self):
        self.replies, self.app = [], Flask(__name__)
        token = {"code": 0, "tenant_access_token": "t-made-up", "expire": 7200}
        self.app.post("/open-apis/auth/v3/tenant_access_token/internal", endpoint="token")(lambda: token)
        self.app.post("/open-apis/im/v1/messages/<message_id>/reply")(self.take_reply)

    def take_reply(self, message_id):
        body = request.get_json(force=True)
        self.replies.append((body["reply_in_thread"] and message_id, json.loads(body["content"])["text"]))
        return {"code": 0, "data": {}}

    def event(self, text, channel, message_id):
        post = {"title": "", "content": [[{"tag": "at", "user_id": "@_user_1"}], [{"tag": "code_block", "text": text}]]}
        content = json.dumps(post if "\n" in text else {"text": f"@_user_1 {text}"})
        message = {"message_id": message_id, "chat_id": channel, "chat_type": "group", "content": content}
        header = {"event_id": message_id, "event_type": "im.message.receive_v1", "token": VERIFICATION}
        event = {"sender": {"sender_type": "user"}, "message": message | {"mentions": [{"key": "@_user_1"}]}}
        return {"schema": "2.0", "header": header, "event": event}

    def signed(self, event, secret):
        from Crypto.Cipher import AES
        from Crypto.Util.Padding import pad

        start, now = os.urandom(16), str(int(time.time()))
        cipher = AES.new(hashlib.sha256(SECRET.encode()).digest(), AES.MODE_CBC, start)
        body = json.dumps({"encrypt": b64encode(start + cipher.encrypt(pad(json.dumps(event).encode(), 16))).decode()})
        signature = hashlib.sha256(f"{now}nonce{secret}{body}".encode()).hexdigest()
        return body, {"X-Lark-Request-Timestamp": now, "X-Lark-Request-Nonce": "nonce", "X-Lark-Signature": signature}


@pytest.fixture(params=[Slack, Feishu])
def app(request, bot, monkeypatch):
    fake = request.param()
    pytest.importorskip(fake.library, reason=f"needs the extra: pip install -e '.[{fake.kind}]'")
    server = Server(fake.app, "127.0.0.1", 0)
    for name, value in {"TOKEN": "xoxb-made-up", "SIGNING": SECRET, "VERIFICATION": VERIFICATION}.items():
        monkeypatch.setenv(f"TEST_{name}", value)
    basics = {"kind": fake.kind, "token_env": "TEST_TOKEN", "secret_env": "TEST_SIGNING", "api_url": server.url}

    def send(text, channel="C1", message_id="1.1", secret=SECRET):
        body, headers = fake.signed(fake.event(text, channel, message_id), secret)
        headers["Content-Type"] = "application/json"
        return requests.post(f"{bot.url}/chat/team", body, headers=headers, timeout=60).status_code

    def ask(text, channel="C1"):
        message_id = uuid4().hex
        assert send(text, channel, message_id) == 200
        return wait_for(lambda: dict(fake.replies).get(message_id)).replace("\u200b", "")

    fake.start = lambda **more: bot.start(chat_apps={"team": basics | fake.settings | more})
    fake.send, fake.ask = send, ask
    with server.running():
        yield fake


def test_a_mention_gets_the_issue_its_fix_and_its_release_in_the_thread_once(bot, app):
    app.start().with_project()
    assert app.send(SOLVED_CRASH.body, secret="wrong") == 401
    assert [app.send(SOLVED_CRASH.body) for _ in range(2)] == [200, 200]

    assert "Fixed in" in app.ask(CRASH_FIXED_IN_LATER_VERSION.body)
    assert app.ask("where do zebras have lunch?").startswith("Nothing found")
    assert app.ask("斑马在哪里吃午饭？").startswith("没有找到")
    (first,) = wait_for(lambda: [text for thread, text in app.replies if thread == "1.1"])
    assert f"#{ITS_ORIGINAL}" in first
    assert ITS_FIX in first
    assert not bot.stores("zebras")


@on_sqlite
def test_a_private_repository_answers_only_in_its_channels(app, forge):
    forge.tracker.private = True
    app.start(channels={"CTEAM": REPO, "C1": "forge:example/*"})
    assert app.ask(SOLVED_CRASH.body).startswith("Nothing found")
    assert ITS_FIX in app.ask(SOLVED_CRASH.body, "CTEAM")


@on_sqlite
@pytest.mark.parametrize("app", [Slack], indirect=True)
def test_a_repository_in_shadow_mode_answers_nothing(bot, app):
    app.start()
    bot.start({"mode": "shadow"}, chat_apps=bot.context.config.model_dump(exclude_defaults=True)["chat_apps"])

    assert answer(bot.context, "team", SimpleNamespace(id="1", channel="C1", text=SOLVED_CRASH.body)) is None


@on_sqlite
@pytest.mark.parametrize("app", [Slack], indirect=True)
def test_in_socket_mode_events_come_over_the_socket_and_the_route_is_shut(app, monkeypatch):
    sockets = pytest.importorskip("websockets.sync.server", reason="needs the extra: pip install -e '.[feishu]'")
    acknowledged = SimpleQueue()

    def push_a_mention(socket):
        payload = app.event(SOLVED_CRASH.body, "C1", "1.1")
        socket.send(json.dumps({"type": "events_api", "envelope_id": "e1", "payload": payload}))
        for message in socket:
            acknowledged.put(json.loads(message)["envelope_id"])

    monkeypatch.setenv("TEST_APP_TOKEN", "xapp-made-up")
    with sockets.serve(push_a_mention, "127.0.0.1", 0) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        app.socket_url = f"ws://127.0.0.1:{server.socket.getsockname()[1]}/link?ticket=1"
        # The mention comes at once, so the model has to be there first.
        app.start()
        app.start(secret_env=None, app_token_env="TEST_APP_TOKEN")
        assert acknowledged.get(timeout=60) == "e1"
        assert ITS_FIX in wait_for(lambda: app.replies)[0][1]
        assert app.send("forged", message_id="2.2") == 404
