"""Sending to Vercel's `emulate`, a Slack that we did not write."""

import subprocess
from pathlib import Path

import pytest
import requests
import yaml

from tests.support.marks import on_github, on_sqlite
from tests.support.process import free_port, wait_for
from tests.support.samples import VAGUE
from tests.support.servers import setting_or_skip

TOKEN = "xoxb-made-up"


@pytest.fixture
def slack(tmp_path):
    node = setting_or_skip("DEJABUG_TEST_NODE", "Node.js 24")
    script = Path(setting_or_skip("DEJABUG_TEST_NODE_MODULES", "the npm package emulate"), "emulate/dist/index.js")
    port, seed = free_port(), tmp_path / "seed.yaml"
    seed.write_text(yaml.safe_dump({"tokens": {TOKEN: {"login": "admin"}}, "slack": {"team": {"name": "Made up"}}}))
    command = [node, script, "start", "--service", "slack", "--seed", seed, "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as process:
        try:
            url = f"http://127.0.0.1:{port}"
            wait_for(lambda: process.poll() is not None or call(url, "auth.test"))
            yield url
        finally:
            process.kill()


def call(url, method, **body):
    return requests.post(
        f"{url}/api/{method}", json=body, headers={"Authorization": f"Bearer {TOKEN}"}, timeout=60
    ).json()


@on_sqlite
@on_github
def test_an_alert_and_a_test_message_reach_the_channel(slack, bot, dejabug, monkeypatch):
    monkeypatch.setenv("SLACK_WEBHOOK_URL", f"{slack}/services/T000000001/B000000001/X000000001")
    bot.start(chat={"team": {"kind": "slack", "url_env": "SLACK_WEBHOOK_URL", "labels": "question"}})
    bot.file(VAGUE, title="<!channel> help & more", labels=["question"])
    dejabug("doctor", "--send-test")

    general = next(it["id"] for it in call(slack, "conversations.list")["channels"] if it["name"] == "general")
    test, alert = (message["text"] for message in call(slack, "conversations.history", channel=general)["messages"])
    assert "This is a test" in test
    assert "&lt;\u200b!channel&gt; help &amp; more" in alert
