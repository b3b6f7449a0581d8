"""Finding the original: new words, Chinese, chains, and issues that change or vanish."""

from dataclasses import replace

import pytest

from classifier.issues import Issue
from classifier.matching import bags
from tests.support.trackers import AS_RELATED, Tracker, day, report

TITLE = "Thermocouple reading freezes with the raku preset"
BODY = "With the raku preset the thermocouple reading freezes at cone six, and the damper never opens afterwards."


def frozen(number, duplicate_of=None):
    closed = {"state": "closed", "closed_at": day(number - 999.5)} if duplicate_of else {}
    return report(number, TITLE, BODY, duplicate_of=duplicate_of, **closed)


def other(number, duplicate_of=None):
    return replace(frozen(number, duplicate_of), title=f"Hardware trouble {number}", body="See the photograph.")


def test_words_first_seen_after_training_match_at_once():
    tracker = Tracker.sample()
    asked = report(1001, "zorblax quuxifier", "")
    assert tracker.numbers(asked) == []

    tracker.add(report(1000, "The quuxifier rejects zorblax files"))

    assert tracker.numbers(asked) == [1000]


def test_an_issue_is_found_before_and_after_the_postings_are_rebuilt():
    tracker = Tracker.sample()
    for number in range(1000, 1060):
        tracker.add(report(number, f"widget{number}x"))
        assert tracker.numbers(report(2000, f"widget{number}x"))[0] == number
    assert tracker.numbers(report(2000, "widget1000x"))[0] == 1000


def test_a_search_that_is_cut_short_still_reads_the_rarest_words(monkeypatch):
    tracker = Tracker.sample(frozen(1000))
    monkeypatch.setattr(bags, "FEWEST_POSTINGS_READ", 3)
    monkeypatch.setattr(bags, "POSTINGS_PER_ROOT_OF_ROWS", 0)

    assert tracker.numbers(report(1001, "the dataset is in the cache and the raku"))[0] == 1000


def test_parts_of_identifiers_match_plain_words():
    tracker = Tracker.sample(report(1000, "`fireKilnSlowly` ignores `damper_angle`"))

    assert tracker.numbers(report(1001, "Firing a kiln ignores the damper"))[0] == 1000


@pytest.mark.parametrize(
    ("theirs", "ours", "shared"),
    [
        ("窑炉升温曲线保存之后重新打开就丢失了，只能再输入一遍", "重新打开软件发现窑炉升温曲线丢失", "窑炉升温曲线"),
        ("调用set_damper以后热电偶读数一直不变化", "热电偶读数不变化，用了set_damper", "set_damper"),
    ],
)
def test_chinese_and_mixed_text_match_without_spaces(theirs, ours, shared):
    match = Tracker.sample(report(1000, theirs)).best(report(1001, ours), bars=AS_RELATED)

    assert match.issue.number == 1000
    assert shared in match.evidence.words


def test_a_chinese_report_finds_an_english_one_by_its_error():
    error = "RuntimeError: pyrometer calibration table is newer than firmware"
    tracker = Tracker.sample(report(1000, "Cannot start after the update", error))

    assert tracker.numbers(report(1001, "更新以后无法启动", f"运行时报错{error}"))[0] == 1000


def test_a_chain_is_named_by_its_root():
    tracker = Tracker.sample(other(1000), other(1001, 1000), frozen(1002, 1001))

    match = tracker.best(frozen(1003), bars=AS_RELATED)

    assert (match.issue.number, match.times_reported) == (1000, 3)
    assert match.evidence_in.number == 1002
    assert not {1001, 1002} & set(tracker.numbers(frozen(1003)))


@pytest.mark.parametrize(
    ("issues", "root"),
    [
        pytest.param([other(1000, 1002), other(1001, 1000), frozen(1002, 1001)], 1000, id="circle"),
        pytest.param([other(1000, 1001), other(1001, 1000), frozen(1002, 1001)], 1000, id="into a circle"),
        pytest.param([frozen(1000, 1000)], 1000, id="itself"),
        pytest.param([frozen(1000, 99999)], 1000, id="outside the history"),
        pytest.param([frozen(1000, 1001), other(1001)], 1001, id="forwards"),
        pytest.param([frozen(1000, 1020), other(1020)], 1000, id="past the new issue"),
    ],
)
@pytest.mark.parametrize("is_trained_on", [True, False])
def test_odd_links_still_give_one_earlier_root(issues, root, is_trained_on):
    tracker = Tracker(issues) if is_trained_on else Tracker.sample(*issues)

    assert [number for number in tracker.numbers(frozen(1010)) if number >= 1000] == [root]


def test_a_stored_issue_matches_neither_itself_nor_later_ones():
    tracker = Tracker.sample(frozen(1000), frozen(1001), frozen(1002))

    assert tracker.verdicts(frozen(1001)) == {1000: "duplicate"}


def test_an_edit_replaces_the_old_words():
    tracker = Tracker.sample(report(1000, "zorblax"))
    assert tracker.numbers(report(1001, "zorblax")) == [1000]

    tracker.add(report(1000, "quuxifier"))

    assert tracker.numbers(report(1001, "zorblax")) == []
    assert tracker.numbers(report(1001, "quuxifier")) == [1000]


def test_a_removed_issue_is_not_matched_until_it_is_added_again():
    tracker = Tracker.sample(frozen(1000))
    assert tracker.numbers(frozen(1001))[0] == 1000

    tracker.model.issues.remove(1000)
    assert 1000 not in tracker.numbers(frozen(1001))

    tracker.add(frozen(1000))
    assert tracker.numbers(frozen(1001))[0] == 1000


def test_an_old_model_cannot_bring_back_a_deleted_issue():
    tracker = Tracker.sample(frozen(1000), frozen(1001, 1000))
    del tracker.issues[1000]

    found = tracker.answer(frozen(1002))

    assert found.matches[0].issue.number == 1001
    assert 1000 not in tracker.numbers(frozen(1002))


def test_an_empty_tracker_says_nothing_and_then_learns():
    tracker = Tracker()
    found = tracker.answer(frozen(1000))
    assert (found.matches, found.labels, found.fixes) == ((), (), ())

    tracker.add(frozen(1000))

    assert tracker.verdicts(frozen(1001)) == {1000: "duplicate"}


def test_a_tracker_without_dates_or_authors_goes_by_its_order():
    tracker = Tracker([Issue(9, TITLE, BODY), Issue(3, TITLE, BODY)])

    assert tracker.numbers(Issue(9, TITLE, BODY)) == []
    assert tracker.numbers(Issue(3, TITLE, BODY)) == [9]
    assert set(tracker.numbers(Issue(1, TITLE, BODY))) == {3, 9}


@pytest.mark.parametrize(
    "text", ["", " \n", "🔥", "\ud800", "\0", "<!--" * 5000, "#" + "9" * 30, "a" * 100_000], ids=len
)
def test_odd_text_is_stored_and_answered(text):
    tracker = Tracker.sample(report(1000, text, text))

    assert all(0 <= match.confidence <= 1 for match in tracker.answer(report(1001, text, text)).matches)
    assert tracker.verdicts(report(1001, text, text)).get(1000) != "duplicate"


def test_a_short_report_finds_a_long_solved_issue_before_young_open_ones():
    old = replace(frozen(1000), state="closed", closed_at=day(2))
    young = [report(1730, "Thermocouple cable is too short"), report(1731, "Add a preset for porcelain")]

    tracker, asked = Tracker.sample(old, *young), report(1732, "thermocouple preset problem")

    assert tracker.numbers(asked)[0] == 1000
