"""Fit the scorer's shipped weights.

    python -m scripts.fit_scorer astral-sh/ruff=ruff.jsonl.gz golang/go=golang.jsonl.gz ...

Each argument is a repository's name and its issue file. Its pull requests are read from NAME-changes.jsonl.gz beside
that, if there is one. Beside `duplicate_of`, an issue may carry `group`, which names the problem that it reports.

The network learns from what people tied each issue to. The probabilities are then fitted on two files beside this
script, which know a tracker by its file's name:

- scorer_labels.json has model-labelled pairs. A model read both texts and the first replies, and called the earlier
  issue, or the pull request ("p12"), the same problem, worth linking, or neither.
- scorer_questions.jsonl has made-up, model-written questions and Chinese reports, each with the issue that answers it.
"""

import argparse
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from bot.config import RepoConfig
from bot.issues.conversion import as_issue
from bot.issues.files import read_issues, values_of
from bot.issues.lines import read_lines
from bot.issues.project_files import read_changes
from bot.issues.project_records import as_change
from bot.models.cores import core_count, on_cores
from bot.models.encoder import DEFAULT_MODEL, encoder_for, why_unavailable
from classifier import matching
from classifier.batches import Batches
from classifier.issues import Change, Issue, in_filing_order
from classifier.matching.arrays import Floats
from classifier.matching.candidates import Query, Search
from classifier.matching.features import compare
from classifier.matching.hindsight import Hindsight
from classifier.matching.learning import SAME, TIED, UNTIED, Example, examples_of
from classifier.matching.pointers import KINDS
from classifier.matching.scorer import MOST_JUDGED, WEIGHTS_FILE, Scorer, Weights, judged_on, problems_by_score
from classifier.model import Model, indexed
from classifier.settings import Settings
from classifier.text.references import Project

LABELS_FILE = Path(__file__).with_name("scorer_labels.json")
QUESTIONS_FILE = Path(__file__).with_name("scorer_questions.jsonl")
LABELS = ("neither", "link", "same")

# Of the issues that were sent nowhere, about this many are asked of each tracker.
MOST_UNANSWERED = 2500
# Most candidates are plainly wrong. These shares of the likely and of the other ones are learned from.
LIKELY_SHARE, UNLIKELY_SHARE, LIKELY_FROM = 0.5, 0.06, 0.8
RIGHT_WEIGHT = 10
# A retold issue counts as this many real ones.
RETOLD_WEIGHT = 1.0
NETWORKS, UNITS, EPOCHS, NETWORK_PENALTY = 5, 24, 10, 0.1
JUDGING_INVERSE_PENALTY = 0.01
# The penalty all but spares the network's own outputs.
OUTPUT_SCALE = 10
LEAST_SPREAD = 0.05


class Tracker(NamedTuple):
    name: str
    repo: str
    issues: Sequence[Issue]
    changes: Sequence[Change]
    groups: Mapping[int, Any]


@dataclass(frozen=True)
class Sample:
    """One tracker's queries. `queries` says which of them each candidate belongs to."""

    name: str
    names: NDArray[np.str_]
    table: Floats
    queries: NDArray[np.intp]
    kinds: NDArray[np.int8]
    keys: NDArray[np.int64]
    roots: NDArray[np.int64]
    ties: NDArray[np.int8]
    # For each query: its issue's number, or 0 if it is retold; and how many queries it stands for.
    numbers: NDArray[np.int64]
    weights: Floats

    def column(self, name: str) -> Floats:
        return self.table[:, self.names.tolist().index(name)]


def sample_of(tracker: Tracker, settings: Settings, batches: Batches) -> Sample:
    model = indexed(Project(tracker.repo), tracker.issues, tracker.changes, settings, batches)
    list(model.embed([*tracker.issues, *tracker.changes], settings))
    hindsight, stride = Hindsight(model.issues, model.changes), len(tracker.issues) // MOST_UNANSWERED + 1
    labelled, groups = {number for number, _ in labels_of(tracker.name)}, tracker.groups
    whole = {it.number for it in tracker.issues if it.number in groups or hindsight.had_answer(it.number)}
    asked = [it for it in tracker.issues if it.number in whole or it.number in labelled or it.number % stride == 0]
    examples = examples_of(asked, model.issues, model.changes, model.reader(settings), batches)
    weights = [1.0 if it.number in whole else stride * (it.number % stride == 0) for it in examples]
    for example in (example for example in examples if example.number in groups):
        issues = example.compared[0].keys
        example.ties[: len(issues)][[groups.get(number) == groups[example.number] for number in issues]] = SAME
    retold = list(retold_examples(tracker, model, settings))
    examples, weights = examples + retold, weights + [RETOLD_WEIGHT] * len(retold)
    compared = [candidates for example in examples for candidates in example.compared]
    names = sorted([*compared[0].features, *compared[0].of_query], key=lambda name: "embedding" in name)
    return Sample(
        tracker.name,
        np.array(names),
        np.concatenate([candidates.table(names).astype(np.float16) for candidates in compared]),
        np.arange(len(examples)).repeat([len(example.ties) for example in examples]),
        np.array([KINDS.index(it.kind) for it in compared], np.int8).repeat([len(it.keys) for it in compared]),
        np.concatenate([candidates.keys for candidates in compared]),
        np.concatenate([example.roots for example in examples]),
        np.concatenate([example.ties for example in examples]),
        np.array([example.number for example in examples]),
        np.array(weights),
    )


def retold_examples(tracker: Tracker, model: Model, settings: Settings) -> Iterator[Example]:
    """Each is asked as a question, and filed as a report in Chinese."""
    for entry in map(json.loads, QUESTIONS_FILE.read_text(encoding="utf-8").splitlines()):
        if entry["tracker"] != tracker.name:
            continue
        right = model.issues.problems.reports(entry["answer"]) if entry["answer"] else []
        for issue in (Issue(0, "", entry["question"]), Issue(0, entry["chinese_title"], entry["chinese_body"])):
            query = Query(
                model.reader(settings).report_of(issue), model.issues, settings.encoder, frozenset(), is_own=False
            )
            search = Search(query, model.issues, "issue")
            for found in compare(search, None)[:1]:
                roots = np.array(list(map(search.root_as_then, found.keys)))
                yield Example(0, [found], roots, (SAME * np.isin(found.keys, right)).astype(np.int8))


def labels_of(tracker: str) -> dict[tuple[int, str], int]:
    """By the issue's number and its match's: a place in LABELS."""
    labelled = json.loads(LABELS_FILE.read_text(encoding="utf-8")).get(tracker, {})
    pairs = (
        (pair.partition(":"), LABELS.index(label)) for label, listed in labelled.items() for pair in listed.split()
    )
    return {(int(number), match): label for (number, _, match), label in pairs}


def fit(samples: Sequence[Sample]) -> Scorer:
    names = samples[0].names
    counts = len(names), sum("embedding" not in name for name in names)
    return Scorer(*(fit_judging(fit_network(samples, count), samples) for count in counts))


def fit_network(samples: Sequence[Sample], count: int) -> Weights:
    """Fit several small networks on the first `count` features, and join them into one that gives their mean."""
    table, ties, weights = map(np.concatenate, zip(*(_learned_from(sample, count) for sample in samples), strict=True))
    mean, spread = table.mean(axis=0), table.std(axis=0) + LEAST_SPREAD
    targets = np.column_stack([ties > UNTIED, ties == SAME])
    networks = [
        MLPClassifier(
            (UNITS,),
            alpha=NETWORK_PENALTY,
            batch_size=256,
            learning_rate_init=0.002,
            max_iter=EPOCHS,
            random_state=seed,
        ).fit((table - mean) / spread, targets, sample_weight=(weights / weights.mean()).astype(np.float32))
        for seed in range(NETWORKS)
    ]
    return Weights(
        samples[0].names[:count],
        mean,
        spread,
        np.hstack([network.coefs_[0] for network in networks]),
        np.concatenate([network.intercepts_[0] for network in networks]),
        np.vstack([network.coefs_[1] for network in networks]) / NETWORKS,
        np.mean([network.intercepts_[1] for network in networks], axis=0) - np.log(RIGHT_WEIGHT, dtype=np.float32),
        judging=np.zeros(0),
    )


def _learned_from(sample: Sample, count: int) -> tuple[Floats, NDArray[np.int8], Floats]:
    cues = ("words.relative", "embedding.relative", "title_in_text.relative", "votes_by_words.pointed")
    is_right, is_likely = sample.ties > UNTIED, np.max(list(map(sample.column, cues)), axis=0) > LIKELY_FROM
    shares = np.where(is_right, 1, np.where(is_likely, LIKELY_SHARE, UNLIKELY_SHARE))
    weights = sample.weights[sample.queries] / shares * np.where(sample.ties == TIED, 0.5, 1)
    # Neither a problem with many reports nor a large tracker may drown the rest.
    weights[is_right] *= RIGHT_WEIGHT / np.sqrt(np.bincount(sample.queries, is_right)[sample.queries[is_right]])
    weights /= np.sqrt(weights[is_right].sum())
    kept = (np.random.default_rng(0).random(len(shares)) < shares) & (weights > 0)
    return sample.table[kept, :count].astype(np.float32), sample.ties[kept], weights[kept]


def fit_judging(network: Weights, samples: Sequence[Sample]) -> Weights:
    rows, labels, is_retold = map(
        np.concatenate, zip(*(judged_pairs(network, sample) for sample in samples), strict=True)
    )
    scale = np.ones(rows.shape[1])
    scale[:4] = OUTPUT_SCALE

    def regression(chosen: NDArray[np.bool_], least: str) -> Floats:
        model = LogisticRegression(C=JUDGING_INVERSE_PENALTY, fit_intercept=False, solver="newton-cholesky")
        return np.asarray(model.fit(rows[chosen] * scale, labels[chosen] >= LABELS.index(least)).coef_[0] * scale)

    judging = [regression(~is_retold, "link"), regression(~is_retold, "same"), regression(is_retold, "same")]
    return replace(network, judging=np.column_stack(judging).astype(np.float32))


def judged_pairs(network: Weights, sample: Sample) -> tuple[Floats, NDArray[np.intp], NDArray[np.bool_]]:
    """The labelled pairs, and the retold queries' best matches, as the scorer would see them."""
    standardised = network.standardised(sample.table[:, : len(network.names)].astype(np.float32))
    log_odds, labelled = network.log_odds(standardised), labels_of(sample.name)
    wanted = {0} | {number for number, _ in labelled}
    starts, rows, labels, is_retold = np.searchsorted(sample.queries, np.arange(len(sample.numbers) + 1)), [], [], []
    for query, number in ((query, number) for query, number in enumerate(sample.numbers.tolist()) if number in wanted):
        for kind, prefix in (("issue", ""), ("change", "p")):
            own = starts[query] + np.flatnonzero(sample.kinds[starts[query] : starts[query + 1]] == KINDS.index(kind))
            if not len(own):
                continue
            places, odds, rivals = problems_by_score(log_odds[own, 0], sample.roots[own])
            judged = judged_on(standardised[own[places]], np.column_stack([odds, log_odds[own[places], 1]]), rivals)
            if number:
                keys = zip(sample.keys[own].tolist(), sample.roots[own].tolist(), strict=True)
                known = {
                    root: labelled[number, f"{prefix}{key}"]
                    for key, root in keys
                    if (number, f"{prefix}{key}") in labelled
                }
            else:
                known = {
                    sample.roots[it]: LABELS.index("same") * (sample.ties[it] == SAME)
                    for it in own[places[:MOST_JUDGED]]
                }
            for row, root in zip(judged, sample.roots[own[places]].tolist(), strict=True):
                if root in known:
                    rows.append(row)
                    labels.append(known[root])
                    is_retold.append(not number)
    return np.array(rows).reshape(-1, 4 + len(network.names)), np.array(labels, np.intp), np.array(is_retold, np.bool_)


def read_tracker(argument: str) -> Tracker:
    repo, _, file = argument.partition("=")
    name = Path(file).name.partition(".")[0]
    changes = Path(file).with_name(Path(file).name.replace(name, f"{name}-changes", 1))
    groups = {it["number"]: it["group"] for _, it in values_of(read_lines(file), file) if it.get("group")}
    return Tracker(
        name,
        repo,
        in_filing_order(map(as_issue, read_issues(file))),
        in_filing_order(as_change(it, repo) for it in (read_changes(str(changes)) if changes.exists() else ())),
        groups,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trackers", nargs="+", metavar="OWNER/NAME=FILE")
    parser.add_argument(
        "--leave-each-out",
        type=Path,
        metavar="FOLDER",
        help="also write FOLDER/NAME.npz for each tracker, fitted on the others alone",
    )
    arguments = parser.parse_args()
    config = RepoConfig(semantic_model=DEFAULT_MODEL)
    if not (encoder := encoder_for(config, core_count(None))):
        raise SystemExit(why_unavailable(config))
    batches = Batches(map=on_cores(None))
    samples = [sample_of(read_tracker(it), Settings(encoder=encoder), batches) for it in arguments.trackers]
    fitted_on = {Path(matching.__file__).with_name(WEIGHTS_FILE): samples}
    if folder := arguments.leave_each_out:
        folder.mkdir(exist_ok=True)
        fitted_on |= {folder / f"{left.name}.npz": [it for it in samples if it is not left] for left in samples}
    for path, chosen in fitted_on.items():
        scorer = fit(chosen)
        with path.open("wb") as file:
            scorer.write(file)
        print(f"Wrote {path}")


if __name__ == "__main__":
    main()
