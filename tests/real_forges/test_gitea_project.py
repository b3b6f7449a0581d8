"""Pull requests, releases, a FAQ and a conversation, on a real Gitea."""

from pathlib import Path

from bot.base.environment import Environment
from tests.real_forges.gitea_repository import MAINTAINER, REPORTER, Repository
from tests.support.process import serving, wait_for
from tests.support.samples import CRASH_IN_FAQ, ITS_FIX, NEW_CRASH, SCREENSHOT, SOLVED_CRASH, TRACKER

FAQ = Path(__file__).parents[2] / "data" / "sample-faq.md"


def test_upgrade_regression_faq_question_and_closing(gitea, dejabug, monkeypatch):
    repo = Repository(gitea)
    repo.fill(TRACKER)
    repo.commit("docs/faq.md", FAQ.read_text())
    repo.release("7.19.0")
    trace = NEW_CRASH.body[NEW_CRASH.body.index("```") :].rpartition("```")[0] + "```"

    def report(version, user):
        return repo.file(NEW_CRASH.model_copy(update={"body": f"{trace}\n\ntidepool version: {version}"}), user)

    original = report("7.19.0", "first-reporter")
    repo.connect(monkeypatch)
    dejabug("sync")
    dejabug("train")
    assert "cannot be read" not in dejabug("doctor").stdout

    with serving(Environment.current()) as service:
        repo.send_webhooks_to(service.url)
        fix = repo.merge("Rescale the weights", f"Fixes #{original}", "tidepool/mixing.py")
        repo.release("7.19.1")
        repo.merge("Read shards lazily", "", "tidepool/shards.py")
        repo.release("7.20.0")
        question = f"{NEW_CRASH.title}\n{trace}"
        wait_for(lambda: "7.19.1" in dejabug("ask", "-", "--repo", repo.path, input=question).stdout)

        outdated, current = report("7.19.0", "second-reporter"), report("7.20.0", "third-reporter")
        advice = wait_for(lambda: repo.said(outdated))
        assert "fixed in `7.19.1`, and you run `7.19.0`" in advice
        assert f"[#{fix}]" in advice
        assert "This may be a regression" in wait_for(lambda: repo.said(current))

        documented = repo.file(CRASH_IN_FAQ)
        assert "docs/faq.md#" in wait_for(lambda: repo.said(documented))

        vague = repo.file(SCREENSHOT)
        assert "pasted as text?" in wait_for(lambda: repo.said(vague))
        repo.comment(REPORTER, vague, SOLVED_CRASH.body)
        wait_for(lambda: [ITS_FIX in body for body in repo.own_comments(vague)] == [True])

        repo.comment(MAINTAINER, outdated, "/dejabug close")
        wait_for(lambda: repo.call(MAINTAINER, "GET", f"/issues/{outdated}")["state"] == "closed")
