from dataclasses import replace

import numpy as np
import pytest

from classifier.labels.thresholds import HeldOut, report_labels
from classifier.settings import LabelPolicy
from tests.labels.trackers import issue_about, reports, shown, tracker, trained


def judged(*bands, precision=0.8):
    """Each band is a confidence, and how many held-out issues with it had the label and lacked it."""
    rows = [(sure, has) for sure, right, wrong in (*bands, (0, 0, 10)) for has in [True] * right + [False] * wrong]
    confidence, truth = zip(*rows, strict=True)
    held_out = HeldOut(np.arange(len(rows)), np.array(confidence, np.float16)[:, None], np.array(truth)[:, None])
    return report_labels({"bug": 99}, ["bug"], held_out, {}, np.zeros((1, 1), bool), precision)[0]


@pytest.mark.parametrize(
    ("precision", "threshold", "right", "times"), [(0.95, 0.97, 20, 20), (0.8, 0.75, 34, 40), (0.6, 0.5, 42, 60)]
)
def test_the_threshold_is_the_lowest_that_meets_the_precision(precision, threshold, right, times):
    report = judged((0.97, 20, 0), (0.75, 14, 6), (0.5, 8, 12), precision=precision)

    assert report.threshold == pytest.approx(threshold, abs=0.001)
    assert (report.right, report.shown, report.held_out) == (right, times, 42)
    assert (report.precision, report.coverage) == (right / times, right / 42)


def test_sure_cases_do_not_pay_for_long_shots():
    assert judged((0.97, 100, 0), (0.2, 2, 8)).shown == 100


def test_a_few_lucky_guesses_prove_nothing():
    assert judged((0.97, 4, 0)).reason == "too seldom likely to judge its precision"
    assert judged((0.45, 5, 0)).reason == "right on 5 of 5 issues at best (100%), which is too little evidence for 80%"


def test_a_label_that_cannot_reach_the_precision_is_not_suggested():
    model = trained(tracker(400, labelling=lambda about, rng: [*about, *["urgent"] * (rng.random() < 0.55)]))
    issues = [issue_about("bug", "area:audio", number=number) for number in range(9000, 9020)]

    report = reports(model)["urgent"]

    assert report.threshold is None
    assert f"at best ({report.best_precision:.0%})" in report.reason
    for lower in (0.5, 0.6, 0.7):
        at_lower = next(it for it in model.report(LabelPolicy(precision=lower)) if it.name == "urgent")
        assert (at_lower.precision or 0) <= report.best_precision
    assert not any("urgent" in shown(model, issue) for issue in issues)
    assert any("urgent" in shown(model, issue, LabelPolicy(precision=0.5)) for issue in issues)


def test_an_issue_is_not_judged_by_a_model_that_saw_its_labels():
    issues = tracker()
    surprising = replace(issues[-1], title="zebra quartz", body="zebra quartz", labels=("rare",))
    model = trained([*issues[:-2], replace(surprising, number=239), surprising])

    assert model.held_out.numbers[-2] == 239
    assert model.held_out.confidence[-2, model.learned.index("rare")] < 0.1
