"""Training and storing a model."""

import io
from dataclasses import replace
from importlib.resources import files

import numpy as np
import pytest

from bot.issues.conversion import as_issue
from classifier import model as model_module
from classifier.answer import leads
from classifier.issues import Change
from classifier.matching.features import compare
from classifier.matching.scorer import WEIGHTS_FILE, shipped_scorer
from classifier.model import Model, train
from classifier.text.references import Project
from tests.support import samples
from tests.support.trackers import REPO, SAMPLE, Tracker, day, report, said, traceback

ARRIVALS = [as_issue(record) for record in (samples.SOLVED_CRASH, samples.CHINESE_CRASH, samples.LOOK_ALIKE)]


def test_a_loaded_model_answers_as_the_saved_one_did():
    tracker = Tracker.sample()
    tracker.add(replace(tracker.issues[351], title="Silence breaks the loudness step"))
    tracker.model.issues.remove(7)

    loaded = Tracker(tracker.issues.values(), model=Model.from_bytes(tracker.model.to_bytes()))

    for issue in ARRIVALS:
        ours, theirs = loaded.answer(issue), tracker.answer(issue)
        assert loaded.verdicts(issue) == tracker.verdicts(issue)
        # Postings are rebuilt on loading, which can change the weakest candidates.
        assert ours.matches[0].confidence == pytest.approx(theirs.matches[0].confidence, abs=0.01)
        assert ours.labels[0].confidence == pytest.approx(theirs.labels[0].confidence, abs=0.01)
    assert loaded.model.crashes() == tracker.model.crashes()
    assert len(loaded.model) == len(SAMPLE) - 1


def test_an_empty_model_can_be_stored_and_then_filled():
    tracker = Tracker(model=Model.from_bytes(Tracker().model.to_bytes()))
    tracker.add(report(1000, "zorblax"))

    assert tracker.numbers(report(1001, "zorblax")) == [1000]


def arrays_in(stored):
    """NumPy refuses to read an array that is pickled."""
    with np.load(io.BytesIO(stored), allow_pickle=False) as archive:
        return dict(archive)


def test_a_stored_model_holds_no_pickle_and_no_text():
    reply = said("helper-7", "Frobnicate it, as https://docs.example.org/wibble says. It is like #1000.")
    issue = report(1001, "zorblax", f"quuxifier\n{traceback('SnarkError: boojum', 'gimble')}", comments=(reply,))
    change = Change(1002, "Mimsy", "borogoves", "helper-7", day(2), files=("src/toves.py",), closes=(1001,))

    arrays = arrays_in(Tracker([issue, change]).model.to_bytes())

    held = b" ".join(array.tobytes().replace(b"\0", b"").lower() for array in arrays.values())
    assert REPO.encode() in held
    words = "zorblax quuxifier frobnicate wibble snark boojum gimble mimsy borogoves toves user-1001 helper-7"
    assert [word for word in words.split() if word.encode() in held] == []


def test_the_shipped_weights_hold_only_numbers_and_the_names_of_features():
    arrays = arrays_in(files("classifier.matching").joinpath(WEIGHTS_FILE).read_bytes())

    assert all(np.isfinite(array).all() for name, array in arrays.items() if not name.endswith("names"))
    assert "embedding.cosine" in set(shipped_scorer().with_embeddings.names) - set(shipped_scorer().names)


def test_the_shipped_weights_know_exactly_the_features_that_are_worked_out():
    """A feature that was renamed would otherwise be read as 0, without a word."""
    tracker = Tracker.sample()
    report = tracker.model.reader(tracker.settings).report_of(ARRIVALS[0])
    issues = compare(leads.search(report, tracker.view, None).search, None)[0]

    assert {*issues.features, *issues.of_query} == set(shipped_scorer().with_embeddings.names)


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
    train(Project(REPO), SAMPLE[:20], progress=lambda *step: steps.append(step))

    assert ("Indexing issues", 20, 20) in steps


def test_the_scorer_adapts_only_where_people_pointed_often_enough():
    """Here people are sent to their own earlier reports, which the shipped weights do not expect."""
    issues = []
    for topic in range(25):
        first, title = 1000 + 3 * topic, f"topic{topic}x fails"
        pointer = said("maintainer", f"See #{first}.", 3 * topic + 2.5)
        issues += [
            report(first, title, author=f"user-{topic}"),
            report(first + 1, title),
            report(first + 2, title, author=f"user-{topic}", comments=(pointer,)),
        ]

    few, many = (Tracker(history).model for history in (issues[:30], issues))

    assert len(few.adaptation.weights) == 0
    assert many.adaptation.weights[shipped_scorer().names.index("same_author")] > 0
    assert np.array_equal(Model.from_bytes(many.to_bytes()).adaptation.weights, many.adaptation.weights)
