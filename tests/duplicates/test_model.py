"""Training, storing and replaying."""

from dataclasses import replace

import numpy as np
import pytest

from bot.issues.conversion import as_issue
from classifier import model as model_module
from classifier.batches import Batches
from classifier.duplicates.learning import adapt_ranker, build_index
from classifier.duplicates.weights import shipped_weights
from classifier.issues import Comment
from classifier.model import DEFAULTS, Model, train
from classifier.replay import as_each_was_filed, known_at
from classifier.triage import triage
from tests.support import samples
from tests.support.trackers import SAMPLE, Tracker, day, report

ARRIVALS = [as_issue(record) for record in (samples.SOLVED_CRASH, samples.CHINESE_CRASH, samples.LOOK_ALIKE)]


def replay(issues, first, repo):
    return ((issue, triage(issue, source)) for issue, source in as_each_was_filed(issues, first, repo))


def gist(found):
    return (
        [(match.issue.number, match.verdict, round(match.confidence, 4)) for match in found.duplicates],
        [(label.name, label.shown, round(label.confidence, 4)) for label in found.labels],
        [(fix.thread.number, fix.source.position, fix.shown) for fix in found.fixes],
    )


def test_a_loaded_model_answers_as_the_saved_one_did():
    tracker = Tracker(SAMPLE)
    tracker.add(replace(tracker.issues[351], title="Silence breaks the loudness step"))
    tracker.model.remove(7)

    loaded = Tracker(tracker.issues.values(), model=Model.from_bytes(tracker.model.to_bytes()))

    for issue in ARRIVALS:
        ours, theirs = loaded.triage(issue), tracker.triage(issue)
        assert loaded.verdicts(issue) == tracker.verdicts(issue)
        # Postings are rebuilt on loading, which can change the weakest candidates.
        assert ours.duplicates[0].confidence == pytest.approx(theirs.duplicates[0].confidence, abs=0.01)
        assert ours.labels[0].confidence == pytest.approx(theirs.labels[0].confidence, abs=0.01)
    assert loaded.model.crashes() == tracker.model.crashes()
    assert len(loaded.model) == len(SAMPLE) - 1


def test_an_empty_model_can_be_stored_and_then_filled():
    tracker = Tracker(model=Model.from_bytes(train([]).to_bytes()))
    tracker.add(report(1000, "zorblax"))

    assert tracker.numbers(report(1001, "zorblax")) == [1000]


def test_a_stored_model_holds_no_issue_text():
    stored = train([report(1000, "zorblax", "quuxifier", comments=(Comment("frobnicate it, and try again"),))])

    assert not any(word in stored.to_bytes() for word in (b"zorblax", b"quuxifier", b"frobnicate", b"user-1000"))


@pytest.mark.parametrize("kept", [0, 10, 0.5])
def test_a_damaged_model_is_refused(kept):
    stored = samples.trained_model()

    with pytest.raises(ValueError, match="corrupt"):
        Model.from_bytes(stored[: int(kept * len(stored)) if kept < 1 else kept])


def test_a_model_of_another_format_is_refused(monkeypatch):
    stored = samples.trained_model()
    monkeypatch.setattr(model_module, "MODEL_FORMAT", "next")

    with pytest.raises(ValueError, match="not next"):
        Model.from_bytes(stored)


def test_training_reports_its_progress():
    steps = []
    train(SAMPLE[:20], progress=lambda *step: steps.append(step))

    assert ("Indexing issues", 20, 20) in steps


def test_the_ranker_adapts_only_where_enough_duplicates_were_marked():
    """Here people repeat their own reports, which the shipped weights do not expect."""
    issues = []
    for topic in range(40):
        first = 1000 + 3 * topic
        issues += [
            report(first, f"topic{topic}x fails", author=f"user-{topic}"),
            report(first + 1, f"topic{topic}x fails"),
            report(first + 2, f"topic{topic}x fails", author=f"user-{topic}", duplicate_of=first),
        ]
    shipped = shipped_weights(semantic=False).ranker

    def ranker(history):
        return adapt_ranker(build_index(history, DEFAULTS, Batches(), None, ()), history, DEFAULTS, Batches())[0]

    assert ranker(issues[:30]) == shipped
    assert ranker(issues)["same_author"] > shipped["same_author"] + 0.1


@pytest.mark.parametrize("semantic", [False, True])
def test_the_shipped_weights_are_whole(semantic):
    weights = shipped_weights(semantic=semantic)

    assert weights.spread.keys() == weights.ranker.keys()
    assert np.isfinite([*weights.ranker.values(), *weights.judge.values()]).all()
    assert ("embedding.cosine" in weights.ranker) == semantic


def test_replay_answers_the_same_when_the_future_is_taken_away():
    first, now = SAMPLE[90].number, SAMPLE[120].created_at
    past = [known_at(issue, now) for issue in SAMPLE if issue.created_at <= now]

    whole = [gist(found) for _, found in replay(SAMPLE, first, "home")]
    early = [gist(found) for _, found in replay(past, first, "home")]

    assert len(early) == 31
    assert early == whole[:31]


def test_replay_knows_a_comment_and_a_link_only_from_their_dates():
    text = "With the raku preset the thermocouple reading freezes at cone six, and the damper never opens."
    fix = Comment("Run `kiln reset --all`, which fixes it.", "user-1", "OWNER", day(2.5))
    issues = [
        report(1000, "Hardware trouble"),
        report(1001, text, comments=(fix,), state="closed", closed_at=day(3.5), duplicate_of=1000),
        *(report(number, "raku freezes the thermocouple, damper stuck") for number in (1002, 1003, 1004)),
    ]

    answers = [{m.issue.number: m.issue for m in found.duplicates} for _, found in replay(issues, 1002, "home")]

    assert [len(answer[1001].comments) for answer in answers[:2]] == [0, 1]
    assert [1000 in answer for answer in answers] == [False, False, True]


def test_replay_from_an_unknown_issue_is_refused():
    with pytest.raises(ValueError, match="no issue 99999"):
        next(replay(SAMPLE, 99999, "home"))
