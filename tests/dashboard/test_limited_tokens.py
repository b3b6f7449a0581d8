"""Tokens that are read-only, or limited to some repositories."""

import re

import pytest

from tests.dashboard.visitor import PAGES, Visitor, answer_backlog, new_token
from tests.support.bot import REPO
from tests.support.marks import on_github, on_sqlite

pytestmark = on_github
OTHER = "forge:example/hidden-gem"


def visiting(bot, token):
    visitor = Visitor(bot)
    visitor.sign_in(token)
    return visitor


@on_sqlite
def test_a_read_only_token_sees_every_page_and_changes_nothing(bot, dejabug):
    answer_backlog(bot.start())
    reader = visiting(bot, dejabug("tokens", "add", "reader", "--read-only").stdout.strip())
    before = [reader.text(path) for path in PAGES]
    forms = {
        "/inbox": {"do": "done", "issue": '{"number": 233}'},
        "/inbox/backlog": {"do": "close", "view": "fixed", "issue": '{"number": 233, "other": 1}'},
        "/crashes/pin": {"fingerprint": "a", "reply": "b"},
        "/activity": {"do": "approve", "id": 1},
        "/models/retrain": {},
    }

    assert {reader.post(path, **fields).status_code for path, fields in forms.items()} == {403}
    assert reader.post("/try", title="cache index is corrupt").status_code == 200
    assert [reader.text(path) for path in PAGES] == before
    for path in PAGES:
        boxes = re.findall(r'<input type="checkbox"[^>]* form=[^>]*>', reader.html(path))
        assert all(" disabled" in box for box in boxes), path
    assert '<fieldset class="contents" disabled>  <label><input type="checkbox" id="select-all"' in reader.html(
        "/", scope="all"
    )
    assert "read everything" in dejabug("tokens", "list").stdout


@pytest.fixture
def both(bot):
    answer_backlog(bot.start())
    return bot.start(repos={OTHER: None, REPO: None})


def test_a_limited_token_knows_of_no_other_repository(both, dejabug):
    token = dejabug("tokens", "add", "limited", "--repo", "example/tidepool").stdout.strip()
    limited, admin = visiting(both, token), visiting(both, new_token(both))

    for path in (*PAGES, "/metrics"):
        assert "hidden-gem" in admin.html(path)
        assert "hidden-gem" not in limited.html(path)
    assert limited.request("GET", "/labels", params={"repo": OTHER}).status_code == 404
    assert limited.post("/inbox", do="done", issue=f'{{"number": 1, "repo": "{OTHER}"}}').status_code == 404
    assert "Did you mean" in dejabug("tokens", "add", "other", "--repo", "example/tidepol", status=1).stderr


def test_the_inbox_of_all_repositories_decides_in_the_right_one(both):
    admin, seen = visiting(both, new_token(both)), f'{{"number": 396, "repo": "{REPO}"}}'
    assert "example/tidepool#396" in admin.text("/", scope="all", view="all", q="#396")

    admin.do("/inbox", do="done", issue=seen)
    assert admin.inbox(repo=REPO, view="done") == [396]
    admin.undo()
    assert admin.inbox(repo=REPO, view="done") == []
