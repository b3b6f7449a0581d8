from dataclasses import replace

import numpy as np
import pytest

from classifier.issues import Issue
from classifier.labels import Neighbour, fit, is_workflow
from classifier.model import Model
from classifier.settings import LabelPolicy
from tests.labels.trackers import AREAS, DEFAULT, KINDS, issue_about, reports, shown, tracker, trained
from tests.support.trackers import Tracker

AUDIO_BUG = issue_about("bug", "area:audio")


@pytest.fixture(scope="module")
def model():
    return trained(tracker())


def test_an_issue_gets_several_labels(model):
    suggestions = model.suggest(AUDIO_BUG, [], DEFAULT, None)

    assert [label.shown for label in suggestions] == [True, True, False, False]
    assert {label.name for label in suggestions[:2]} == {"bug", "area:audio"}
    assert sorted(suggestions, key=lambda label: -label.confidence) == list(suggestions)


def test_only_labels_that_exist_and_that_the_issue_lacks_are_suggested(model):
    assert shown(model, replace(AUDIO_BUG, labels=("bug",))) == {"area:audio"}
    assert shown(model, AUDIO_BUG, existing={"bug", "feature"}) == {"bug"}


@pytest.mark.parametrize(
    ("policy", "expected", "reason"),
    [
        (LabelPolicy(allow=("AREA:*",)), {"area:audio"}, "not on the allow list"),
        (LabelPolicy(deny=("bug",)), {"area:audio"}, "on the deny list"),
        (LabelPolicy(allow=("bug",), deny=("b*",)), set(), "on the deny list"),
    ],
)
def test_allow_and_deny(model, policy, expected, reason):
    assert shown(model, AUDIO_BUG, policy) == expected
    assert "bug" not in {label.name for label in model.suggest(AUDIO_BUG, [], policy, None)}
    assert reports(model, policy)["bug"].reason == reason


def test_one_label_of_a_family_applies(model):
    rivals = LabelPolicy(families=(("bug", "area:audio"),))

    assert len(shown(model, AUDIO_BUG, rivals)) == 1
    assert shown(model, replace(AUDIO_BUG, labels=("area:video",))) == {"bug", "area:audio"}
    assert shown(model, replace(AUDIO_BUG, labels=("area:video",)), LabelPolicy(families=(("area:*",),))) == {"bug"}


def test_workflow_labels_are_left_out_unless_allowed():
    model = trained(tracker(labelling=lambda topics, _: [*topics, *["needs-triage"] * ("bug" in topics)]))

    assert shown(model, AUDIO_BUG) == {"bug", "area:audio"}
    assert reports(model)["needs-triage"].reason == "a workflow label"
    assert shown(model, AUDIO_BUG, LabelPolicy(allow=("needs-triage",))) == {"needs-triage"}


@pytest.mark.parametrize("name", ["stale", "Needs Triage", "status: open", "good first issue", "won't fix", "待确认"])
def test_workflow_names(name):
    assert is_workflow(name)


@pytest.mark.parametrize("name", ["bug", "invalid input", "area: state machine", "needle", "A-parser", "文档"])
def test_names_that_are_no_workflow(name):
    assert not is_workflow(name)


@pytest.mark.parametrize("unknown", [(), ("stale",)])
def test_unlabelled_issues_are_unknown_and_not_negative(unknown):
    model = trained(tracker(600, labelling=lambda topics, rng: topics if rng.random() < 0.3 else unknown))

    assert shown(model, AUDIO_BUG) == {"bug", "area:audio"}
    assert reports(model)["bug"].precision > 0.95


def test_the_only_label_in_use_is_not_put_on_everything():
    model = trained(tracker(labelling=lambda topics, _: {"bug"}.intersection(topics)))

    assert not shown(model, issue_about("feature", "area:images"))
    assert "too few labelled issues lack it" in reports(model)["bug"].reason


@pytest.mark.parametrize("count", [0, 1, 2, 3, 7])
def test_very_little_history_says_nothing(count):
    model = trained(tracker(count))

    assert not shown(model, AUDIO_BUG)
    assert all(report.reason for report in model.report(DEFAULT))


def test_issues_with_no_text_are_learned_from_without_failing():
    model = trained([Issue(number, "", labels=(KINDS[number % 2],)) for number in range(1, 60)])

    assert not shown(model, Issue(99, ""))


def test_chinese():
    model = trained(tracker(choices=[("缺陷", "文档")]))

    assert shown(model, Issue(9000, "升级以后突然闪退", "打开文件时程序崩溃了，偶尔界面卡死。")) == {"缺陷"}
    assert shown(model, Issue(9001, "安装教程过时了", "而且示例太少，参数说明缺失。")) == {"文档"}


def test_an_undated_export_that_is_sorted_by_label():
    issues = sorted((replace(issue, created_at=None) for issue in tracker()), key=lambda issue: issue.labels)

    assert shown(trained(issues), AUDIO_BUG) == {"bug", "area:audio"}


def test_neighbours_vote_and_are_named(model):
    vague = Issue(9000, "today my laptop")
    neighbours = [Neighbour(5, 0.5, ("bug",)), Neighbour(6, 0.9, ("bug",)), Neighbour(7, 0.1, ("feature",))]

    alone, backed = (
        next(label for label in model.suggest(vague, given, DEFAULT, None) if label.name == "bug")
        for given in ([], neighbours)
    )

    assert backed.confidence > alone.confidence
    assert backed.seen_on == (6, 5)


def test_a_long_history_is_learned_from_its_newest_issues(monkeypatch):
    monkeypatch.setattr(fit, "MOST_ISSUES", 100)
    issues = [replace(i, labels=(f"old {i.labels[0]}",)) if i.number <= 140 else i for i in tracker()]

    model = trained(issues)

    assert set(model.learned) == {*KINDS, *AREAS}
    assert reports(model)["old bug"].reason == "too few recent examples to learn from"


@pytest.mark.parametrize("count", [0, 240])
def test_save_and_load(count):
    issues = tracker(count, choices=[("缺陷", "文档"), AREAS])
    model = Tracker(issues).model
    loaded = Model.from_bytes(model.to_bytes())

    def labels_from(model):
        return Tracker(issues, model=model).answer(issue_about("缺陷", "area:audio")).labels

    assert labels_from(loaded) == labels_from(model)
    assert sum(label.shown for label in labels_from(loaded)) == (2 if count else 0)
    assert loaded.labels.report(DEFAULT) == model.labels.report(DEFAULT)
    assert np.array_equal(loaded.labels.held_out.numbers, model.labels.held_out.numbers)
