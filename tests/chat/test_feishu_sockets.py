"""Feishu's long connections, through its SDK and against a fake."""

from threading import Thread

import pytest
from flask import Flask, request

from bot.chat.listening import listener_for
from bot.config.chat import ChatAppConfig
from bot.web.server import Server
from tests.support.process import wait_for


@pytest.mark.slow
def test_two_apps_both_connect(monkeypatch):
    pytest.importorskip("lark_oapi", reason="needs the extra: pip install -e '.[feishu]'")
    from websockets.sync.server import serve

    connected, api = set(), Flask(__name__)

    def greet(socket):
        connected.add(socket.request.path.rpartition("=")[2])
        for _ in socket:
            pass

    @api.post("/callback/ws/endpoint")
    def socket_address():
        query = f"device_id=1&service_id=1&app={request.get_json()['AppID']}"
        return {"code": 0, "data": {"URL": f"ws://127.0.0.1:{sockets.socket.getsockname()[1]}/ws?{query}"}}

    monkeypatch.setenv("TEST_TOKEN", "made-up-secret")
    with serve(greet, "127.0.0.1", 0) as sockets, (server := Server(api, "127.0.0.1", 0)).running():
        Thread(target=sockets.serve_forever, daemon=True).start()
        for app_id in ("first", "second"):
            settings = ChatAppConfig(kind="feishu", app_id=app_id, token_env="TEST_TOKEN", api_url=server.url)
            listener_for(settings, lambda question: None).connect()
            wait_for(lambda app_id=app_id: app_id in connected, 30)
