"""Screenshots and logs on a real Gitea, read by the real recogniser."""

import pytest

from bot.base.environment import Environment
from bot.forges.errors import ForgeError
from tests.real_forges.gitea_repository import MAINTAINER, REPORTER, Repository
from tests.support.attachments import ERROR, LOG, needs_ocr, screenshot
from tests.support.process import serving, wait_for
from tests.support.samples import ITS_FIX, ITS_ORIGINAL, SOLVED_CRASH, TRACKER


def attach(repo, user, number, name, content):
    return repo.gitea.upload(user, f"/repos/{repo.path}/issues/{number}/assets", name, content)


@needs_ocr
def test_an_issue_with_only_a_screenshot_or_a_log_gets_the_known_fix(gitea, dejabug, monkeypatch):
    repo = Repository(gitea, private=True)
    history = [it for it in TRACKER if abs(it.number - ITS_ORIGINAL) < 20]
    for user in {REPORTER, "second-reporter", *(post.author for it in history for post in (it, *(it.comments or ())))}:
        gitea.call(user, "GET", "/user")
        if user != MAINTAINER:
            repo.call(MAINTAINER, "PUT", f"/collaborators/{user}", permission="read")
    repo.fill(history)
    repo.connect(monkeypatch)
    dejabug("sync")
    dejabug("train")
    empty = SOLVED_CRASH.model_copy(update={"title": "Please have a look", "body": ""})

    with serving(Environment.current()) as service:
        repo.send_webhooks_to(service.url)
        with_log, with_image = repo.file(empty), repo.file(empty, "second-reporter")
        log = attach(repo, REPORTER, with_log, "app.log", LOG)
        attach(repo, "second-reporter", with_image, "shot.png", screenshot())
        wait_for(lambda: ITS_FIX in repo.said(with_log) and ITS_FIX in repo.said(with_image))
        assert f"the attached `app.log`: `{ERROR}`" in repo.said(with_log)
        assert f"your screenshot: `{ERROR.partition(' ')[0]}" in repo.said(with_image)

        repo.call(REPORTER, "DELETE", f"/issues/{with_log}/assets/{log['id']}")
        # Gitea tells of a deleted file only with the issue's next change.
        repo.call(REPORTER, "PATCH", f"/issues/{with_log}", title="Never mind")
        wait_for(lambda: "app.log" not in repo.said(with_log))


def test_a_private_file_is_not_read_through_a_link_in_another_repository(gitea, monkeypatch):
    private, public = Repository(gitea, private=True), Repository(gitea)
    link = attach(private, MAINTAINER, private.file(SOLVED_CRASH, MAINTAINER), "app.log", LOG)["browser_download_url"]
    number = public.file(SOLVED_CRASH.model_copy(update={"body": f"[app.log]({link})"}))
    files = public.connect(monkeypatch).attachments
    assert files.download(private.path, 1, link, len(LOG), is_private=True, is_old=False) == LOG
    with pytest.raises(ForgeError):
        files.download(public.path, number, link, len(LOG), is_private=False, is_old=False)
