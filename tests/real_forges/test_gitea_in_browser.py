"""A maintainer in Chromium, a running `dejabug serve` and a real Gitea, on each database."""

from playwright.sync_api import expect

from tests.real_forges.gitea_repository import MAINTAINER, Repository
from tests.support.process import serving, wait_for
from tests.support.samples import ITS_FIX, OPEN_CRASH, SOLVED_CRASH, TRACKER, VAGUE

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
