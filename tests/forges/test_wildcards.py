"""Serving every repository of an owner."""

import pytest

from bot.config import Config
from bot.worker.sync_repo import discover_repos
from tests.support.bot import REPO
from tests.support.marks import on_github, on_sqlite
from tests.support.samples import ITS_FIX, SOLVED_CRASH

EVERYTHING = "forge:example/*"


def start(bot, repos):
    return bot.start(trained=False, repos=repos)


def test_a_repository_that_appears_is_served_with_no_restart_until_it_leaves(bot, forge):
    forge.organisation.lists_it = False
    start(bot, {EVERYTHING: None}).fire("sync forge")
    assert bot.context.config.served == []

    forge.organisation.lists_it = True
    discover_repos(bot.context, "forge")
    assert bot.context.config.served == [REPO]
    bot.sync()
    bot.install_sample_model(bot.repo)
    assert ITS_FIX in bot.said(bot.file(SOLVED_CRASH))

    forge.organisation.lists_it = False
    bot.fire("sync forge")
    assert bot.context.config.served == []
    assert bot.stores(ITS_FIX)


@on_sqlite
@on_github
def test_a_poll_finds_a_new_repository(bot, forge, monkeypatch):
    monkeypatch.setattr("bot.worker.sync_repo.train_if_due", lambda *_: None)
    bot.start(trained=False, repos={EVERYTHING: None}, forge_settings={"poll_seconds": 60}).fire("poll forge")

    assert bot.context.config.served == [REPO]
    assert bot.repo.synced_at


@on_github
def test_a_webhook_from_a_new_repository_is_answered_once_it_is_learned(bot):
    issue = start(bot, {EVERYTHING: None}).file(SOLVED_CRASH)
    assert ITS_FIX in bot.said(issue)


@on_sqlite
@on_github
def test_an_excluded_repository_is_left_alone(bot):
    start(bot, {EVERYTHING: {"exclude": ["tide*"]}}).fire("sync forge")
    assert bot.said(bot.file(SOLVED_CRASH)) is None
    assert bot.context.config.served == []


@on_github
@pytest.mark.parametrize(("repos", "served"), [({}, "forge:example/rockpool"), ({REPO: None}, REPO)])
def test_a_renamed_repository_keeps_its_history_and_is_served_once(bot, forge, repos, served):
    bot.start()
    start(bot, {EVERYTHING: None} | repos).fire("sync forge")
    first = bot.repo.id
    forge.tracker.rename("example/rockpool")

    bot.fire("sync forge")

    assert bot.context.config.served == [served]
    assert bot.context.repo(served).id == first


def test_an_exception_inherits_and_a_wildcard_upstream_means_the_siblings():
    shared = {"mode": "approve", "labels": {"deny": ["wontfix"]}, "upstream": "hub:acme/*", "exclude": "sandbox"}
    repos = {"hub:acme/*": shared, "hub:acme/app": {"labels": {"apply": True}}}
    config = Config.model_validate({"forges": {"hub": {"kind": "github"}}, "repos": repos})
    config.take_found(["hub:acme/App", "hub:acme/lib", "hub:acme/sandbox", "hub:other/lib"])

    own = config.repo("hub:acme/app")
    assert config.served == config.synced_repos == ["hub:acme/app", "hub:acme/lib"]
    assert (own.mode, own.labels.deny, own.labels.apply) == ("approve", ("wontfix",), ("*",))
    assert (own.upstream, config.repo("hub:acme/lib").upstream) == (("hub:acme/lib",), ("hub:acme/app",))
    assert Config.model_validate_json(config.model_dump_json()).repos == config.repos
