"""Chinese and English reports with no trace. The issues are made up."""

import pytest

from classifier.text import gloss
from tests.support.trackers import AS_RELATED, Tracker, day, report

ENGLISH = ("Chimney temperature alarm rings at midnight", "The alarm rings although the chimney is cold.")
CHINESE = ("烟囱温度警报在半夜响起", "烟囱明明是冷的，警报却一直响。")


@pytest.mark.parametrize(
    ("old", "new", "pair"), [(ENGLISH, CHINESE, ("烟囱", "Chimney")), (CHINESE, ENGLISH, ("Chimney", "烟囱"))]
)
def test_an_old_report_in_the_other_language_is_related(old, new, pair):
    tracker = Tracker.sample(report(1000, *old, state="closed", closed_at=day(1)), report(2999, "Export is slow"))

    match = tracker.best(report(3000, *new), bars=AS_RELATED)

    assert match.issue.number == 1000
    assert tracker.verdicts(report(3000, *new)) == {1000: "related"}
    assert pair in match.evidence.translations
    assert match.evidence.words == ()


def test_a_chinese_report_of_something_else_gets_no_verdict():
    tracker = Tracker.sample(report(1000, *ENGLISH))

    assert tracker.verdicts(report(1001, "希望增加蓝牙耳机的音量按钮", "现在只能用手机调节，很不方便。")) == {}


def test_a_later_report_is_not_matched():
    assert 1005 not in Tracker.sample(report(1005, *ENGLISH)).numbers(report(1000, *CHINESE))


def test_text_without_chinese_does_not_load_the_dictionary(monkeypatch):
    monkeypatch.setattr(gloss, "_definitions", lambda: pytest.fail("the dictionary was loaded"))

    tracker = Tracker([report(1000, "Café chimney alarm rings ✓")])

    assert tracker.numbers(report(1001, "Café chimney alarm")) == [1000]
