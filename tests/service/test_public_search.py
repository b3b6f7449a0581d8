"""The page on which anyone searches before they file."""

import html
import logging
import os
import re
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
import requests

from bot.store import repos
from bot.sync.file_import import import_issues
from bot.web.search import allowance
from bot.web.search.public import LARGEST_FORM, LONGEST_ADDRESS, LONGEST_TEXT, WORDING
from classifier.settings import no_progress
from tests.dashboard.visitor import text_of
from tests.support.bot import REPO
from tests.support.forges import ALL_FAKES, MAINTAINER
from tests.support.marks import on_forges, on_github, on_sqlite
from tests.support.samples import (
    CRASH_FIXED_IN_LATER_VERSION,
    ITS_FIX,
    ITS_ORIGINAL,
    PATH,
    SOLVED_CRASH,
    TRACKER,
    VAGUE,
)

pytestmark = on_sqlite
OPEN = {"public_search": True}


def search(bot, text, headers=None, **arguments):
    return requests.post(f"{bot.url}/search", {"q": text}, params=arguments, headers=headers, timeout=60)


def new_issue_link(reply):
    return html.unescape(re.search(r'id="file" href="([^"]*)"', reply.text)[1])


@on_github
def test_anyone_sees_the_nearest_issues_with_their_state_and_fix(bot):
    bot.start(OPEN).with_project()

    reply = requests.get(f"{bot.url}/search", {"repo": PATH, "q": SOLVED_CRASH.body}, timeout=60)

    likely, weak = text_of(reply.text).split("Less likely")
    assert f"Closed #{ITS_ORIGINAL} Same crash" in likely
    assert ITS_FIX in likely
    assert weak.count(" #") >= 5
    assert "<script" not in reply.text
    assert not reply.cookies
    assert re.search(r"Fixed in \d[\d.]+ · #\d+", text_of(search(bot, CRASH_FIXED_IN_LATER_VERSION.body).text))
    assert "Nothing like it was found" in search(bot, "zzyzx").text


@on_github
def test_it_is_off_by_default_and_for_a_repository_that_is_not_known_to_be_public(bot):
    unknown = search(bot.start(), "cache", repo="example/unknown")
    replies = [search(bot, "cache", repo=PATH)]
    assert search(bot.start(OPEN), "cache").ok
    for private in (True, None):
        with bot.database.writing() as db:
            repos.change(db, bot.repo, private=private)
        replies += [search(bot, "cache", repo=PATH), search(bot, "cache")]

    assert {(it.status_code, it.text) for it in replies} == {(404, unknown.text)}


@on_github
def test_nothing_of_upstream_or_of_a_deleted_issue_is_shown(bot, forge):
    bot.start(OPEN | {"upstream": ["forge:example/core"]})
    core = bot.context.repo("forge:example/core")
    import_issues(bot.database, core, [it.model_copy(update={"title": "Upstream's"}) for it in TRACKER], no_progress)
    bot.install_sample_model(core)
    with bot.database.writing() as db:
        repos.change(db, core, private=False)
    bot.people.delete(forge.tracker.issues[ITS_ORIGINAL])
    bot.work()

    page = search(bot, SOLVED_CRASH.body).text

    assert bot.context.triager.search(bot.repo, SOLVED_CRASH.body)[0].listed.title == "Upstream's"
    assert "Upstream" not in page
    assert f"#{ITS_ORIGINAL}" not in page


@on_github
def test_the_visitors_and_the_reporters_text_stay_text(bot):
    issue = bot.start(OPEN).file(VAGUE, title="Gizmo <img src=x> melts", body="The gizmo melts when it spins.")
    bot.people.comment(issue, MAINTAINER, "You can fix it with `gizmo --cool`. <img src=y> ![z](https://example.org/z)")
    bot.people.comment(issue, issue.author, "Thanks, that worked!")
    bot.people.close(issue)
    bot.work()

    page = search(bot, 'gizmo melts\0</textarea><img src="q">').text

    assert "Gizmo &lt;img src=x&gt; melts" in page
    assert "<code>gizmo --cool</code>" in page
    assert "<img" not in page


@on_github
def test_what_a_visitor_types_reaches_no_log_and_no_store_even_when_the_search_fails(bot, caplog, monkeypatch):
    def fail(text, *_):
        raise KeyError(text)

    bot.start(OPEN)
    caplog.set_level(logging.DEBUG)
    # That is the test's own client.
    caplog.set_level(logging.INFO, "urllib3")
    assert requests.get(f"{bot.url}/search", {"q": "cache marzipan"}, timeout=60).ok
    monkeypatch.setattr("bot.triage.triager.nearest", fail)

    failed = search(bot, "cache marzipan")

    assert (failed.status_code, "marzipan" in new_issue_link(failed)) == (500, True)
    assert f"A public search of {REPO} failed with KeyError" in caplog.text
    assert "marzipan" not in caplog.text
    assert not any(b"marzipan" in file.read_bytes() for file in bot.environment.home.iterdir() if file.is_file())


@on_github
def test_a_text_over_the_limit_is_refused_and_given_back(bot):
    bot.start(OPEN)
    longest = ("缓存 cache\r\n" * LONGEST_TEXT)[: LONGEST_TEXT + LONGEST_TEXT // 9]

    accepted, refused, huge = (search(bot, text) for text in (longest, f"{longest}the end", "x" * LARGEST_FORM))

    assert [it.status_code for it in (accepted, refused, huge)] == [200, 413, 413]
    assert all("more than 10,000 characters" in it.text for it in (refused, huge))
    assert "the end</textarea>" in refused.text
    assert LONGEST_ADDRESS * 0.8 < len(new_issue_link(accepted)) <= LONGEST_ADDRESS
    assert "Paste the rest there" in accepted.text


@on_github
def test_searches_are_limited_by_number_and_by_the_time_that_they_take(bot, clock, monkeypatch):
    bot.start(OPEN)
    monkeypatch.setattr(allowance, "MOST_SEARCHES_AN_ADDRESS", 2)

    replies = [search(bot, "cache") for _ in range(3)]

    assert [it.status_code for it in replies] == [200, 200, 429]
    assert replies[2].headers["Retry-After"] == "60"
    assert "title=cache" in new_issue_link(replies[2])
    clock.advance(seconds=60)
    monkeypatch.setattr("bot.triage.triager.nearest", lambda *_: clock.sleep(allowance.MOST_TIME.seconds) or [])
    assert [search(bot, "cache").status_code for _ in range(2)] == [200, 429]


@on_github
def test_a_crowd_is_turned_away_and_webhooks_are_taken_meanwhile(bot):
    bot.start(OPEN)
    with ThreadPoolExecutor(30) as crowd:
        with bot.context.triager.model(REPO):
            replies = as_completed([crowd.submit(search, bot, "cache") for _ in range(30)], timeout=60)
            assert {next(replies).result().status_code for _ in range(30 - allowance.MOST_WAITING)} == {429}
            issue = bot.people.open(SOLVED_CRASH)
        assert [it.result().status_code for it in replies] == [200] * allowance.MOST_WAITING
    bot.work()

    assert ITS_FIX in bot.said(issue)


@on_forges(*ALL_FAKES)
def test_the_button_opens_the_forges_form_with_the_visitors_text(bot, forge):
    reply = search(bot.start(OPEN, trained=False), "Sound & fury\r\nIt says #1 {body} 缓存")
    assert reply.status_code == 404
    bot.sync()

    reply = search(bot, "Sound & fury\r\nIt says #1 {body} 缓存")

    link = urlsplit(new_issue_link(reply))
    assert (reply.status_code, link.netloc) == (503, urlsplit(forge.api_url).netloc)
    assert re.fullmatch(rf"/{PATH}/(-/)?issues/(new|create)", link.path)
    assert list(parse_qs(link.query).values()) == [["Sound & fury"], ["It says #1 {body} 缓存"]]


@on_github
def test_the_button_can_open_an_issue_form_and_the_language_follows_the_browser(bot):
    bot.start(OPEN | {"new_issue_url": "https://example.org/new?template=bug.yml&what={body}", "language": "zh"})

    assert new_issue_link(search(bot, "Title\nThe body")) == "https://example.org/new?template=bug.yml&what=The%20body"
    for accepted, chosen, language in (
        ("de,zh-CN;q=0.8,en;q=0.5", None, "zh"),
        ("en-GB", "xx", "en"),
        ("de", None, "zh"),
        ("zh", "en", "en"),
    ):
        assert WORDING[language]["file"] in search(bot, "cache", {"Accept-Language": accepted}, lang=chosen).text
    assert WORDING["en"].keys() == WORDING["zh"].keys()


@on_github
def test_it_works_on_a_phone_in_both_languages_without_javascript(bot, browser):
    bot.start(OPEN).with_project()
    with browser.new_context(java_script_enabled=False, viewport={"width": 320, "height": 640}) as phone:
        page = phone.new_page()
        page.goto(f"{bot.url}/search?repo={PATH}")
        page.get_by_role("textbox").fill(SOLVED_CRASH.body)
        for button, heading in (("Search", "Likely matches"), ("中文", "很可能相关")):
            page.get_by_role("button", name=button).click()
            page.get_by_role("heading", name=heading).wait_for()
            assert page.get_by_text(ITS_FIX).first.is_visible()
            assert page.evaluate("document.documentElement.scrollWidth") == 320
            assert "q=" not in page.url


@on_github
@pytest.mark.skipif("DEJABUG_TEST_AXE" not in os.environ, reason="needs axe-core: set DEJABUG_TEST_AXE")
def test_it_passes_an_accessibility_scan(bot, tab):
    tab.goto(f"{bot.start(OPEN).with_project().url}/search?q=cache+is+full")
    tab.evaluate(Path(os.environ["DEJABUG_TEST_AXE"]).read_text())
    for scheme in ("light", "dark"):
        tab.emulate_media(color_scheme=scheme)
        assert tab.evaluate("axe.run().then(found => found.violations.map(it => it.id))") == []
