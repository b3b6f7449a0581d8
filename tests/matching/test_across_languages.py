"""Chinese and English reports with no trace. The issues are made up."""

import pytest

from classifier.text import gloss
from tests.support.trackers import Tracker, day, report

ENGLISH = ("Chimney temperature alarm rings at midnight", "The alarm rings although the chimney is cold.")
CHINESE = ("烟囱温度警报在半夜响起", "烟囱明明是冷的，警报却一直响。")
PAIRS = {("烟囱", "Chimney"), ("温度", "temperature"), ("警报", "alarm"), ("响起", "rings"), ("半夜", "midnight")}


@pytest.mark.parametrize(("old", "new", "order"), [(ENGLISH, CHINESE, 1), (CHINESE, ENGLISH, -1)])
def test_an_old_report_in_the_other_language_is_related(old, new, order):
    tracker = Tracker.sample(report(1000, *old, state="closed", closed_at=day(1)), report(2999, "Export is slow"))

    match = tracker.best(report(3000, *new))

    assert (match.issue.number, match.verdict, match.evidence.words) == (1000, "related", ())
    assert len({pair[::order] for pair in match.evidence.translations} & PAIRS) == 3


def test_a_chinese_report_of_something_else_gets_no_verdict():
    tracker = Tracker.sample(report(1000, *ENGLISH))

    assert tracker.verdicts(report(1001, "希望增加蓝牙耳机的音量按钮", "现在只能用手机调节，很不方便。")) == {}


def test_a_later_report_is_not_matched():
    assert 1005 not in Tracker.sample(report(1005, *ENGLISH)).numbers(report(1000, *CHINESE))


def test_text_without_chinese_does_not_load_the_dictionary(monkeypatch):
    monkeypatch.setattr(gloss, "_definitions", lambda: pytest.fail("the dictionary was loaded"))

    tracker = Tracker([report(1000, "Café chimney alarm rings ✓")])

    assert tracker.numbers(report(1001, "Café chimney alarm")) == [1000]
