"""A maintainer in Chromium, a running `dejabug serve` and a real Gitea, on each database."""

import re

from playwright.sync_api import expect

from bot.issues.records import SIGNED_MARKER
from tests.real_forges.gitea_repository import MAINTAINER, Repository
from tests.support.process import serving, wait_for
from tests.support.samples import ITS_FIX, ITS_ORIGINAL, OPEN_CRASH, SOLVED_CRASH, TRACKER, VAGUE

TOKEN = "made-up-token-for-the-dashboard"


def reloaded_until(page, url, locator):
    def is_there():
        page.goto(url)
        return locator.count()

    wait_for(is_there)
    return locator


def press(page, button, notice):
    # The page takes a second click on the same spot for half of a double click.
    button.press("Enter")
    expect(page.get_by_role("status")).to_contain_text(notice)


def test_approve_accept_reject_a_renamed_label_and_an_outage(gitea, environment, tab, dejabug, monkeypatch):
    repo = Repository(gitea)
    repo.fill(TRACKER)
    repo.connect(monkeypatch, mode="approve")
    monkeypatch.setenv("DEJABUG_ADMIN_TOKEN", TOKEN)
    dejabug("sync")
    dejabug("train")

    def card(number):
        return reloaded_until(tab, f"{service.url}/?q=%23{number}", tab.locator(f"#issue-{number}"))

    def waiting(button):
        return reloaded_until(tab, f"{service.url}/activity?view=waiting", tab.get_by_role("button", name=button))

    with serving(environment) as service:
        repo.send_webhooks_to(service.url)
        tab.goto(f"{service.url}/sign-in#token={TOKEN}")
        tab.wait_for_selector("#pages")

        right = repo.file(SOLVED_CRASH)
        approve = waiting("Approve")
        assert not repo.said(right)
        press(tab, approve, "Approved")
        assert ITS_FIX in wait_for(lambda: repo.said(right))

        wrong = repo.file(OPEN_CRASH)
        press(tab, waiting("Approve"), "Approved")
        wait_for(lambda: repo.said(wrong))
        press(tab, card(wrong).get_by_role("button", name="Reject", exact=True), "Rejected")
        wait_for(lambda: "no longer applies" in repo.said(wrong))

        label = next(
            label for label in repo.call(MAINTAINER, "GET", "/labels?limit=50") if label["name"] == "area:cache"
        )
        repo.call(MAINTAINER, "PATCH", f"/labels/{label['id']}", name="area:storage")
        # Gitea sends no webhook for that.
        dejabug("sync")
        tab.goto(f"{service.url}/labels")
        expect(tab.get_by_role("link", name="area:storage")).to_be_visible()
        press(tab, card(right).get_by_role("button", name="Accept", exact=True), "Accepted")
        wait_for(lambda: "area:storage" in repo.labels_on(right))
        press(tab, waiting("Discard"), "Discarded")
        assert "This was marked as" not in repo.said(right)

        unlabelled = repo.file(VAGUE)
        chooser = card(unlabelled).get_by_label("Another label")
        gitea.stop()
        try:
            chooser.fill("Question")
            press(tab, chooser, "queued for the forge")
            waiting("Retry")
            expect(card(unlabelled)).to_contain_text("The forge is not answering")
        finally:
            gitea.start()
        wait_for(lambda: "question" in repo.labels_on(unlabelled))
        reloaded_until(tab, f"{service.url}/activity?view=waiting", tab.get_by_text("Nothing waits for you"))


def test_issues_are_answered_from_the_keyboard_and_gitea_shows_just_that(gitea, environment, tab, dejabug, monkeypatch):
    repo = Repository(gitea)
    numbers = repo.fill(TRACKER)
    repo.commit("docs/faq.md", "# FAQ\n\n## Working offline\n\nSet `TIDEPOOL_OFFLINE=1` to work with no network.\n")
    fix = repo.merge("Guard against an empty shard", "It crashed on an empty shard.", "src/shards.py")
    repo.release("9.1.0")
    # In shadow mode the bot says nothing of its own, so all that it posts is the maintainer's.
    repo.connect(monkeypatch, mode="shadow")
    monkeypatch.setenv("DEJABUG_ADMIN_TOKEN", TOKEN)
    dejabug("sync")
    dejabug("train")
    offline = VAGUE.model_copy(update={"title": "Working offline", "body": "How do I work offline, with no network?"})
    expected = {}

    def keys(typed, draft):
        tab.keyboard.type(typed)
        expect(tab.locator("#desk[open] textarea")).to_have_value(re.compile(draft))
        expect(tab.locator("main[aria-busy]")).to_have_count(0)

    def send(number, key="Enter", labels=(), state="open"):
        text = tab.locator("#desk textarea").input_value()
        tab.keyboard.press(key)
        expect(tab.get_by_role("status")).to_contain_text(f"Replied to #{number}")
        expected[number] = (
            [f"{SIGNED_MARKER}\n{text}\n\n<sub>Sent by `admin`, through dejabug.</sub>"],
            set(labels),
            state,
        )

    def on_gitea():
        states = {n: repo.call(MAINTAINER, "GET", f"/issues/{n}")["state"] for n in filed}
        return {n: (repo.own_comments(n), repo.labels_on(n), states[n]) for n in filed}

    with serving(environment) as service:
        repo.send_webhooks_to(service.url)
        filed = [repo.file(record) for record in (VAGUE, VAGUE, VAGUE, offline, VAGUE, OPEN_CRASH, SOLVED_CRASH)]
        untouched, undone, saved, docs, fixed, related, duplicate = filed
        tab.goto(f"{service.url}/sign-in#token={TOKEN}")
        tab.wait_for_selector("#pages")
        tab.goto(f"{service.url}/replies")
        tab.locator("#new").evaluate("it => it.open = true")
        tab.locator("#new textarea").focus()
        tab.keyboard.type("We cannot act on this.")
        for typed in ("unclear", "question", "Close as not"):
            tab.keyboard.press("Tab")
            tab.keyboard.type(typed)
        press(tab, tab.locator("#new .primary"), "Saved the reply unclear")
        reloaded_until(tab, f"{service.url}/?kind=new", tab.locator(f"#issue-{duplicate} h3.duplicate"))

        keys("d", f"duplicate of .#{numbers[ITS_ORIGINAL]}")
        expect(tab.locator("#desk .other")).to_contain_text(ITS_FIX)
        send(duplicate, state="closed")
        keys("2m", "See also")
        keys("e Thanks!", "related. Thanks!")
        send(related, "Control+Enter")
        keys(f"1/{fix}\nf", rf"fixed in v?9\.1\.0.*#{fix}")
        send(fixed, state="closed")
        keys("g", "faq.md#working-offline")
        send(docs)
        keys("1p", "See also|docs")
        keys("\n", "cannot act")
        send(saved, labels=["question"], state="closed")
        keys("d", "duplicate of")
        send(undone, state="closed")
        expected[untouched] = [], set(), "open"
        wait_for(lambda: on_gitea() == expected)

        tab.keyboard.press("z")
        expect(tab.locator(f"#issue-{undone}")).to_be_visible()
        keys("1", ".")
        tab.keyboard.press("Escape")
        expect(tab.locator(".card:focus")).to_have_count(1)
        expected[undone] = [], set(), "open"
        wait_for(lambda: on_gitea() == expected)
