import random
from dataclasses import replace

import pytest

from classifier.issues import Comment, Issue
from classifier.labels import LabelModel
from tests.labels.trackers import DEFAULT, FILLER, WORDS, tracker, trained

AUDIO = "The speaker volume and the microphone waveform."
FORM = "### Which sound card?"


def history():
    """One issue in eight is about audio, which only its body tells. A few of those use a form, a prefix or a tag."""
    rng = random.Random(0)
    issues = []
    for issue in tracker(640, choices=[["bug", "feature"]]):
        title, body, labels = " ".join(rng.sample(FILLER, 3)), issue.body, issue.labels
        if issue.number % 8 == 0:
            body = f"{body} {' '.join(rng.sample(WORDS['area:audio'], 3))}"
            labels = (*labels, "area:audio")
            title = {0: f"mixer: {title}", 8: f"[snd] {title}"}.get(issue.number % 64, title)
            body = f"{FORM}\n{body}" if issue.number % 64 == 16 else body
        issues.append(replace(issue, title=title, body=body, labels=labels))
    issues[0] = replace(issues[0], author="owner", author_association="OWNER")
    issues[1] = replace(issues[1], comments=(Comment("Thanks.", "member", "MEMBER"),))
    issues[2] = replace(issues[2], comments=(Comment("Any news?", "eager"),) * 20)
    issues[10:20] = [replace(issue, comments=(Comment("Try again.", "regular"),)) for issue in issues[10:20]]
    issues[20:40] = [replace(issue, author="busy", comments=(Comment("More.", "busy"),)) for issue in issues[20:40]]
    return issues


@pytest.fixture(scope="module")
def model():
    return LabelModel.from_arrays(trained(history()).to_arrays())


def suggestion(model, name="area:audio", **fields):
    issue = Issue(**({"number": 9000, "title": "today my laptop", "body": f"crash broken freezes {AUDIO}"} | fields))
    return next(label for label in model.suggest(issue, [], DEFAULT, None) if label.name == name)


def test_a_label_that_only_the_text_implies_deserves_a_comment(model):
    label = suggestion(model)

    assert label.shown
    assert label.deserves_comment


@pytest.mark.parametrize(
    "fields",
    [
        {"body": f"{FORM}\n{AUDIO}"},
        {"title": "mixer: today my laptop"},
        {"title": "[snd] today my laptop"},
        {"title": "Audio on my laptop"},
        {"title": "aud: my laptop"},
        {"body": f"{AUDIO} No audio at all."},
    ],
)
def test_a_label_that_the_page_states_is_obvious(model, fields):
    label = suggestion(model, **fields)

    assert label.shown
    assert label.confidence > 0.9
    assert not label.deserves_comment


def test_a_label_on_a_large_share_of_issues_is_obvious(model):
    label = suggestion(model, "bug")

    assert label.confidence > 0.9
    assert not label.deserves_comment


def test_a_doubtful_label_deserves_no_comment(model):
    assert not suggestion(model, body="crash broken freezes").deserves_comment


@pytest.mark.parametrize(
    ("author", "role", "deserves_comment"),
    [
        ("newcomer", "MEMBER", False),
        ("owner", None, False),
        ("member", None, False),
        ("regular", None, False),
        ("regular", "CONTRIBUTOR", False),
        ("regular", "NONE", True),
        ("eager", None, True),
        ("busy", None, True),
        ("newcomer", "CONTRIBUTOR", True),
    ],
)
def test_no_label_deserves_a_comment_on_a_maintainers_own_issue(model, author, role, deserves_comment):
    label = suggestion(model, author=author, author_association=role)

    assert label.shown
    assert label.deserves_comment == deserves_comment
