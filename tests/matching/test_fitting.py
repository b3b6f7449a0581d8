"""The script that fits the shipped weights, and the benchmark that measures them, on made-up trackers."""

import json
from itertools import product
from types import SimpleNamespace

import pytest

from benchmarks import duplicates as benchmark
from classifier.matching.scorer import WEIGHTS_FILE, Scorer, shipped_scorer
from scripts import fit_scorer
from tests.support.trackers import Tracker, WordEncoder, report

PROBLEMS = list(product(["damper", "shelf", "burner", "lid"], ["jams", "cracks", "rattles"]))


def text_of(problem):
    part, fault = PROBLEMS[problem]
    return {"title": f"The {part} {fault}", "body": f"On model kx{problem}z the {part} {fault} during a firing."}


def write_lines(path, records):
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records))


def write_tracker(folder, name, original=lambda first: first):
    """Each problem is reported twice, and its second reporter is sent to the first. Gives its labels and questions."""
    issues, labels, questions = [], {"same": "", "neither": ""}, []
    for problem in range(len(PROBLEMS)):
        first, text = 2 * problem + 1, text_of(problem)
        pointer = {"author": "maintainer", "body": f"See #{original(first)}."}
        issues += [{"number": first, **text}, {"number": first + 1, **text, "comments": [pointer]}]
        labels["same"] += f" {first + 1}:{first}"
        labels["neither"] += f" {first + 1}:{first - 2}" * (problem > 0)
        chinese = {"chinese_title": f"kx{problem}z 坏了", "chinese_body": "烧制时出错。"}
        questions.append({"tracker": name, "answer": first, "question": text["title"], **chinese})
    write_lines(folder / f"{name}.jsonl", issues)
    write_lines(folder / f"{name}-changes.jsonl", [{"number": 90, "title": "Oil the damper", "body": "Fixes #1"}])
    return labels, questions


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning", "ignore:Got `batch_size`")
def test_the_script_writes_weights_that_put_a_repeats_original_first(tmp_path, monkeypatch):
    labels, questions = zip(*(write_tracker(tmp_path, name) for name in ("kilns", "wheels")), strict=True)
    (tmp_path / "labels.json").write_text(json.dumps(dict(zip(("kilns", "wheels"), labels, strict=True))))
    write_lines(tmp_path / "questions.jsonl", questions[0] + questions[1])
    replaced = {
        "LABELS_FILE": tmp_path / "labels.json",
        "QUESTIONS_FILE": tmp_path / "questions.jsonl",
        "matching": SimpleNamespace(__file__=tmp_path / "__init__.py"),
        "encoder_for": lambda *_: WordEncoder(),
        "on_cores": lambda _: map,
        "NETWORKS": 2,
        "EPOCHS": 30,
    }
    for name, value in replaced.items():
        monkeypatch.setattr(fit_scorer, name, value)
    trackers = [f"octo/{name}={tmp_path / name}.jsonl" for name in ("kilns", "wheels")]
    monkeypatch.setattr("sys.argv", ["fit_scorer", *trackers, "--leave-each-out", str(tmp_path / "others")])

    fit_scorer.main()

    assert {path.name for path in (tmp_path / "others").iterdir()} == {"kilns.npz", "wheels.npz"}
    with (tmp_path / WEIGHTS_FILE).open("rb") as file:
        fitted = Scorer.read(file)
    assert set(fitted.names) == set(shipped_scorer().names)
    monkeypatch.setattr("classifier.answer.leads.shipped_scorer", lambda: fitted)
    for encoder in (None, WordEncoder()):
        tracker = Tracker([report(1000 + n, **text_of(n)) for n in range(len(PROBLEMS))], encoder=encoder)
        best, second = tracker.answer(report(1020, **text_of(4))).matches[:2]
        assert (best.issue.number, best.confidence > second.confidence) == (1004, True)


@pytest.mark.parametrize(("original", "first"), [(lambda first: first, "100% (3 of 3)"), (lambda _: 1, "0% (0 of 3)")])
def test_the_benchmark_counts_only_what_people_pointed_to_as_right(tmp_path, capsys, monkeypatch, original, first):
    monkeypatch.setattr(benchmark, "on_cores", lambda _: map)
    write_tracker(tmp_path, "kilns", lambda number: original(number) if number >= 19 else number)

    benchmark.main([f"octo/kilns={tmp_path / 'kilns.jsonl'}", "--from", "19"])

    assert f"comes first | {first} | {first} |" in capsys.readouterr().out
