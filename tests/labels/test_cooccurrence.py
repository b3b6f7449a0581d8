from dataclasses import replace

import pytest

from classifier.issues import Issue
from classifier.settings import LabelPolicy
from tests.labels.trackers import AREAS, issue_about, reports, shown, tracker, trained

AUDIO_BUG = issue_about("bug", "area:audio")


def with_label(issues, name, applies):
    return [replace(issue, labels=(*issue.labels, name)) if applies(issue) else issue for issue in issues]


def half_closed():
    return [replace(issue, state="closed") if issue.number % 2 else issue for issue in tracker()]


@pytest.mark.parametrize(
    "applies",
    [
        pytest.param(lambda issue: issue.number % 10, id="on nearly every issue"),
        pytest.param(lambda issue: issue.is_closed, id="on every closed issue"),
        pytest.param(lambda issue: not issue.is_closed, id="on every open issue"),
        pytest.param(lambda issue: issue.is_closed and issue.number < 150, id="long after closing"),
    ],
)
def test_a_workflow_label_is_known_by_its_use(applies):
    model = trained(with_label(half_closed(), "ice", applies))

    assert model.workflow == {"ice"}
    assert reports(model)["ice"].reason == "a workflow label"
    assert "ice" not in {label.name for label in model.suggest(AUDIO_BUG, [], LabelPolicy(), None)}
    assert shown(model, AUDIO_BUG) == {"bug", "area:audio"}


def test_an_issue_with_only_a_learned_workflow_label_is_unknown():
    issues = tracker(600, labelling=lambda topics, rng: ["ice", *topics] if rng.random() < 0.3 else ["ice"])

    assert shown(trained(issues), AUDIO_BUG) == {"bug", "area:audio"}


def test_a_common_label_that_excludes_another_is_no_workflow_label():
    model = trained(tracker(choices=[["bug"] * 7 + ["feature"], AREAS]))

    assert not model.workflow
    assert shown(model, AUDIO_BUG) == {"bug", "area:audio"}


def test_a_workflow_label_may_spare_a_few_kinds_of_issue():
    issues = with_label(tracker(600), "ice", lambda issue: issue.number % 7)

    assert trained(with_label(issues, "someday", lambda issue: issue.number % 28 == 0)).workflow == {"ice"}


def test_a_few_days_without_triage_make_no_workflow_label():
    issues = [replace(issue, labels=issue.labels[:1]) if issue.number > 220 else issue for issue in tracker()]

    assert not trained(issues).workflow


def test_labels_that_exclude_each_other_are_not_shown_together():
    model = trained(tracker())
    both = Issue(9000, "crash wish broken idea", "segfault proposal freezes support speaker volume microphone")
    lenient = LabelPolicy(precision=0.3)
    sure = {label.name for label in model.suggest(both, [], lenient, None) if label.confidence > 0.15}

    assert sure == {"bug", "feature", "area:audio"}
    assert shown(model, both, lenient) < sure


def test_no_label_is_suggested_against_one_that_the_issue_has():
    assert shown(trained(tracker()), replace(AUDIO_BUG, labels=("feature",))) == {"area:audio"}


def test_a_short_history_proves_no_exclusion():
    assert not trained(tracker(12)).exclusive.any()
