"""A maintainer's day, in real Chromium."""

import re

from playwright.sync_api import expect

from tests.dashboard.visitor import NAME, PAGES, crash_of, new_token
from tests.support.marks import on_github, on_sqlite
from tests.support.process import wait_for
from tests.support.samples import CHINESE_CRASH, ITS_FIX, NEW_CRASH, OPEN_CRASH, SOLVED_CRASH, VAGUE

pytestmark = [on_github, on_sqlite]
HOSTILE = """"><img id=planted src=x onerror=alert(1)></textarea><script>alert(2)</script>{{7*7}} $x$ '缓存"""


def press(page, key, notice):
    page.keyboard.press(key)
    expect(page.get_by_role("status")).to_contain_text(notice)
    expect(page.locator("main[aria-busy]")).to_have_count(0)


def test_signing_in_and_out(tab, bot):
    token = new_token(bot.start())
    tab.goto(f"{bot.url}/crashes")
    tab.get_by_label("Access token").fill("wrong")
    tab.keyboard.press("Enter")
    expect(tab.get_by_role("alert")).to_contain_text("wrong")

    tab.get_by_label("Access token").fill(token)
    tab.keyboard.press("Enter")
    expect(tab.get_by_role("heading", level=1)).to_have_text("Crashes")
    assert tab.evaluate("document.cookie") == ""

    tab.get_by_role("button", name="Sign out").click()
    tab.goto(bot.url)
    expect(tab.get_by_role("heading", level=1)).to_have_text("Sign in to dejabug")


def test_accepting_a_label_reaches_the_forge(page, bot, forge):
    issue = bot.file(SOLVED_CRASH)
    page.reload()
    chip = page.locator(".card .label", has_text="area:cache")
    assert (
        chip.evaluate("it => getComputedStyle(it).getPropertyValue('--label')")[1:]
        == (forge.label_json("area:cache")["color"])
    )

    page.get_by_role("button", name="Accept the label area:cache").click()
    expect(page.get_by_role("status")).to_contain_text(f"Chose the label for #{issue.number}")
    bot.work()

    assert issue.labels == ["area:cache"]
    expect(page.locator(".card .about .label")).to_have_text("area:cache")


def test_the_inbox_is_cleared_by_keyboard_alone(page, bot):
    vague, wrong, right = (bot.file(record) for record in (VAGUE, OPEN_CRASH, SOLVED_CRASH))
    page.reload()

    page.keyboard.press("j")
    press(page, "r", f"Rejected the suggestions for #{wrong.number}")
    page.keyboard.type("lquestoin")
    press(page, "Enter", "Did you mean 'question'")
    expect(page.locator(":focus")).to_have_value("questoin")
    page.keyboard.press("Control+a")
    page.keyboard.type("question")
    press(page, "Enter", f"Chose the label for #{vague.number}")
    press(page, "e", f"Cleared #{vague.number}")
    press(page, "a", f"Accepted the suggestions for #{right.number}")
    bot.work()

    expect(page.get_by_role("heading", name="All clear")).to_be_visible()
    assert (vague.labels, wrong.labels) == (["question"], [])
    assert "area:cache" in right.labels
    assert "no longer applies" in bot.said(wrong)


def test_keys_act_on_the_whole_selection(page, bot):
    left, first, second = (bot.file(record) for record in (VAGUE, CHINESE_CRASH, SOLVED_CRASH))
    page.reload()

    page.keyboard.type("xjxlneeds-info")
    press(page, "Enter", "Chose the label for 2 issues")
    expect(page.locator("#selected")).to_have_text("2 selected")
    page.keyboard.type("*jx")
    expect(page.locator("#selected")).to_have_text("2 selected")
    press(page, "a", "Accepted the suggestions for 2 issues")
    bot.work()

    expect(page.locator(".card")).to_have_id(f"issue-{left.number}")
    assert all({"needs-info", "bug"} <= set(issue.labels) for issue in (first, second))
    assert left.labels == []


def test_a_draft_is_not_sent_unseen_and_a_refusal_keeps_what_was_typed(page, bot):
    issue = bot.file(SOLVED_CRASH)
    page.reload()
    held = []
    page.route(re.compile(r"/reply\?"), lambda route: held.append(route), times=1)

    page.keyboard.type("d\ne\n/close")
    wait_for(lambda: page.wait_for_timeout(20) or held)
    held[0].continue_()
    expect(page.locator("#desk textarea")).to_have_value(re.compile(r"reopen this\.\n/close$"))
    page.keyboard.press("Control+Enter")

    expect(page.get_by_role("alert")).to_contain_text("would be a command")
    expect(page.locator("#desk textarea")).to_have_value(re.compile("/close$"))
    bot.work()
    assert (issue.closed_at, len(bot.own_comments(issue))) == (None, 1)


def test_the_keys_can_be_switched_off(page, bot):
    bot.file(VAGUE)
    page.reload()

    page.keyboard.press("?")
    page.get_by_label("Use these keys").uncheck()
    page.reload()
    page.keyboard.press("x")

    expect(page.locator(".card > input")).not_to_be_checked()


def test_the_inbox_works_without_javascript(browser, bot):
    issue = bot.start().file(SOLVED_CRASH)
    page = browser.new_page(java_script_enabled=False)
    page.goto(bot.url)
    page.get_by_label("Access token").fill(new_token(bot))
    page.keyboard.press("Enter")

    page.locator(".card > input").check()
    page.locator("#bulk").get_by_role("button", name="Accept").click()
    expect(page.get_by_role("heading", name="All clear")).to_be_visible()
    bot.work()

    assert "area:cache" in issue.labels

    page.get_by_role("link", name="All", exact=True).click()
    page.locator(f"#issue-{issue.number}").get_by_role("link", name="Duplicate").click()
    page.get_by_role("button", name="Send").click()
    expect(page.get_by_role("status")).to_contain_text("Replied")
    bot.work()
    assert issue.closed_at


def test_a_pinned_fix_is_in_the_next_comment(page, bot):
    bot.file(NEW_CRASH)
    page.get_by_role("link", name="Crashes").click()
    page.get_by_role("link", name="ValueError in _draw").click()

    page.get_by_label("Answer, in Markdown").fill("Rescale the weights. 请先归一化。")
    page.get_by_role("button", name="Pin this answer").click()
    expect(page.get_by_text(f"Pinned by {NAME}")).to_be_visible()

    assert "Rescale the weights. 请先归一化。" in bot.said(bot.file(NEW_CRASH))


def test_a_comment_waits_for_approval(page, bot):
    issue = bot.start({"mode": "approve"}).file(SOLVED_CRASH)
    page.goto(f"{bot.url}/activity")
    expect(page.get_by_text(ITS_FIX)).to_be_visible()
    assert bot.said(issue) is None

    page.get_by_role("button", name="Approve").click()
    expect(page.get_by_text(f"{NAME} approved the comment")).to_be_visible()
    bot.work()

    assert ITS_FIX in bot.said(issue)


def test_retraining_is_followed_live_and_can_be_rolled_back(page, bot, dejabug):
    page.get_by_role("link", name="Models").click()

    page.get_by_role("button", name="Retrain now").click()
    expect(page.get_by_role("progressbar", name="Waiting for a worker")).to_be_visible()
    bot.work()
    expect(page.get_by_role("heading", name="Model 2 Live")).to_be_visible()
    expect(page.get_by_role("progressbar")).to_have_count(0)

    page.get_by_role("button", name="Roll back to model 1").click()
    expect(page.get_by_role("heading", name="Model 1 Live")).to_be_visible()
    assert "1 (live)" in dejabug("models").stdout


def test_hostile_text_stays_text(page, bot, forge):
    trace = f'Traceback (most recent call last):\n  File "{"<b id=planted>"}.py", line 1, in run\nOSError: {HOSTILE}'
    record = VAGUE.model_copy(update={"title": HOSTILE, "body": trace, "author": "<i id=planted>", "labels": [HOSTILE]})
    first, _ = bot.file(record), bot.file(record, labels=[])
    bot.people.comment(first, "maintainer-1", f"Run this: {HOSTILE} ![x](/x.png)\n\n/dejabug fix")
    bot.sync()
    page.goto(f"{bot.url}/crashes/{crash_of(record)}")
    page.get_by_label("Answer, in Markdown").fill(f"{HOSTILE} [link](javascript:alert(3)) ![x](/x.png)")
    page.get_by_role("button", name="Pin this answer").click()
    expect(page.get_by_role("status")).to_contain_text("Pinned")
    page.goto(f"{bot.url}/models")
    page.get_by_role("button", name="Retrain now").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    bot.work()

    def check(*, must_show=True):
        assert not must_show or HOSTILE in page.locator("main").text_content()
        assert page.locator("#planted, main script, .prose img, a[href^=javascript]").count() == 0

    for path in (*PAGES, f"/crashes/{crash_of(record)}"):
        page.goto(bot.url + path)
        check(must_show=not re.search("done|fixed|mine|try|feedback|models|replies|asked", path))
    page.goto(f"{bot.url}/reply?number={first.number + 1}")
    check()
    page.goto(f"{bot.url}/labels")
    page.get_by_role("link", name=HOSTILE).click()
    page.get_by_role("button", name="Off").click()
    expect(page.get_by_role("status")).to_contain_text(HOSTILE)
    check()
    page.goto(f"{bot.url}/try")
    page.get_by_label("Title").fill(HOSTILE)
    page.get_by_label("Text").fill(trace)
    page.get_by_role("button", name="Triage").click()
    expect(page.get_by_role("heading", name="The comment")).to_be_visible()
    check()


def test_closing_a_whole_cluster(page, bot):
    reports = [bot.file(OPEN_CRASH, author=f"user-90{n}") for n in range(2)]
    page.get_by_role("link", name="Duplicate clusters").click()
    page.get_by_label("Select all on this page").check()
    page.get_by_role("button", name="Close as duplicates").click()
    expect(page.get_by_role("status")).to_contain_text("Closing 2 issues")
    expect(page.get_by_text("No open duplicates")).to_be_visible()
    bot.work()
    assert all(report.closed_at for report in reports)
