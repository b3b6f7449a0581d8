"""init, doctor, sync and demo."""

import subprocess
import sys

import pytest
from flask import Flask

from bot.base.environment import Environment
from bot.config import load_config
from bot.web.server import Server
from tests.support.bot import SECRET_VARIABLE, TOKEN_VARIABLE, write_config
from tests.support.marks import on_github
from tests.support.samples import ITS_FIX, PATH


@pytest.mark.parametrize(
    ("typed", "repo", "api_url"),
    [
        ("octo/widgets", "github:octo/widgets", None),
        ("gitcode:octo/widgets.js", "gitcode:octo/widgets.js", None),
        ("https://gitcode.com/octo/widgets/issues", "gitcode:octo/widgets", None),
        ("git@github.com:octo/widgets.git", "github:octo/widgets", None),
        ("github.com/octo/widgets/issues/7", "github:octo/widgets", None),
        ("https://gitlab.com/octo/tools/widgets/-/issues", "gitlab:octo/tools/widgets", None),
        ("gitlab:octo/tools/widgets", "gitlab:octo/tools/widgets", None),
        ("https://codeberg.org/octo/widgets/", "gitea:octo/widgets", "https://codeberg.org/api/v1"),
        ("https://github.com/octo/widgets/tree/main", "github:octo/widgets", None),
        ("https://github.com/octo/widgets?tab=readme-ov-file#install", "github:octo/widgets", None),
        ("github.com/octo/widgets/blob/main/docs/安装%20guide.md#L3", "github:octo/widgets", None),
        ("octo/widgets/pull/7/files", "github:octo/widgets", None),
        ("https://github.com/octo/issues", "github:octo/issues", None),
        ("ssh://git@github.com/octo/widgets.git", "github:octo/widgets", None),
        ("https://gitcode.com/octo/widgets/merge_requests/3", "gitcode:octo/widgets", None),
        ("https://gitlab.com/octo/tools/widgets/-/work_items/7", "gitlab:octo/tools/widgets", None),
        ("https://gitlab.com/octo/tools/widgets/-/tree/main?ref_type=heads", "gitlab:octo/tools/widgets", None),
        ("https://gitlab.com/octo/tools/widgets/tree/main", "gitlab:octo/tools/widgets", None),
        ("https://codeberg.org/octo/widgets/src/branch/main", "gitea:octo/widgets", "https://codeberg.org/api/v1"),
        (
            "https://example.org/git/octo/widgets/pulls --forge gitea --api-url https://example.org/git/api/v1",
            "gitea:octo/widgets",
            "https://example.org/git/api/v1",
        ),
        ("https://octo.ghe.com/octo/widgets", "github:octo/widgets", "https://api.octo.ghe.com"),
        ("git@example.org:octo/widgets.git --forge github", "github:octo/widgets", "https://example.org/api/v3"),
        ("http://localhost:3000/octo/widgets --forge gitea", "gitea:octo/widgets", "http://localhost:3000/api/v1"),
    ],
)
def test_init_writes_a_config_and_never_over_one(dejabug, typed, repo, api_url):
    dejabug("init", *typed.split())

    config = load_config(Environment.current().config_path)
    assert (list(config.repos), [forge.api_url for forge in config.forges.values()]) == ([repo], [api_url])
    assert "already exists" in dejabug("init", "other/one", status=1).stderr


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("widgets", "OWNER/NAME"),
        ("https://github.com/octo", "OWNER/NAME"),
        ("hg:octo/widgets", "--forge"),
        ("https://example.org/octo/widgets", "Say what runs on example.org"),
        ("gitea:octo/widgets", "--api-url"),
        ("gitlab:octo/widgets --app-id 7", "only for GitHub"),
    ],
)
def test_init_says_what_it_lacks(dejabug, typed, advice):
    assert advice in dejabug("init", *typed.split(), status=1).stderr


@pytest.mark.parametrize(("options", "mode"), [([], "approve"), (["--mode", "comment"], "comment")])
def test_init_starts_in_approve_mode_and_says_so(dejabug, options, mode):
    steps = dejabug("init", "octo/widgets", *options).stdout

    assert load_config(Environment.current().config_path).repos["github:octo/widgets"].mode == mode
    assert ("waits for your approval" in steps) == (mode == "approve")


def test_init_for_an_app_that_polls(dejabug):
    steps = dejabug("init", "octo/widgets", "--app-id", 7, "--poll").stdout

    forge = load_config(Environment.current().config_path).forges["github"]
    assert (forge.app_id, forge.poll_seconds) == ("7", 60)
    assert "GITHUB_APP_PRIVATE_KEY" in steps
    assert "webhook" not in steps


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ("{kind: gitea}", "needs 'api_url'"),
        ("{kind: gitlab, app_id: 7}", "only for the kind github"),
        ("{kind: github, private_key_env: KEY}", "needs 'app_id'"),
        ("{kind: github, app_id: 7, token_env: TOKEN}", "has both"),
    ],
)
def test_settings_that_do_not_fit_the_forge_are_refused(dejabug, settings, advice):
    Environment.current().config_path.write_text(f"forges:\n  mine: {settings}\n")

    assert advice in dejabug("doctor", status=1).stderr


def test_doctor_follows_a_new_user_to_a_working_set_up(dejabug, forge, monkeypatch):
    write_config(Environment.current(), forge, {"labels": {"apply": True}})
    monkeypatch.delenv(SECRET_VARIABLE)
    monkeypatch.setenv(TOKEN_VARIABLE, "revoked")
    first = dejabug("doctor", status=1).stdout
    assert f"{SECRET_VARIABLE} is not set" in first
    assert f"Put a new one in {TOKEN_VARIABLE}" in first
    assert "no usable model" in first
    assert ("token not found" if forge.kind == "gitcode" else "401") in dejabug("sync", status=1).stderr

    monkeypatch.setenv(SECRET_VARIABLE, forge.secret)
    monkeypatch.setenv(TOKEN_VARIABLE, forge.token)
    assert "read 148 issues" in dejabug("sync", "--repo", PATH).stdout
    dejabug("train")
    second = dejabug("doctor").stdout

    assert "trained on 148 issues" in second
    assert "may set labels" in second
    assert forge.faults.count("(POST|PATCH) .*/repos/") == 0


@on_github
def test_doctor_spots_a_mistyped_label_and_a_badly_pasted_token(dejabug, forge, monkeypatch):
    write_config(Environment.current(), forge, {"labels": {"apply": ["aera:*", "bug"]}})
    findings = dejabug("doctor").stdout
    assert "No label matches 'aera:*'" in findings
    assert "'bug'" not in findings

    monkeypatch.setenv(TOKEN_VARIABLE, f"“{forge.token}”")
    assert f"{TOKEN_VARIABLE} holds a character" in dejabug("sync", status=1).stderr


@on_github
def test_doctor_spots_a_token_that_may_not_comment(dejabug, forge):
    write_config(Environment.current(), forge)
    forge.scopes = "read:user, gist"

    assert "may not comment" in dejabug("doctor", status=1).stdout


@on_github
def test_doctor_spots_an_account_that_may_not_look_up_roles(dejabug, forge):
    write_config(Environment.current(), forge)
    assert "commands are ignored" not in dejabug("doctor").stdout
    forge.may_push = False

    assert "commands are ignored. Give it write access" in dejabug("doctor", status=1).stdout


@on_github
def test_doctor_wants_no_webhook_from_a_forge_that_is_polled_and_follows_a_move(dejabug, forge):
    polled = {"kind": "github", "api_url": forge.api_url, "token_env": TOKEN_VARIABLE, "poll_seconds": 60}
    write_config(Environment.current(), forge, forges={"forge": polled})
    forge.tracker.rename("example/rockpool")

    findings = dejabug("doctor").stdout

    assert "polled every 60 s" in findings
    assert "No webhook has come" not in findings
    assert "now example/rockpool" in findings


def test_the_demo_posts_the_fix_and_leaves_nothing_behind(tmp_path):
    run = subprocess.run(
        [sys.executable, "-m", "bot", "demo", "--once"], capture_output=True, text=True, cwd=tmp_path, check=True
    )

    assert ITS_FIX in run.stdout.partition("The comment that the bot posted")[2]
    assert "Traceback" not in run.stderr
    assert list(tmp_path.iterdir()) == []


@on_github
def test_the_demo_forge_takes_a_comment_after_the_service_has_stopped(forge):
    service = Server(Flask(__name__), "127.0.0.1", 0)
    with service.running():
        forge.send_webhooks_to(service.url)

    reply = forge.app.test_client().post(
        f"{forge.api_prefix}/repos/{PATH}/issues/{max(forge.tracker.issues)}/comments",
        json={"body": "Just in time."},
        headers={"Authorization": f"token {forge.token}"},
    )

    assert reply.status_code == 201
