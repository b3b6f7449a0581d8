"""Signing in through each forge, and rights that follow the forge's."""

import pytest

from tests.dashboard.visitor import Visitor
from tests.support.marks import on_github, on_sqlite
from tests.support.organisation import CLIENT_ID, CLIENT_SECRET


@pytest.fixture
def people(bot, forge, monkeypatch):
    monkeypatch.setenv("TEST_OAUTH_SECRET", CLIENT_SECRET)
    forge.tracker.private = True
    forge.organisation.roles = {"lead": "triage", "reader": "read"}
    bot.start(forge_settings={"oauth_client_id": CLIENT_ID, "oauth_secret_env": "TEST_OAUTH_SECRET"})
    return forge.organisation


def signed_in(bot, login):
    visitor, bot.forge.organisation.at_browser = Visitor(bot), login
    visitor.landed = visitor.session.get(f"{bot.url}/sign-in/forge?next=/labels", timeout=60)
    return visitor


def may_triage(visitor):
    return {303: True, 403: False}[visitor.post("/inbox", do="done", issue='{"number": 233}').status_code]


def test_rights_follow_the_forge_within_minutes(bot, people, clock):
    lead, reader, stranger = (signed_in(bot, login) for login in ("lead", "reader", "stranger"))
    assert lead.landed.url == f"{bot.url}/labels"
    assert (may_triage(lead), may_triage(reader)) == (True, False)
    assert "member of no repository" in stranger.landed.text
    assert not stranger.is_signed_in
    assert "lead cleared it" in reader.text("/activity")
    assert not any(map(bot.stores, people.tokens))

    people.roles = {"lead": "read"}
    clock.advance(minutes=3)

    assert not may_triage(lead)
    assert not reader.is_signed_in


@on_sqlite
def test_a_token_is_renewed_and_a_revoked_one_ends_the_sign_in(bot, people, clock):
    lead = signed_in(bot, "lead")
    for _ in range(2):
        earlier = set(people.tokens)
        clock.advance(hours=2)
        assert lead.is_signed_in
        assert earlier.isdisjoint(people.tokens)

    people.tokens.clear()
    clock.advance(minutes=3)
    assert lead.request("GET", "/models").headers["Location"].startswith("/sign-in")


@on_sqlite
@on_github
def test_a_forge_that_is_down_is_trusted_for_ten_minutes_and_signs_no_one_out(bot, people, clock):
    lead = signed_in(bot, "lead")
    people.is_down = True
    clock.advance(minutes=5)
    assert lead.is_signed_in
    clock.advance(minutes=6)
    assert lead.request("GET", "/models").status_code == 503
    people.is_down = False
    assert lead.is_signed_in


@on_sqlite
@on_github
def test_a_sign_in_that_another_browser_started_is_refused(bot, people):
    attacker, victim, people.at_browser = Visitor(bot), Visitor(bot), "lead"
    at_forge = attacker.request("GET", "/sign-in/forge").headers["Location"]
    callback = attacker.session.get(at_forge, allow_redirects=False, timeout=60).headers["Location"]
    victim.request("GET", "/sign-in/forge")

    assert victim.session.get(callback, timeout=60).status_code == 400
    assert not victim.is_signed_in


@on_sqlite
@on_github
def test_a_maintainer_gets_in_where_the_organisation_restricts_oauth_applications(bot, people, forge, clock):
    people.restricts_oauth = True
    forge.tracker.maintainers.add("lead")
    clock.advance(hours=2)

    lead = signed_in(bot, "lead")

    assert may_triage(lead)
    assert not signed_in(bot, "stranger").is_signed_in
    forge.tracker.maintainers.remove("lead")
    clock.advance(minutes=3)
    assert not lead.is_signed_in
