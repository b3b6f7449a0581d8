"""Fit the weights that pick a thread's fix, and print how well they do on threads that they were not fitted on.

Each FILE is an issue file whose comments carry `is_solution`. With --rust, the threads that RUST_LABELS lists
are added: most hold no fix, like most threads of a real tracker, and so they teach the model to keep quiet.
"""

import argparse
import gzip
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from classifier.fixes.threads.features import Features, features_of
from classifier.fixes.threads.parsing import parse_thread
from classifier.fixes.threads.solution import find_solution
from classifier.issues import Comment, Issue

WEIGHTS_FILE = Path(__file__).parent.parent / "classifier" / "fixes" / "threads" / "weights.json"
RUST_LABELS = Path(__file__).with_name("fit_fixes_rust_labels.json")
FOLDS = 10
SHUFFLES = 5
L2_PENALTY = 4.0
UNPENALISED = 10.0

# A few hundred threads cannot settle seventy weights. These features share a prior weight, for or against.
SPEAK_FOR = """
    says_advice says_command says_change says_cause says_workaround says_own_fix says_landed says_limitation
    claims_fix says_sign_off remedy opens_with_remedy change_that_worked code_block inline_code version
    maintainer reporter_solved_it reactions most_reactions reply_success reply_thanks reporter_pleased
    reporter_asks_no_more
"""
SPEAK_AGAINST = """
    says_question says_failure says_me_too says_asks_details says_promise says_hedge says_dismissal says_glad
    pastes_error short thread_open reply_failure reply_pastes_error failure_later says_proposal says_reproduces
    fix_claimed_elsewhere
"""
PRIORS = dict.fromkeys(SPEAK_FOR.split(), 1.0) | dict.fromkeys(SPEAK_AGAINST.split(), -1.0)
# Where only the accepted answer is marked, other good answers count as wrong. This unshipped feature absorbs that.
ONE_ACCEPTED = "one_accepted"
INTERCEPTS = ("bias", ONE_ACCEPTED)


@dataclass(frozen=True)
class Example:
    source: str
    thread: Issue
    is_solution: list[bool]
    # One of each for every comment that is read.
    features: list[Features]
    targets: list[bool]


def read_records(path: Path) -> list[dict[str, Any]]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return [record for record in map(json.loads, file) if record["comments"]]


def marked_examples(path: Path) -> list[Example]:
    records = read_records(path)
    return examples_of(path.name, records, [[c["is_solution"] for c in record["comments"]] for record in records])


def rust_examples(path: Path) -> list[Example]:
    solutions = json.loads(RUST_LABELS.read_text(encoding="utf-8"))["solutions"]
    records = [record for record in read_records(path) if str(record["number"]) in solutions]
    marks = [[position in solutions[str(r["number"])] for position in range(len(r["comments"]))] for r in records]
    return examples_of(path.name, records, marks)


def examples_of(source: str, records: list[dict[str, Any]], marks: list[list[bool]]) -> list[Example]:
    intercepts = {"bias": 1.0, ONE_ACCEPTED: float(all(sum(marked) == 1 for marked in marks))}
    examples = []
    for record, marked in zip(records, marks, strict=True):
        thread = thread_of(record)
        comments = parse_thread(thread)
        features = [found | intercepts for found in features_of(thread, comments)]
        examples.append(Example(source, thread, marked, features, [marked[r.position] for r in comments]))
    return examples


def thread_of(record: dict[str, Any]) -> Issue:
    comments = tuple(
        Comment(c["body"] or "", c.get("author"), c.get("author_association"), reactions=c.get("reactions") or 0)
        for c in record["comments"]
    )
    return Issue(
        record["number"], record["title"], author=record.get("author"), state=record["state"], comments=comments
    )


def fit(examples: Sequence[Example]) -> dict[str, float]:
    """Fit a logistic regression on whether each comment is a fix, shrunk towards a multiple of the prior weights."""
    rows = [features for example in examples for features in example.features]
    names = sorted({name for features in rows for name in features} | set(PRIORS))
    matrix = np.array([[features.get(name, 0.0) for name in names] for features in rows], float)
    # Each row of the basis is a direction in which the weights may move. The longer it is, the less that is penalised.
    basis = np.vstack(
        [
            np.diag([UNPENALISED if name in INTERCEPTS else 1.0 for name in names]),
            [PRIORS.get(name, 0.0) for name in names],
        ]
    )
    regression = LogisticRegression(C=1 / L2_PENALTY, fit_intercept=False, solver="newton-cholesky")
    regression.fit(matrix @ basis.T, [target for example in examples for target in example.targets])
    weights = zip(names, regression.coef_[0] @ basis, strict=True)
    return {name: round(float(weight), 3) for name, weight in weights if name != ONE_ACCEPTED}


@dataclass(frozen=True)
class Outcome:
    example: Example
    right: bool
    shown: bool


def outcomes_of(examples: Sequence[Example], weights: dict[str, float]) -> Iterator[Outcome]:
    for example in examples:
        if solution := find_solution(example.thread, parse_thread(example.thread), weights):
            yield Outcome(example, example.is_solution[solution.comment.position], solution.is_likely)


def cross_validated(examples: Sequence[Example]) -> Iterator[Outcome]:
    for seed in range(SHUFFLES):
        folds = list(zip(examples, np.random.default_rng(seed).permutation(len(examples)) % FOLDS, strict=True))
        for held_out in range(FOLDS):
            weights = fit([example for example, fold in folds if fold != held_out])
            yield from outcomes_of([example for example, fold in folds if fold == held_out], weights)


def report(method: str, outcomes: Sequence[Outcome]) -> None:
    for source in dict.fromkeys(outcome.example.source for outcome in outcomes):
        own = [outcome for outcome in outcomes if outcome.example.source == source]
        solved = [outcome for outcome in own if any(outcome.example.is_solution)]
        print(
            f"{source}, {method}: picked {share([o.right for o in solved]):.3f}, "
            f"shown_precision {share([o.right for o in own if o.shown]):.3f}, "
            f"shown_recall {share([o.right and o.shown for o in solved]):.3f}"
        )


def share(flags: Sequence[bool]) -> float:
    return sum(flags) / len(flags) if flags else 0.0


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--rust", type=Path, metavar="FILE", help="the issues of rust-lang/rust, with comments")
    parser.add_argument("--output", type=Path, default=WEIGHTS_FILE, help="default: the shipped weights")
    arguments = parser.parse_args(argv)
    examples = [example for path in arguments.files for example in marked_examples(path)]
    if arguments.rust:
        examples += rust_examples(arguments.rust)

    weights = fit(examples)
    arguments.output.write_text(json.dumps(weights, indent=1) + "\n", encoding="utf-8")
    first_replies = [Outcome(example, example.is_solution[0], shown=True) for example in examples]
    report("baseline (the first reply)", first_replies)
    report("cross-validated", list(cross_validated(examples)))
    for source in dict.fromkeys(example.source for example in examples):
        if others := [example for example in examples if example.source != source]:
            own = [example for example in examples if example.source == source]
            report("fitted on the other files", list(outcomes_of(own, fit(others))))


if __name__ == "__main__":
    main()
