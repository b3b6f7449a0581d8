"""What the webhook route answers, on every forge."""

import json
from dataclasses import replace
from urllib.parse import urlencode

import pytest
import requests
from hypothesis import given
from hypothesis import strategies as st

from bot.base.errors import UserError
from bot.forges.events import sign
from bot.forges.kinds import KINDS
from bot.web.app import LARGEST_REQUEST, create_app
from tests.support.bot import SECRET_VARIABLE
from tests.support.marks import on_forges, on_gitcode, on_github, on_sqlite
from tests.support.samples import ITS_FIX, SOLVED_CRASH

pytestmark = on_sqlite


def opening(forge):
    issue = forge.tracker.add_issue(SOLVED_CRASH)
    return issue, forge.issue_webhook("opened", issue, issue.author)


def with_body(delivery, body, secret, **headers):
    old, new = (sign(signed, secret).removeprefix("sha256=") for signed in (delivery.body, body))
    resigned = {name: value.replace(old, new) for name, value in delivery.headers.items()}
    return replace(delivery, body=body, headers=resigned | headers)


def test_a_webhook_is_acknowledged_before_any_work_is_done(bot, forge):
    bot.start()
    issue, delivery = opening(forge)
    forge.faults.requests.clear()

    assert delivery.send(bot.webhook_url).status_code == 202
    assert forge.faults.requests == []
    assert bot.stores(issue.title)
    assert requests.get(f"{bot.url}/healthz", timeout=10).status_code == 200


@pytest.mark.parametrize("proof", [None, "", "sha256=" + "0" * 64, "sha256=é"])
def test_a_missing_or_wrong_proof_gets_401(bot, forge, proof):
    bot.start(trained=False)
    issue, delivery = opening(forge)
    headers = {
        name: proof if "Signature" in name or "Token" in name else value for name, value in delivery.headers.items()
    }

    assert replace(delivery, headers=headers).send(bot.webhook_url).status_code == 401
    assert not bot.stores(issue.title)


@pytest.mark.parametrize(
    "body", [b"", b"{", b"[]", b"\xff\xfe", b'{"action": "opened", "object_kind": "issue"}', b"[" * 100_000], ids=len
)
def test_a_malformed_body_gets_400(bot, forge, body):
    bot.start(trained=False)

    assert with_body(opening(forge)[1], body, forge.secret).send(bot.webhook_url).status_code == 400


@on_github
def test_an_oversized_body_gets_413(bot):
    client = create_app(bot.start(trained=False).context).test_client()

    assert client.post("/webhooks/forge", data=b" " * (LARGEST_REQUEST + 1)).status_code == 413


def test_another_repository_is_ignored(bot, forge):
    bot.start(trained=False)
    forge.tracker.path, forge.tracker.id = "someone/else", 7
    issue, delivery = opening(forge)

    assert "ignored" in delivery.send(bot.webhook_url).json()["status"]
    assert not bot.stores(issue.title)


def test_the_service_does_not_start_without_a_secret(bot, monkeypatch):
    monkeypatch.setenv(SECRET_VARIABLE, " ")

    with pytest.raises(UserError, match=f"Set {SECRET_VARIABLE}"):
        bot.start()


@on_forges("github", "gitea")
def test_a_payload_sent_as_a_form(bot, forge):
    bot.start()
    issue, delivery = opening(forge)
    form = urlencode({"payload": delivery.body}).encode()

    bot.deliver(with_body(delivery, form, forge.secret, **{"Content-Type": "application/x-www-form-urlencoded"}))
    bot.work()

    assert ITS_FIX in bot.said(issue)


@on_github
@pytest.mark.parametrize(("event", "payload"), [("ping", {"zen": "x"}), ("issues", {"action": "pinned"}), ("push", {})])
def test_github_events_of_no_interest_get_200(bot, forge, event, payload):
    bot.start(trained=False)
    delivery = with_body(opening(forge)[1], json.dumps(payload).encode(), forge.secret, **{"X-GitHub-Event": event})

    assert delivery.send(bot.webhook_url).status_code == 200


@on_gitcode
def test_gitcodes_password_mode(bot, forge):
    bot.start()
    forge.password_mode = True
    issue = bot.file(SOLVED_CRASH)
    forge.secret = "another password"

    assert ITS_FIX in bot.said(issue)
    assert forge.issue_webhook("edited", issue, issue.author).send(bot.webhook_url).status_code == 401


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["name", "from", "login"]), inner),
    max_leaves=4,
)


def test_a_payload_with_any_field_spoilt_is_read_or_called_malformed(environment, forge):
    issue, opened = opening(forge)
    commented = forge.comment_webhook("created", forge.tracker.add_comment(issue.number, "user-1", "same here"))

    @given(st.data(), st.sampled_from([opened, commented]), JSON)
    def check(data, delivery, junk):
        parent = payload = json.loads(delivery.body)
        key = data.draw(st.sampled_from(sorted(parent)))
        while isinstance(parent[key], dict) and parent[key] and data.draw(st.booleans()):
            parent = parent[key]
            key = data.draw(st.sampled_from(sorted(parent)))
        parent[key] = junk
        try:
            event = KINDS[forge.kind].webhooks.parse(delivery.headers, json.dumps(payload).encode())
        except ValueError:
            return
        assert event is None or type(event).model_validate_json(event.model_dump_json(exclude_defaults=True)) == event

    check()
