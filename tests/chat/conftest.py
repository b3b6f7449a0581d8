import pytest

from bot.web.server import Server
from tests.chat.services import SECRET, SERVICES


@pytest.fixture
def channel(request, monkeypatch):
    """A running fake, of Slack unless the test names another. `chat(...)` gives the config's section for it."""
    kind = getattr(request, "param", "slack")
    service = SERVICES[kind]()
    server = Server(service.app, "127.0.0.1", 0)
    monkeypatch.setenv("TEST_CHAT_URL", f"{server.url}/hook/made-up-key?key=made-up")
    monkeypatch.setenv("TEST_CHAT_SECRET", SECRET)
    basics = {"kind": kind, "url_env": "TEST_CHAT_URL"} | ({"secret_env": "TEST_CHAT_SECRET"} if service.signs else {})
    service.chat = lambda **settings: {"team": basics | settings}
    with server.running():
        yield service
