import logging
import re
import subprocess
import sys

import pytest
import requests

from bot.web.access.gate import MOST_FAILURES_AN_ADDRESS, MOST_FAILURES_IN_ALL, Gate, RefusedError
from bot.web.access.tokens import ADMIN_VARIABLE, way_in
from bot.web.app import create_app
from bot.web.guard import COOKIE
from tests.dashboard.visitor import NAME, PAGES, Visitor, new_token
from tests.support.bot import write_config
from tests.support.marks import on_github, on_sqlite
from tests.support.process import serving

ADMIN_TOKEN = "made-up-admin-token"
OPEN_PATHS = {"/webhooks/<forge>", "/healthz", "/readyz", "/static/<path:filename>", "/sign-in", "/chat/<name>"}
OPEN_PATHS |= {"/sign-in/<forge>", "/sign-in/<forge>/callback", "/search", "/search/static/<path:filename>"}


def guarded_routes(bot):
    app = create_app(bot.context)
    app.add_url_rule("/added-later", "added", lambda: "a route that nobody thought to guard")
    rules = [rule for rule in app.url_map.iter_rules() if rule.rule not in OPEN_PATHS]
    paths = [(rule, rule.build(dict.fromkeys(rule.arguments, "months"))[1]) for rule in rules]
    return app, [(method, path) for rule, path in paths for method in rule.methods]


@on_sqlite
@on_github
def test_every_route_turns_away_those_who_have_not_signed_in(bot):
    app, routes = guarded_routes(bot.start())
    client = app.test_client()
    client.set_cookie(COOKIE, "made-up")

    assert {("GET", "/metrics"), ("POST", "/api/triage"), ("POST", "/inbox"), ("GET", "/labels.csv")} <= set(routes)
    for method, path in routes:
        reply = client.open(path, method=method)
        is_for_scripts = path.startswith(("/metrics", "/api/"))
        assert reply.status_code == (401 if is_for_scripts else 303), (method, path)
        assert is_for_scripts or reply.location.startswith("/sign-in")
    assert [client.get(path).status_code for path in ("/healthz", "/sign-in", "/static/base.css")] == [200] * 3


@on_sqlite
@on_github
def test_every_form_needs_the_csrf_token_of_its_own_sign_in(bot, visitor):
    other = Visitor(bot)
    other.sign_in(new_token(bot, "other"))
    foreign = re.search(r'name="csrf" value="(\w+)"', other.html("/"))[1]
    posts = [path for method, path in guarded_routes(bot)[1] if method == "POST"]

    assert len(posts) > 5
    for path in posts:
        for form in ({}, {"csrf": foreign}, {"csrf": "密"}):
            assert visitor.request("POST", path, data=form).status_code == 403, path
    assert other.sign_in("any", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403


@on_github
def test_a_named_token_works_until_it_is_revoked_and_is_never_stored(bot, dejabug):
    someone, token = Visitor(bot.start()), dejabug("tokens", "add", NAME).stdout.strip()
    someone.sign_in(token)

    def metrics():
        return requests.get(f"{bot.url}/metrics", headers={"Authorization": f"Bearer {token}"}, timeout=60)

    assert NAME in someone.text("/")
    assert "dejabug_workers" in metrics().text
    assert NAME in dejabug("tokens", "list").stdout
    assert not bot.stores(token)
    assert not bot.stores(someone.session.cookies[COOKIE])

    dejabug("tokens", "revoke", NAME)

    assert not someone.is_signed_in
    assert (metrics().status_code, someone.sign_in(token).status_code) == (401, 401)
    assert "no tokens" in dejabug("tokens").stdout


def test_bad_token_names_are_explained(dejabug):
    dejabug("tokens", "add", "小王")

    assert "has a token already" in dejabug("tokens", "add", "小王", status=1).stderr
    assert "is kept for" in dejabug("tokens", "add", "Admin", status=1).stderr
    assert "printable" in dejabug("tokens", "add", "a\nb", status=1).stderr
    assert "Did you mean '小王'" in dejabug("tokens", "revoke", "小玉", status=1).stderr


@on_github
def test_an_admins_sign_in_holds_in_every_process_that_has_the_same_token(bot, monkeypatch):
    monkeypatch.setenv(ADMIN_VARIABLE, ADMIN_TOKEN)
    admin = Visitor(bot.start())
    admin.sign_in(ADMIN_TOKEN)

    bot.start()
    assert admin.is_signed_in
    assert not bot.stores(ADMIN_TOKEN)

    for other in ("another-made-up-token", ""):
        monkeypatch.setenv(ADMIN_VARIABLE, other)
        bot.start()
        assert not admin.is_signed_in
        assert admin.sign_in("").status_code == 401


@on_github
def test_a_printed_link_expires_before_its_sign_in_and_ends_with_an_admin_token(bot, clock, monkeypatch):
    first, second = Visitor(bot.start()), Visitor(bot)
    link = way_in(bot.database, bot.url, clock.now()).split()[-1]
    first.sign_in(link)
    clock.advance(hours=25)

    assert first.is_signed_in
    assert second.sign_in(link).status_code == 401

    monkeypatch.setenv(ADMIN_VARIABLE, ADMIN_TOKEN)
    assert ADMIN_TOKEN not in way_in(bot.database, bot.url, clock.now())
    assert not first.is_signed_in


@on_github
def test_a_sign_in_ends_with_signing_out_or_with_time(bot, visitor, clock):
    copy, lingerer = Visitor(bot), Visitor(bot)
    copy.session.cookies.update(visitor.session.cookies)
    lingerer.sign_in(new_token(bot, "other"))

    visitor.post("/sign-out")
    assert (copy.is_signed_in, lingerer.is_signed_in) == (False, True)
    clock.advance(days=31)
    assert not lingerer.is_signed_in


@on_github
def test_guessing_shuts_off_only_the_admin_token_and_only_for_a_while(bot, clock, monkeypatch):
    monkeypatch.setenv(ADMIN_VARIABLE, ADMIN_TOKEN)
    someone = Visitor(bot.start())

    guesses = [someone.sign_in(f"guess-{n}").status_code for n in range(MOST_FAILURES_AN_ADDRESS + 1)]

    assert guesses == [401] * MOST_FAILURES_AN_ADDRESS + [429]
    assert someone.sign_in(ADMIN_TOKEN).status_code == 429
    assert someone.request("GET", "/metrics", headers={"Authorization": f"Bearer {ADMIN_TOKEN}"}).status_code == 429
    assert someone.sign_in(new_token(bot)).status_code == 303
    clock.advance(minutes=11)
    assert someone.sign_in(ADMIN_TOKEN).status_code == 303


@on_sqlite
def test_guesses_from_many_addresses_add_up(workspace, clock, monkeypatch):
    monkeypatch.setenv(ADMIN_VARIABLE, ADMIN_TOKEN)
    gate = Gate(workspace.database, workspace.config, clock)
    for number in range(MOST_FAILURES_IN_ALL):
        assert gate.holder_of(ADMIN_TOKEN, "the admin's").name == "admin"
        with pytest.raises(RefusedError, match="wrong"):
            gate.holder_of("guess", f"address {number}")

    with pytest.raises(RefusedError, match="Too many"):
        gate.holder_of(ADMIN_TOKEN, "a new address")


@on_sqlite
@on_github
def test_cookies_and_pages_are_locked_down(bot, visitor):
    token = new_token(bot, "other")
    plain = Visitor(bot).sign_in(token).headers["Set-Cookie"]
    behind_tls = Visitor(bot).sign_in(token, headers={"Origin": "https://bot.example.org"}).headers["Set-Cookie"]

    assert all(flag in plain for flag in ("HttpOnly", "SameSite=Lax"))
    assert ("Secure" in plain, "Secure" in behind_tls) == (False, True)
    for path in (*PAGES, "/sign-in", "/nowhere"):
        reply = visitor.request("GET", path)
        assert "default-src 'none'" in reply.headers["Content-Security-Policy"]
        assert "unsafe" not in reply.headers["Content-Security-Policy"]
        assert reply.headers["Cache-Control"] == "no-store"
        assert not re.search(r'<style| style=| on\w+=|<script(?![^>]* src="/static/)', reply.text)


@on_sqlite
@on_github
def test_signing_in_leads_on_only_to_our_own_pages(bot):
    token = new_token(bot.start())

    def led_to(wanted):
        return Visitor(bot).sign_in(token, params={"next": wanted}).headers["Location"]

    assert led_to("/labels?page=2") == "/labels?page=2"
    assert {led_to(x) for x in ("https://example.org", "//example.org", "/\\example.org", "/\t/example.org")} == {"/"}


@on_sqlite
@on_github
def test_serve_prints_a_link_that_signs_in_and_logs_no_token(environment, forge):
    write_config(environment, forge)
    with serving(environment, "--no-worker", stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as service:
        link = service.stdout.readline().split()[-1]
        address, _, token = link.partition("#token=")
        reply = requests.post(address, {"token": token}, timeout=60)

    assert (reply.status_code, reply.url) == (200, f"{service.url}/")
    assert token not in service.stderr.read()


@on_sqlite
def test_a_short_admin_token_gets_a_warning(workspace, clock, monkeypatch, caplog):
    monkeypatch.setenv(ADMIN_VARIABLE, "short")
    with caplog.at_level(logging.WARNING):
        way_in(workspace.database, "", clock.now())

    assert "easy to guess" in caplog.text


def test_the_service_starts_without_the_chart_library():
    check = "import sys, bot.cli.service; sys.exit('matplotlib' in sys.modules)"

    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
