"""The script that fits the shipped weights, and the benchmark that measures them, on made-up trackers."""

import json

import pytest

from benchmarks import duplicates as benchmark
from classifier.duplicates.weights import WEIGHTS_FILE, Weights, shipped_weights
from scripts import fit_duplicates

PARTS = ["damper", "shelf", "burner", "pyrometer", "lid"]
FAULTS = ["jams", "cracks", "overheats", "rattles"]


def tracker_file(path, repeated):
    """Twenty problems, each reported twice. `repeated` gives the fields that tie the second report to the first."""
    issues = []
    for problem, (part, fault) in enumerate((part, fault) for part in PARTS for fault in FAULTS):
        text = {"title": f"The {part} {fault}", "body": f"On model kx{problem}z the {part} {fault} during a firing."}
        first = 2 * problem + 1
        issues += [{"number": first, **text}, {"number": first + 1, **text, **repeated(first)}]
    path.write_text("".join(json.dumps(issue) + "\n" for issue in issues))
    return f"{path}:30"


def marked(first):
    return {"duplicate_of": first}


def test_the_script_writes_weights_of_the_shipped_shape_that_favour_likeness(tmp_path):
    fit_duplicates.main([tracker_file(tmp_path / "kilns.jsonl", marked), "--folder", str(tmp_path)])

    fitted, shipped = Weights(**json.loads((tmp_path / WEIGHTS_FILE).read_text())), shipped_weights()
    assert (fitted.ranker.keys(), fitted.judge.keys()) == (shipped.ranker.keys(), shipped.judge.keys())
    assert fitted.ranker["words.cosine"] > 0
    assert fitted.judge["strength"] > 0


def test_a_labelled_pair_is_right_for_the_judge_alone_and_later_issues_are_left_out(tmp_path, monkeypatch):
    (tmp_path / "labels.json").write_text(json.dumps({"kilns": {"related": [[4, 3], [40, 39]]}}))
    monkeypatch.setattr(fit_duplicates, "LABELS_FILE", tmp_path / "labels.json")
    tracker = fit_duplicates.read_tracker(tracker_file(tmp_path / "kilns.jsonl", lambda _: {}))

    sample = fit_duplicates.sample_of(tracker, fit_duplicates.examples_of(tracker, fit_duplicates.Settings()))

    assert sample.for_ranker == []
    assert [(e.row, e.candidates.rows[e.right].tolist()) for e in sample.for_judge if e.right.any()] == [(3, [2])]


@pytest.mark.parametrize(("original", "first"), [(lambda first: first, "100.0% of 5"), (lambda _: 1, "0.0% of 5")])
def test_the_benchmark_counts_only_the_marked_original_as_right(tmp_path, capsys, original, first):
    measured = tracker_file(tmp_path / "kilns.jsonl", lambda n: marked(original(n) if n > 30 else n))

    benchmark.main([measured, tracker_file(tmp_path / "wheels.jsonl", marked)])

    kilns = capsys.readouterr().out.partition("`wheels`")[0]
    assert f"| The original comes first | {first} | {first} |" in kilns
