import html
import json
import re

import pytest
import requests

from tests.dashboard.visitor import new_token, text_of
from tests.support.bot import REPO
from tests.support.marks import on_github, on_sqlite
from tests.support.samples import ITS_FIX, ITS_ORIGINAL, SOLVED_CRASH, VAGUE

pytestmark = [on_github, on_sqlite]
QUESTION = {"title": SOLVED_CRASH.title, "body": SOLVED_CRASH.body}


@pytest.fixture
def ask(bot):
    headers = {"Authorization": f"Bearer {new_token(bot.start(), 'script')}"}
    return lambda query="", **options: requests.post(
        f"{bot.url}/api/triage{query}", headers=headers, timeout=60, **options
    )


def test_the_page_shows_the_very_comment_that_would_be_posted_and_stores_nothing(bot, visitor):
    page = visitor.post("/try", **QUESTION).text

    assert not bot.stores("classify_birds")
    assert all(part in text_of(page) for part in ("culprit", f"#{ITS_ORIGINAL}", "The same crash", "area:cache"))
    assert html.unescape(re.search(r'id="markdown">(.*?)</pre>', page, re.S)[1]) == bot.said(bot.file(SOLVED_CRASH))


def test_the_page_takes_a_text_with_no_title_and_explains_silence(visitor):
    assert ITS_FIX in visitor.post("/try", body=f"{SOLVED_CRASH.title}\r\n{SOLVED_CRASH.body}").text
    assert "would stay silent" in visitor.post("/try", title=VAGUE.title).text


def test_the_json_is_that_of_the_triage_command(ask, dejabug):
    question = QUESTION | {"number": 900}
    printed = dejabug("triage", "-", "--repo", REPO, "--json", input=json.dumps(question)).stdout

    answer = ask(json=question).json()

    assert answer == json.loads(printed)
    assert ITS_FIX in answer["comment"]


def test_json_that_curl_calls_a_form_is_read(bot, visitor):
    headers = {
        "Authorization": f"Bearer {new_token(bot, 'script')}",
        "Content-Type": "application/x-www-form-urlencoded",
    }

    assert (
        ITS_FIX in visitor.request("POST", "/api/triage", data=json.dumps(QUESTION), headers=headers).json()["comment"]
    )


def test_bad_questions_get_json_errors(bot, ask):
    replies = {
        "Invalid JSON": ask(data=b"{"),
        "should be a JSON object": ask(json=[]),
        "needs a 'title' or a 'body'": ask(json={}),
        "'number' is -1": ask(json={"title": "x", "number": -1}),
        "not in the config": ask("?repo=other/one", json=QUESTION),
        "exceeds": ask(json={"body": "x" * 2_100_000}),
    }
    bot.start(repos={REPO: {}, "forge:example/young": {}})
    replies |= {"Say which": ask(json=QUESTION), "no model yet": ask("?repo=example/young", json=QUESTION)}

    assert [reply.status_code for reply in replies.values()] == [400, 400, 400, 400, 404, 413, 400, 503]
    for words, reply in replies.items():
        assert words in reply.json()["error"]


def test_an_issue_that_would_be_skipped_gets_no_comment_in_any_preview(bot, visitor, dejabug):
    bot.start({"skip": {"titles": "*"}})

    printed = json.loads(
        dejabug("triage", "-", "--repo", REPO, "--json", input=json.dumps(QUESTION | {"number": 900})).stdout
    )

    assert (printed["comment"], printed["silence"]) == (None, "its title is on the skip list")
    assert "would stay silent, as its title is on the skip list" in visitor.post("/try", **QUESTION).text


def test_a_search_gives_the_fix_or_says_that_it_found_nothing(visitor, dejabug):
    for question, words in (
        ("OperationalError: no such column: shard_digest", ITS_FIX),
        ("Is my bicycle ready?", "Nothing found"),
    ):
        assert words in visitor.post("/try", body=question, do="search").text
        assert words in dejabug("ask", "-", "--repo", REPO, input=question).stdout
