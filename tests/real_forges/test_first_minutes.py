"""From an empty folder to an approved comment, in a browser, with no file edited."""

import stat

import pytest
from playwright.sync_api import expect

from bot.base.clock import Clock
from bot.config import load_config
from tests.real_forges.gitea_repository import BOT, MAINTAINER, Repository
from tests.support.forges import People, running_fake
from tests.support.github_app import FakeAppGitHub
from tests.support.marks import on_sqlite
from tests.support.newcomer import approve_first_comment, await_first_answers, setting_up
from tests.support.process import wait_for
from tests.support.samples import ITS_FIX, ITS_ORIGINAL, SOLVED_CRASH, TRACKER

pytestmark = on_sqlite


def test_on_a_real_gitea_with_a_token(gitea, environment, tab):
    repo = Repository(gitea)
    repo.fill([record for record in TRACKER if record.number <= ITS_ORIGINAL])
    repo.call(MAINTAINER, "PUT", f"/collaborators/{BOT}", permission="admin")
    token = gitea.token(BOT, ["write:issue", "write:repository", "read:user", "read:organization"])

    with setting_up(environment, tab) as service:
        form = tab.get_by_role("form", name="Gitea")
        form.get_by_label("Address of the repository").fill(f"{gitea.url}/{repo.path}/issues")
        form.get_by_role("combobox").select_option("gitea")
        form.get_by_label("Public address").fill(service.url)
        for typed, outcome in (("mistyped", "does not know that token"), (token, "The webhook was added")):
            form.get_by_label("Access token").fill(typed)
            form.get_by_role("button").click()
            expect(tab.get_by_text(outcome)).to_be_visible()
        await_first_answers(tab)
        expect(tab.get_by_role("article")).to_have_count(20)

        number = repo.file(SOLVED_CRASH)
        approve_first_comment(tab, service.url)

        assert ITS_FIX in wait_for(lambda: repo.said(number))
    (hook,) = repo.call(MAINTAINER, "GET", "/hooks")
    assert {"issues", "issue_label", "issue_comment", "pull_request", "release"} <= set(hook["events"])
    assert token not in environment.config_path.read_text()


@pytest.mark.parametrize("has_public_address", [True, False])
def test_on_the_fake_github_through_the_manifest(environment, tab, monkeypatch, has_public_address):
    with running_fake(FakeAppGitHub, Clock(), monkeypatch) as forge, setting_up(environment, tab) as service:
        form = tab.get_by_role("form", name="GitHub", exact=True)
        form.get_by_label("Organisation").fill("example")
        form.get_by_label("Public address").fill(service.url if has_public_address else "")
        form.get_by_text("GitHub Enterprise").click()
        form.get_by_label("Address of the server").fill(forge.url)
        form.get_by_role("button").click()
        tab.get_by_role("link", name="Create GitHub App").click()
        # A person takes longer to choose repositories than the service does to start anew.
        assert "Dashboard" in service.stdout.readline()
        tab.get_by_role("button", name="Install").click()
        await_first_answers(tab)
        expect(tab.get_by_text("Requests left on github for example")).to_be_visible()

        issue = People(forge).open(SOLVED_CRASH)
        approve_first_comment(tab, service.url)

        assert ITS_FIX in wait_for(lambda: forge.tracker.thread(issue.number))[0].body
    assert forge.manifest["default_permissions"]["members"] == "read"
    assert ("issue_comment" in forge.manifest.get("default_events", ())) == has_public_address
    assert bool(load_config(environment.config_path).forges["github"].poll_seconds) != has_public_address
    assert stat.S_IMODE((environment.home / "secrets.json").stat().st_mode) == 0o600
