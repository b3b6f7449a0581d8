"""An organisation on a real Gitea, whose people sign in through it in Chromium."""

import json

from playwright.sync_api import expect

from tests.dashboard.visitor import PAGES, crash_of
from tests.real_forges.gitea_repository import MAINTAINER, Repository
from tests.real_forges.gitea_server import ADMIN, PASSWORD
from tests.real_forges.settings import configure
from tests.support.process import free_port, serving, wait_for
from tests.support.samples import ITS_ORIGINAL, NEW_CRASH, SOLVED_CRASH, TRACKER

LEAD, READER = "team-lead", "team-reader"
SECRET_WORDS = ("skunkworks", "moonshot")


def signed_in(browser, url, login):
    tab = browser.new_context().new_page()
    tab.goto(url)
    tab.get_by_role("link", name="Sign in through gitea").click()
    tab.fill("#user_name", login)
    tab.fill("#password", PASSWORD)
    tab.press("#password", "Enter")
    tab.click("#authorize-app")
    tab.wait_for_selector("#pages")
    return tab


def test_each_person_sees_their_own_and_a_new_repository_is_served(gitea, environment, browser, monkeypatch):
    shared = Repository(gitea, private=True)
    secret = Repository(gitea, "skunkworks", shared.owner, private=True)
    for login, permission in ((LEAD, "write"), (READER, "read")):
        gitea.token(login)
        shared.call(MAINTAINER, "PUT", f"/collaborators/{login}", permission=permission)
    team = gitea.call(
        MAINTAINER, "POST", f"/orgs/{shared.owner}/teams", name="audio", permission="read", units=["repo.issues"]
    )
    gitea.call(MAINTAINER, "PUT", f"/teams/{team['id']}/members/{LEAD}")
    shared.call(
        MAINTAINER, "POST", f"/issues/{shared.file(NEW_CRASH, MAINTAINER)}/labels", labels=[shared.add_label("audio")]
    )
    secret.add_label("moonshot")
    secret.file(NEW_CRASH.model_copy(update={"title": "The moonshot crashes"}), MAINTAINER)
    port = free_port()
    callback = f"http://127.0.0.1:{port}/sign-in/gitea/callback"
    details = {"name": f"dejabug-{port}", "redirect_uris": [callback], "confidential_client": True}
    app = gitea.call(ADMIN, "POST", "/user/applications/oauth2", **details)
    monkeypatch.setenv("GITEA_OAUTH_SECRET", app["client_secret"])
    monkeypatch.setenv("DEJABUG_ADMIN_TOKEN", "made-up-token-for-the-dashboard")
    forge = {"kind": "gitea", "api_url": gitea.api_url, "oauth_client_id": app["client_id"], "poll_seconds": 5}
    everything = f"{shared.owner}/*"
    settings = {
        "private_upstream": f"gitea:{everything}",
        "mode": "approve",
        "owners": {"audio": f"{shared.owner}/audio"},
    }
    configure(monkeypatch, forge, everything, shared.token, **settings)

    with serving(environment, port=port) as service:
        admin = browser.new_context().new_page()
        admin.goto(f"{service.url}/sign-in#token=made-up-token-for-the-dashboard")

        def shows(tab, path, *texts):
            return wait_for(
                lambda: all(text in tab.request.get(service.url + path).text() for text in texts), pause=0.5
            )

        shows(admin, "/?scope=all&view=all", "The moonshot crashes", f"{shared.path}#1")
        shows(admin, f"/try?repo={secret.path}", "Try it")
        lead, reader = (signed_in(browser, service.url, login) for login in (LEAD, READER))
        shows(lead, "/crashes", "ValueError")
        shows(admin, f"/crashes?repo={secret.path}", "ValueError")

        exports = ("/metrics", "/labels.csv", "/activity.csv", f"/crashes/{crash_of(NEW_CRASH)}", "/?q=interleave")
        issue = json.dumps({"title": NEW_CRASH.title, "body": NEW_CRASH.body})
        assert "skunkworks" in admin.request.get(f"{service.url}/metrics").text()
        assert "skunkworks" in triaged(admin, f"{service.url}/try?repo={shared.path}")
        for tab in (lead, reader):
            for path in (*PAGES, *exports):
                reply = tab.request.get(service.url + path)
                assert reply.ok, path
                assert not any(word in reply.text() for word in SECRET_WORDS), path
                asked = tab.request.get(service.url + path, params={"repo": secret.path})
                assert asked.status == 404 or path == "/metrics", path
            assert not any(word in triaged(tab, f"{service.url}/try") for word in SECRET_WORDS)
            assert not tab.request.post(f"{service.url}/api/triage?repo={secret.path}", data=issue).ok
            tab.goto(f"{service.url}/?scope=all&view=all")
            expect(tab.locator(".card")).to_have_count(1)

        mine = (tab.request.get(f"{service.url}/?view=mine").text() for tab in (lead, reader))
        assert ["Nothing is yours" in page for page in mine] == [False, True]
        expect(reader.locator(".card [value=done]")).to_be_disabled()
        lead.keyboard.press("e")
        expect(lead.get_by_role("status")).to_contain_text("Cleared #1")

        new = Repository(gitea, "rockpool", shared.owner)
        original = next(record for record in TRACKER if record.number == ITS_ORIGINAL)
        new.file(original)
        shows(reader, "/?scope=all&view=all", f"{new.path}#1")
        new.file(SOLVED_CRASH, "second-reporter")
        shows(reader, f"/activity?view=waiting&repo={new.path}", "same crash")


def triaged(tab, url):
    tab.goto(url)
    tab.fill("[name=title]", NEW_CRASH.title)
    tab.fill("[name=body]", NEW_CRASH.body)
    with tab.expect_navigation():
        tab.press("[name=title]", "Enter")
    return tab.content()
