import re
import subprocess
from itertools import takewhile
from types import SimpleNamespace

import requests

from bot.base.environment import Environment
from tests.dashboard.visitor import Visitor
from tests.support.process import PATIENCE_SECONDS, running, wait_for


def test_the_demo_prints_a_link_to_a_dashboard_full_of_activity():
    with running(Environment.current(), "demo", stdout=subprocess.PIPE, text=True) as demo:
        printed = "".join(takewhile(lambda line: "this link signs you in" not in line, demo.stdout))
        link = next(line.strip() for line in demo.stdout if "#token=" in line)
        visitor = Visitor(SimpleNamespace(url=link.partition("/sign-in")[0]))
        visitor.sign_in(link)

        wait_for(lambda: "Model 2" in visitor.text("/models"))
        wait_for(lambda: "Backlog" in visitor.text("/"))
        activity, crashes = (
            "".join(visitor.text("/activity", page=page) for page in (1, 2, 3)),
            visitor.text("/crashes"),
        )
        feedback = visitor.text("/activity", view="feedback")
        wait_for(lambda: "planned" in visitor.card(537) and 548 in visitor.inbox(view="waiting"))
        wait_for(lambda: "the docs leave this out" in visitor.text("/replies"))
        assert "Shortlist" in visitor.text("/")
        most_asked = visitor.text("/most-asked")
        found = requests.get(re.search(r"\S+/search\?\S+", printed)[0], timeout=60).text
        demo.terminate()

        assert demo.wait(PATIENCE_SECONDS) == 0
    assert all(
        part in printed for part in ("Upgrading should solve it", "A crash is surging", "attached `nightly.log`")
    )
    assert "example.org/tidepool/docs/faq" in most_asked
    assert "cache reindex" in found
    assert all(part in activity for part in ("Commented on", "It found only labels", "answer to this error"))
    assert all(part in crashes for part in ("Surging", "Back after the fix", "Answer pinned"))
    assert all(part in feedback for part in ("maintainer-1 accepted", "maintainer-1 rejected", "maintainer-2"))
