"""init, doctor, sync and demo."""

import subprocess
import sys

import pytest

from bot.config import load_config
from bot.environment import Environment
from tests.support.bot import SECRET_VARIABLE, TOKEN_VARIABLE, write_config
from tests.support.marks import on_github
from tests.support.samples import ITS_FIX, PATH


@pytest.mark.parametrize(
    ("typed", "repo"),
    [
        ("octo/widgets", "github:octo/widgets"),
        ("gitcode:octo/widgets.js", "gitcode:octo/widgets.js"),
        ("https://gitcode.com/octo/widgets/issues", "gitcode:octo/widgets"),
        ("git@github.com:octo/widgets.git", "github:octo/widgets"),
    ],
)
def test_init_writes_a_config_and_never_over_one(dejabug, typed, repo):
    dejabug("init", typed)

    assert list(load_config(Environment.current().config_path).repos) == [repo]
    assert "already exists" in dejabug("init", "other/one", status=1).stderr


def test_doctor_follows_a_new_user_to_a_working_set_up(dejabug, forge, monkeypatch):
    write_config(Environment.current(), forge, {"labels": {"apply": True}})
    monkeypatch.delenv(SECRET_VARIABLE)
    monkeypatch.setenv(TOKEN_VARIABLE, "revoked")
    first = dejabug("doctor", status=1).stdout
    assert f"{SECRET_VARIABLE} is not set" in first
    assert f"Put a new one in {TOKEN_VARIABLE}" in first
    assert "no usable model" in first
    assert "401" in dejabug("sync", status=1).stderr

    monkeypatch.setenv(SECRET_VARIABLE, forge.secret)
    monkeypatch.setenv(TOKEN_VARIABLE, forge.token)
    assert "read 148 issues" in dejabug("sync", "--repo", PATH).stdout
    dejabug("train")
    second = dejabug("doctor").stdout

    assert "trained on 148 issues" in second
    assert "may set labels" in second
    assert forge.faults.count("(POST|PATCH) .*/repos/") == 0


@on_github
def test_doctor_spots_a_token_that_may_not_comment(dejabug, forge):
    write_config(Environment.current(), forge)
    forge.scopes = "read:user, gist"

    assert "may not comment" in dejabug("doctor", status=1).stdout


def test_the_demo_posts_the_fix_and_leaves_nothing_behind(tmp_path):
    run = subprocess.run(
        [sys.executable, "-m", "bot", "demo", "--once"], capture_output=True, text=True, cwd=tmp_path, check=True
    )

    assert ITS_FIX in run.stdout.partition("The comment that the bot posted")[2]
    assert list(tmp_path.iterdir()) == []
