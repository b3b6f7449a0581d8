from dataclasses import replace

import pytest

from classifier.labels import LabelInsight, insight_into, telling_words
from tests.labels.trackers import WORDS, tracker, trained


def test_mislabelled_issues_are_found_and_counted_as_confusions():
    issues = tracker(400)
    slips = [issue.number for issue in issues if "bug" in issue.labels][-60::30]
    model = trained([replace(i, labels=("feature", i.labels[1])) if i.number in slips else i for i in issues])

    bug, feature = insight_into(model, "bug"), insight_into(model, "feature")

    assert {(suspect.number, suspect.has_label) for suspect in bug.suspects} == {(n, False) for n in slips}
    assert {(suspect.number, suspect.has_label) for suspect in feature.suspects} == {(n, True) for n in slips}
    assert bug.confused_with == (("feature", 2),)
    assert not insight_into(model, "area:audio").suspects


@pytest.mark.parametrize("name", ["area:audio", "缺陷"])
def test_telling_words_are_the_labels_own(name):
    issues = tracker(choices=[("缺陷", "文档"), ("area:audio", "area:images")])
    model = trained(issues)
    examples = [issues[number - 1] for number in insight_into(model, name).examples]

    words = telling_words(model, name, examples)

    assert all(name in issue.labels for issue in examples)
    assert len(words) >= 4
    assert all(word in " ".join(WORDS[name]) for word in words[:4])
    assert telling_words(model, name, []) == ()


def test_a_label_that_was_not_learned_has_no_insight():
    model = trained(tracker(0))

    assert insight_into(model, "bug") == LabelInsight()
    assert telling_words(model, "bug", tracker(5)) == ()
