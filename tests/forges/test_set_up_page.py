"""The set-up page's forms and guards. tests/real_forges/test_first_minutes.py goes through it in a browser."""

import json
import os
import re
from html import unescape
from types import SimpleNamespace

import pytest

from bot.cli.service import create_context
from bot.cli.workspace import Workspace
from bot.config import load_config
from bot.config.secrets import TOKEN, load_secrets, save_secrets
from bot.web.access.tokens import add_token, printable_link
from bot.web.app import create_app
from tests.support.caches import skip_migrations
from tests.support.forges import ALL_FAKES
from tests.support.marks import on_forges, on_gitea, on_sqlite
from tests.support.samples import PATH

pytestmark = on_sqlite


@pytest.fixture
def page(environment, clock):
    skip_migrations(environment)
    workspace = Workspace(environment)
    client = create_app(create_context(workspace, SimpleNamespace(), clock)).test_client()
    token = printable_link(workspace.database, "", clock.now()).rpartition("=")[2]

    def post(path, token=token, **fields):
        return client.post(f"/setup/{path}", data=fields, headers={"Authorization": f"Bearer {token}"} if token else {})

    def get(path):
        return client.get(path, headers={"Authorization": f"Bearer {token}"})

    def connect(forge, **changes):
        fields = {"repository": f"{forge.url}/{PATH}", "kind": forge.kind, "token": forge.token} | changes
        return client.post("/setup/token", data=fields, headers={"Authorization": f"Bearer {token}"})

    yield SimpleNamespace(post=post, get=get, connect=connect, database=workspace.database)
    workspace.database.close()


@on_forges(*ALL_FAKES)
def test_a_token_is_checked_and_kept_and_the_webhook_is_added(page, forge, environment, monkeypatch):
    monkeypatch.setattr("bot.forges.addresses.api_url_of", lambda *_: forge.api_url)

    assert "The webhook was added" in page.connect(forge, public_url="Bot.example.org/").text

    config, secrets = load_config(environment.config_path), json.loads((environment.home / "secrets.json").read_text())
    settings, (hook,) = config.forges[forge.kind], forge.organisation.hooks
    assert config.repos[f"{forge.kind}:{PATH}"].mode == "approve"
    assert secrets[settings.token_variable] == forge.token
    assert secrets[settings.secret_variable] in str(hook)
    assert f"https://bot.example.org/webhooks/{forge.kind}" in str(hook)
    assert page.connect(forge).location == "/status"


@on_gitea
def test_a_refused_webhook_is_explained_and_the_bot_polls(page, forge, environment):
    forge.faults.fail("POST .*/hooks", 403)

    assert "every minute instead" in page.connect(forge, public_url="https://bot.example.org").text
    assert load_config(environment.config_path).forges["gitea"].poll_seconds == 60


@on_gitea
def test_each_mistake_is_named_and_writes_nothing(page, forge, environment):
    for mistake, advice in [
        ({"token": "mistyped"}, "does not know that token"),
        ({"token": "“quoted”"}, "not a token"),
        ({"kind": ""}, "Choose which forge"),
        ({"kind": "bitbucket"}, "whole address"),
        ({"repository": PATH}, "whole address"),
        ({"repository": f"{forge.url}/example/other"}, "cannot read the issues of example/other"),
        ({"public_url": "https://bot.example.org/a\nb: c"}, "address of a site"),
    ]:
        reply = page.connect(forge, **mistake)
        assert (reply.status_code, advice in reply.text, forge.token in reply.text) == (400, True, False), mistake

    assert not environment.config_path.exists()
    assert not (environment.home / "secrets.json").exists()


def test_the_file_of_secrets_sets_only_its_own_variables(environment, monkeypatch):
    monkeypatch.setattr(os, "environ", {})
    environment.home.mkdir()
    save_secrets(environment, {TOKEN: "made-up-token", "PYTHONPATH": "elsewhere"})

    load_secrets(environment)

    assert os.environ == {TOKEN: "made-up-token"}


def test_only_the_holder_of_the_link_may_set_up(page, clock, environment):
    teammate = add_token(page.database, "teammate", clock.now())

    assert page.post("github", token=None).location.startswith("/sign-in")
    assert page.post("github", token=teammate).status_code == 403
    assert "not begun here" in page.get("/setup/github/created?code=1&state=guessed").text
    assert page.get("/").location == "/setup"
    assert not environment.config_path.exists()


def test_the_manifest_goes_to_the_organisation_and_has_a_webhook_only_where_github_can_reach_it(page):
    def manifest(reply):
        return json.loads(unescape(re.search(r'name="manifest" value="(.*?)"', reply.text)[1]))

    reply = page.post("github", organisation="https://github.com/octo-org", public_url="bot.example.org")

    assert 'action="https://github.com/organizations/octo-org/settings/apps/new?state=' in reply.text
    assert "form-action https://github.com;" in reply.headers["Content-Security-Policy"]
    assert manifest(reply)["hook_attributes"] == {"url": "https://bot.example.org/webhooks/github"}
    assert not {"hook_attributes", "default_events"} & manifest(page.post("github")).keys()
    assert "GitHub cannot reach" in page.post("github", public_url="http://localhost:8000").text
