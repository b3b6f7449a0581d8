"""Against Vercel's `emulate`, a GitHub that we did not write.

It cannot list a repository's comments, so history is imported here and not synced.
"""

import subprocess
from pathlib import Path

import pytest
import requests
import yaml

from bot.base.environment import Environment
from bot.forges.errors import NotFoundError
from bot.forges.interface import Votes
from tests.real_forges.settings import SECRET, configure, every_page
from tests.support.github_app import APP_ID, SLUG, app_settings, private_key
from tests.support.process import free_port, serving, wait_for
from tests.support.samples import ITS_ORIGINAL, OPEN_CRASH, OPEN_ORIGINAL, SOLVED_CRASH, TRACKER
from tests.support.servers import setting_or_skip

OWNER, REPORTER = "maintainer", "reporter"
PATH = f"{OWNER}/tidepool"


class Emulator:
    def __init__(self):
        self.port, self.service_port = free_port(), free_port()
        self.url = f"http://127.0.0.1:{self.port}"

    def seed(self):
        app = {
            "app_id": int(APP_ID),
            "slug": SLUG,
            "name": "Made-up app",
            "private_key": private_key(),
            "permissions": {"issues": "write", "metadata": "read"},
            "events": ["issues", "issue_comment"],
            "webhook_url": f"http://127.0.0.1:{self.service_port}/webhooks/github",
            "webhook_secret": SECRET,
            "installations": [{"installation_id": 100, "account": OWNER, "repository_selection": "all"}],
        }
        users = [{"login": login} for login in (OWNER, REPORTER)]
        return {
            "tokens": {f"token-of-{user['login']}": user | {"scopes": ["repo", "user"]} for user in users},
            "github": {"users": users, "repos": [{"owner": OWNER, "name": "tidepool"}], "apps": [app]},
        }

    def call(self, verb, path="", **body):
        headers = {"Authorization": f"Bearer token-of-{OWNER}"}
        reply = requests.request(verb, f"{self.url}/repos/{PATH}{path}", json=body or None, headers=headers, timeout=60)
        assert reply.ok, reply.text
        return reply.json() if reply.content else None

    def file(self, record):
        return self.call("POST", "/issues", title=record.title, body=record.body)["number"]


@pytest.fixture
def github(tmp_path):
    node = setting_or_skip("DEJABUG_TEST_NODE", "Node.js 24")
    script = Path(setting_or_skip("DEJABUG_TEST_NODE_MODULES", "the npm package emulate"), "emulate/dist/index.js")
    emulator, seed = Emulator(), tmp_path / "seed.yaml"
    seed.write_text(yaml.safe_dump(emulator.seed()))
    address = ["--host", "127.0.0.1", "--port", str(emulator.port), "--base-url", emulator.url]
    command = [node, script, "start", "--service", "github", "--seed", seed, *address]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as process:
        try:
            wait_for(lambda: process.poll() is not None or emulator.call("GET"))
            assert process.poll() is None
            yield emulator
        finally:
            process.kill()


@pytest.mark.parametrize("login", [OWNER, f"{SLUG}[bot]"])
def test_the_client_with_a_token_and_as_an_app(github, monkeypatch, login):
    settings = {"kind": "github", "api_url": github.url} if login == OWNER else app_settings(github.url, monkeypatch)
    client = configure(monkeypatch, settings, PATH, f"token-of-{OWNER}")
    numbers = [github.file(record) for record in TRACKER]
    number = numbers[0]
    github.call("POST", "/labels", name="area:cache", color="0075ca")

    access = client.access(PATH)
    assert (client.login(), access.path, access.forge_id) == (login, PATH, str(github.call("GET")["id"]))
    listed = sorted(every_page(client.issue_page, PATH), key=lambda issue: issue.number)
    assert [(issue.number, issue.title) for issue in listed] == list(
        zip(numbers, (r.title for r in TRACKER), strict=True)
    )

    comment_id = client.post_comment(PATH, number, "First")
    client.edit_comment(PATH, number, comment_id, "Second")
    assert [(c.id, c.author, c.body) for c in client.thread(PATH, number)] == [(comment_id, login, "Second")]
    assert client.votes(PATH, number, comment_id) == Votes()
    client.delete_comment(PATH, number, comment_id)
    with pytest.raises(NotFoundError):
        client.edit_comment(PATH, number, comment_id, "Third")

    assert "area:cache" in {label.name for label in client.labels(PATH)}
    client.add_label(PATH, number, "area:cache")
    assert client.issue(PATH, number).labels == ["area:cache"]
    for _ in range(2):
        client.remove_label(PATH, number, "area:cache")
    assert client.issue(PATH, number).labels == []
    assert not client.may_triage(PATH, REPORTER)


def test_an_apps_signed_webhook_becomes_a_comment_and_an_edit_rewrites_it(github, dejabug, monkeypatch, tmp_path):
    configure(monkeypatch, app_settings(github.url, monkeypatch), PATH)
    history = tmp_path / "history.jsonl"
    history.write_text("\n".join(record.model_dump_json() for record in TRACKER))
    dejabug("import", history, "--repo", PATH)
    dejabug("train")

    def thread():
        return github.call("GET", f"/issues/{number}/comments")

    with serving(Environment.current(), port=github.service_port):
        number = github.file(SOLVED_CRASH)
        (first,) = wait_for(thread)
        github.call("PATCH", f"/issues/{number}", title=OPEN_CRASH.title, body=OPEN_CRASH.body)
        wait_for(lambda: f"#{OPEN_ORIGINAL}" in thread()[0]["body"])

    assert f"#{ITS_ORIGINAL}" in first["body"]
    assert [(comment["id"], comment["user"]["login"]) for comment in thread()] == [(first["id"], f"{SLUG}[bot]")]
