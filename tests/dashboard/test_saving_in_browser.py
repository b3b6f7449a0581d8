"""Clicks and keys that come faster than a save, in real Chromium."""

import pytest
from playwright.sync_api import expect

from tests.support.marks import on_github, on_sqlite
from tests.support.samples import VAGUE

pytestmark = [on_github, on_sqlite]


@pytest.fixture
def issues(page, bot):
    """Three issues, in the inbox's order."""
    filed = [bot.file(VAGUE) for _ in range(3)]
    page.reload()
    return filed[::-1]


def hold_saves(page):
    """Keeps saves waiting until the returned function is called."""
    page.evaluate("""() => {
        const [send, released] = [fetch, new Promise((resolve) => (window.release = resolve))];
        window.fetch = (...request) => released.then(() => send(...request));
    }""")
    return lambda: page.evaluate("release()")


def test_a_double_click_does_not_reach_the_next_issue(page, issues):
    page.get_by_role("button", name="Done").first.hover()
    page.mouse.down()
    page.mouse.up()
    expect(page.locator(".card")).to_have_count(2)

    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)

    assert page.locator("main[aria-busy]").count() == 0
    assert page.locator(".card").count() == 2


def test_keys_during_a_save_act_after_it(page, bot, issues):
    first, second, third = issues
    release = hold_saves(page)

    page.keyboard.type("eelquestion\n")
    release()

    expect(page.get_by_role("status")).to_contain_text(f"#{third.number}")
    expect(page.locator(".card")).to_have_id(f"issue-{third.number}")
    bot.work()
    assert (first.labels, second.labels, third.labels) == ([], [], ["question"])


def test_a_click_on_another_issue_during_a_save_counts(page, issues):
    release = hold_saves(page)

    for issue in issues[:2]:
        page.locator(f"#issue-{issue.number}").get_by_role("button", name="Done").click()
    release()

    expect(page.get_by_role("status")).to_contain_text(f"#{issues[1].number}")
    expect(page.locator(".card")).to_have_id(f"issue-{issues[2].number}")


def test_keys_behind_a_refused_save_are_not_replayed(page, issues):
    release = hold_saves(page)

    page.keyboard.type("lno-such-label\ne")
    release()

    expect(page.get_by_role("status")).to_contain_text("no-such-label")
    expect(page.locator(":focus")).to_have_value("no-such-label")
    assert page.locator(".card").count() == 3


def test_the_notice_undoes_a_change(page, bot):
    page.goto(f"{bot.url}/label?name=bug")
    page.get_by_role("button", name="Off").click()
    expect(page.get_by_role("button", pressed=True)).to_have_text("Off")

    page.get_by_role("button", name="Undo").click()

    expect(page.get_by_role("button", pressed=True)).to_have_text("Suggest")
    expect(page.get_by_role("status")).to_contain_text("Switched bug to suggest")
