"""Questions that are learned from a tracker's history. All reports are made up."""

import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cache

import numpy as np
import pytest

from bot.answer.storage import from_stored, to_stored
from bot.comment import Composer
from bot.config import RepoConfig
from classifier.answer import Known, answer
from classifier.fixes.releases import Releases
from classifier.issues import Comment, Issue
from classifier.model import Model, train
from classifier.report.questions import asked_for
from classifier.settings import LabelPolicy, Settings
from classifier.text.references import Project
from classifier.tracker import Tracker

REPO = "hub:acme/kiln"
WORDS = [first + second for first in "glaze clay shelf cone peak ramp vent probe".split() for second in "abcdefghijkl"]  # noqa: SIM905
FORM = "### What happened\nTell us what went wrong.\n{}\n### Your setup\nList your kiln and your controller."
STOCK = (
    "**Describe the bug**\nA clear and concise description of what the bug is.\n\n**To Reproduce**\n1. Go to '...'\n\n"
    "**Desktop (please complete the following information):**\n - OS: [e.g. iOS]\n - Version [e.g. 22]\n\n"
    "**Additional context**\nAdd any other context about the problem here."
)


def report(number, topic, *replies):
    words = " ".join(random.Random(number).sample(WORDS, 8))
    thread = tuple(Comment(reply, "maintainer-1", "MEMBER") for reply in replies)
    filed = datetime(2024, 1, 1, tzinfo=UTC) + timedelta(days=number)
    return Issue(number, f"{topic} {words[:13]}", FORM.format(words), f"user-{number}", filed, comments=thread)


@cache
def tracker():
    """Reports on the editor are always asked for their settings, and half of those on the scheduler for an example."""
    kinds = [("Editor plugin", "Could you share your settings?"), *[("Export", "Fixed.")] * 2]
    kinds += [("Scheduler", "We'd need a minimal example."), ("Scheduler", "Confirmed.")]
    history = {number: report(number, *random.Random(number + 1000).choice(kinds)) for number in range(1, 301)}
    model = Model.from_bytes(train(Project(REPO), list(history.values())).to_bytes())

    def fetch(numbers):
        return {number: history[number] for number in numbers}

    return Tracker(REPO, model, fetch, fetch, lambda _: {}, Releases((), REPO))


def asks(issue, precision=0.8, **known):
    found = answer(issue, [tracker()], Settings(LabelPolicy(precision)), Known(**known))
    return found.asks, found.unsure_asks


@pytest.mark.parametrize(
    ("reply", "labels", "subjects"),
    [
        ("Thanks! Could you please share a minimal reproduction?", (), {"steps"}),
        ("Which version of kiln do you use?", (), {"version"}),
        ("Please provide:\n- your kiln.toml\n- the full log", (), {"config", "error_text"}),
        ("Can you post your VS Code settings?", (), {"config"}),
        ("麻烦提供一下复现代码和版本", (), {"steps", "version"}),
        ("Looking.", ("needs-mre",), {"steps"}),
        ("Looking.", ("status: waiting for author",), set()),
        ("Looking.", ("needs-decision",), None),
        ("Could you send a pull request?", (), None),
        ("> Could you share an example?\n\nThere is one above.", (), None),
        ("We need some way to show this error.", (), None),
    ],
)
def test_what_was_asked_for_is_read_from_the_first_replies_and_the_labels(reply, labels, subjects):
    issue = replace(report(1, "Export", reply), labels=labels)
    assert asked_for(issue, np.array([])) == (set() if subjects is None else {"details", *subjects})


def test_a_passer_by_who_asks_teaches_nothing():
    issue = replace(report(1, "Export"), comments=(Comment("Can you share your code?", "user-9", "NONE"),))
    assert asked_for(issue, np.array([])) == set()


def test_it_asks_in_public_only_at_the_precision_of_the_labels():
    assert asks(report(400, "Editor plugin")) == (("config",), ())
    assert asks(report(401, "Export")) == ((), ())
    scheduler = [report(number, "Scheduler") for number in range(402, 412)]
    assert {asks(issue) for issue in scheduler} - {((), ())} == {((), ("steps",))}
    assert {asks(issue, precision=0.3) for issue in scheduler} - {((), ())} == {(("steps",), ())}


def test_where_maintainers_seldom_ask_for_an_error_only_one_in_a_picture_is_asked_for_in_public():
    bare = replace(report(400, ""), title="Export crashes", body="It crashes on every export.")

    assert asks(bare) == ((), ("error_text",))
    assert asks(replace(bare, body=f"{bare.body}\n![](https://example.org/a.png)")) == (("error_text",), ())


def test_nothing_is_asked_twice_or_of_a_maintainer():
    issue = report(400, "Editor plugin")
    taken_up = [report(400, "Editor plugin", "On it."), replace(issue, labels=("needs-info",))]
    assert {asks(it) for it in (*taken_up, replace(issue, author_association="MEMBER"))} == {((), ())}
    assert asks(issue, may_ask=False) == ((), ())


def test_an_unsure_question_is_stored_and_worded_as_a_draft():
    issues = (report(number, "Scheduler") for number in range(402, 412))
    issue, found = next((it, found) for it in issues if (found := answer(it, [tracker()])).unsure_asks)
    composer, stored = Composer(REPO, RepoConfig()), from_stored(to_stored(found))
    assert composer.question(issue, stored).startswith("**Could you add a small example")
    assert composer.question(replace(issue, title="调度器不工作", body="每次都不会启动"), stored).startswith("**能否")
    assert composer.question(issue, replace(stored, unsure_asks=())) == ""


@pytest.mark.parametrize(
    ("body", "is_untouched"),
    [
        (FORM.format(""), True),
        (FORM.format("").replace("\n", "\r\n"), True),
        (STOCK, True),
        ("<!-- Please describe your issue. -->", True),
        ("### Summary\n\n_No response_\n\n### Version\n\n_No response_", True),
        (FORM.format("The lid rattles."), False),
        (FORM.format("![image](https://example.org/1.png)"), False),
        (STOCK.replace("[e.g. iOS]", "Debian"), False),
        ("### The lid rattles above cone 6\n### It is quiet below", False),
        ("", False),
    ],
)
def test_an_untouched_template_always_gets_a_question(body, is_untouched):
    issue = replace(report(400, "Feature request: a quieter lid"), body=body)
    assert (asks(issue, precision=0.99)[0] == ("description",)) == is_untouched


@pytest.mark.parametrize(
    ("title", "expected"), [("Export stops", ("version",)), ("How do I export?", ()), ("[Question] Export", ())]
)
def test_a_missing_version_is_left_to_maintainers_who_seldom_ask_for_it_and_a_plain_question_lacks_none(
    title, expected
):
    body = "### Summary\n```\nerror: no shelf is named top\n```\n### Version\n_No response_"
    assert asks(replace(report(400, ""), title=title, body=body)) == ((), expected)
