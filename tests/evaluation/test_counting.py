import pytest

from bot.evaluation.report import share
from classifier.evaluation import Hindsight, LabelTally, tally_labels
from classifier.issues import Comment, Issue
from classifier.settings import LabelPolicy


def linked(*originals):
    """Issues numbered from 1, each marked as a duplicate of the given one."""
    return Hindsight([Issue(number, "", duplicate_of=original) for number, original in enumerate(originals, 1)])


def test_any_report_of_the_same_problem_confirms_a_match():
    hindsight = linked(None, 1, None, 2, None)

    assert [hindsight.is_repeat(number) for number in range(1, 6)] == [False, True, False, True, False]
    assert hindsight.judge(4, [1]) == hindsight.judge(4, [3, 2]) == "confirmed"
    assert hindsight.judge(4, [3]) == "contradicted"
    assert hindsight.judge(5, [1]) == "unknown"


@pytest.mark.parametrize("originals", [(2, None), (2, 1), (77, 77)], ids=["forwards", "circle", "outside"])
def test_odd_links(originals):
    hindsight = linked(*originals)

    assert (hindsight.is_repeat(1), hindsight.is_repeat(2)) == (False, True)
    assert hindsight.judge(2, [1]) == "confirmed"


@pytest.mark.parametrize(
    ("comment", "judgement"),
    [
        ("See #12.", "mentioned"),
        ("见#12的讨论", "mentioned"),
        ("https://forge.test/octo/widgets/issues/12#note", "mentioned"),
        ("See #123", "unknown"),
        ("See octo/other#12", "unknown"),
        ("https://forge.test/octo/other/issues/12", "unknown"),
        ("#12 0x7f3a in main ()", "unknown"),
    ],
)
def test_a_mention_is_weaker_evidence(comment, judgement):
    earlier = Issue(12, "", url="https://forge.test/octo/widgets/issues/12")

    assert Hindsight([earlier, Issue(20, "", comments=(Comment(comment),))]).judge(20, [12]) == judgement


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
