"""One search serves the dashboard, the public page, the commands and the API."""

from bot.store.filters import Filters
from tests.support.marks import on_github
from tests.support.samples import ITS_FIX, ITS_ORIGINAL, SOLVED_CRASH, TRACKER

pytestmark = [on_github]


def search(bot, text, **only):
    return bot.context.triager.search(bot.repo, text, Filters(**only))


def test_a_pasted_error_finds_its_issue_with_state_labels_and_fix(bot):
    first, *others = search(bot.start(), SOLVED_CRASH.body)

    original = next(it for it in TRACKER if it.number == ITS_ORIGINAL)
    assert (first.listed.number, first.state, first.is_weak) == (ITS_ORIGINAL, "closed", False)
    assert first.labels == tuple(sorted(original.labels))
    assert ITS_FIX in first.resolution.advice.text
    assert len(others) == 9
    assert others[-1].is_weak


def test_a_filter_looks_past_the_best_ten(bot):
    bot.start().with_project()
    best = search(bot, SOLVED_CRASH.body, kinds=["issue"])
    label = next(name for it in TRACKER for name in it.labels if not any(name in seen.labels for seen in best))

    labelled = search(bot, SOLVED_CRASH.body, labels=[label.upper()])

    assert labelled
    assert all(label in it.labels and it.listed.confidence <= best[-1].listed.confidence for it in labelled)
    assert {it.state for it in search(bot, SOLVED_CRASH.body, state="open")} == {"open"}
    assert {it.state for it in search(bot, "cache", state="closed", kinds=["change"])} == {"merged"}
    assert {(it.listed.kind, it.state) for it in search(bot, "the", state="open", kinds=["change"])} == {
        ("change", "open")
    }
    assert search(bot, SOLVED_CRASH.body, labels=["no such label"]) == []
