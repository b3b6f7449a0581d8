from dataclasses import replace

import pytest

from bot.config import RepoConfig
from bot.evaluation.advice import recommendation
from bot.evaluation.cases import Case, Evaluation
from bot.evaluation.report import share
from classifier.evaluation import LabelTally, judge, judge_claims, tally_labels
from classifier.issues import Issue
from classifier.matching.hindsight import Hindsight
from classifier.settings import LabelPolicy
from tests.answer.damper import FIX, ORIGINAL, RELEASES, again
from tests.support.trackers import AS_RELATED, AS_SAME, REPO, Tracker, day, report, said


def hindsight_of(*items):
    model = Tracker(items).model
    return Hindsight(model.issues, model.changes)


def linked(*originals):
    """Issues numbered from 1, each marked as a duplicate of the given one."""
    return hindsight_of(*(report(number, "", duplicate_of=original) for number, original in enumerate(originals, 1)))


def judged(hindsight, number, *named):
    return judge(number, [("issue", it) for it in named], hindsight, as_same=False)


def test_any_report_of_the_same_problem_confirms_a_match():
    hindsight = linked(None, 1, None, 2, None)

    assert [hindsight.had_answer(number) for number in range(1, 6)] == [False, True, False, True, False]
    assert judged(hindsight, 4, 1) == judged(hindsight, 4, 3, 2) == "confirmed"
    assert judged(hindsight, 4, 3) == "contradicted"
    assert judged(hindsight, 5, 1) == "unknown"


@pytest.mark.parametrize("originals", [(2, None), (2, 1), (77, 77)], ids=["forwards", "circle", "outside"])
def test_odd_links(originals):
    hindsight = linked(*originals)

    assert (hindsight.had_answer(1), hindsight.had_answer(2)) == (False, True)
    assert judged(hindsight, 2, 1) == "confirmed"


@pytest.mark.parametrize(
    ("comment", "judgement"),
    [
        ("See #12.", "confirmed"),
        ("见#12的讨论", "confirmed"),
        ("https://forge.test/octo/kiln/issues/12#note", "confirmed"),
        ("See #123", "unknown"),
        ("See octo/other#12", "unknown"),
        ("https://forge.test/octo/other/issues/12", "unknown"),
        ("#12 0x7f3a in main ()", "unknown"),
    ],
)
def test_a_link_in_a_reply_confirms_a_match(comment, judgement):
    hindsight = hindsight_of(report(12, ""), report(20, "", comments=(said("maintainer", comment),)))

    assert judged(hindsight, 20, 12) == judgement


def test_the_reporters_own_link_and_the_bots_confirm_nothing():
    later = report(20, "", "Like #12", comments=(said("triage[bot]", "Possibly related: #13"),))

    hindsight = hindsight_of(report(12, ""), report(13, ""), later)

    assert judged(hindsight, 20, 12) == judged(hindsight, 20, 13) == "unknown"


OWN_FIX = replace(FIX, number=1010, created_at=day(10), merged_at=day(11), closes=(1009,))


@pytest.mark.parametrize(
    ("version", "bars", "reply", "later", "claims"),
    [
        ("2.0.0", AS_SAME, "", [], {"duplicate": "unknown", "fixed": "unknown"}),
        ("2.0.0", AS_SAME, "Fixed by #1001.", [], {"duplicate": "confirmed", "fixed": "confirmed"}),
        ("2.0.0", AS_SAME, "See #999.", [], {"duplicate": "contradicted", "fixed": "contradicted"}),
        ("2.0.0", AS_SAME, "", [OWN_FIX], {"duplicate": "contradicted", "fixed": "contradicted"}),
        ("2.1.0", AS_SAME, "So #1000 is back.", [OWN_FIX], {"duplicate": "confirmed", "regression": "confirmed"}),
        ("2.1.0", AS_SAME, "", [OWN_FIX], {"duplicate": "contradicted", "regression": "unknown"}),
        ("2.0.0", AS_RELATED, "", [OWN_FIX], {"related": "unknown"}),
        ("2.0.0", AS_RELATED, "", [replace(OWN_FIX, closes=(1000, 1009))], {"related": "confirmed"}),
    ],
)
def test_each_kind_of_claim_is_judged_apart(version, bars, reply, later, claims):
    before = report(999, "Other"), ORIGINAL, FIX
    answer = Tracker(before, releases=RELEASES).answer(again(version), bars=bars)

    hindsight = hindsight_of(*before, again(version, comments=(said("maintainer", reply, 10),)), *later)

    assert judge_claims(1009, answer, REPO, hindsight) == claims


def cases(count, confidence, judgement, **claims):
    return [Case(Issue(1), "related", True, claims=claims, best_match=judgement, confidence=confidence)] * count


@pytest.mark.parametrize(
    ("history", "settings"),
    [
        (
            cases(12, 0.95, "confirmed") + cases(12, 0.65, "contradicted"),
            "mode: comment, related: 0.7, duplicate: 0.6.",
        ),
        (cases(12, 0.95, "confirmed"), "mode: comment, related: 0.5, duplicate: 0.6."),
        (cases(3, 0.95, "confirmed") + cases(50, 0.95, "unknown"), "mode: approve, related: 0.55, duplicate: 0.6."),
        (cases(12, 0.95, "contradicted"), "mode: approve, related: 0.8, duplicate: 0.6."),
        (cases(12, 0.95, "contradicted", duplicate="contradicted"), "mode: approve, related: 0.8, duplicate: 0.8."),
        ([], "mode: approve, related: 0.55, duplicate: 0.6."),
    ],
    ids=["right when sure", "always right", "too little is settled", "wrong", "wrong of duplicates", "nothing"],
)
def test_the_recommended_settings_follow_from_the_history(history, settings):
    evaluation = Evaluation(REPO, RepoConfig(related=0.55, duplicate=0.6), 20, history, ())

    assert recommendation(evaluation, history).notes[0].startswith(f"Recommended: {settings}")


def test_suggestions_on_unlabelled_issues_are_neither_right_nor_wrong():
    suggestions = [
        (Issue(1, "", labels=("bug", "docs")), ["bug"]),
        (Issue(2, "", labels=("docs",)), ["bug", "docs"]),
        (Issue(3, ""), ["bug"]),
        (Issue(4, "", labels=("stale",)), ["bug"]),
    ]

    assert tally_labels(suggestions, LabelPolicy()) == [
        LabelTally("docs", carried=2, shown=1, right=1, unjudged=0),
        LabelTally("bug", carried=1, shown=2, right=1, unjudged=2),
    ]


def test_shares_show_their_counts_and_are_not_rounded_to_all_or_none():
    assert [share(3, 4), share(1, 1000), share(999, 1000), share(0, 0)] == [
        "75% (3 of 4)", "<1% (1 of 1,000)", ">99% (999 of 1,000)", "-"
    ]  # fmt: skip
