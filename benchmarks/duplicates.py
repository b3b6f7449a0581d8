"""How well duplicates are found on a tracker that the weights never saw, beside the baseline.

    python -m benchmarks.duplicates datasets.jsonl.gz:450 golang.jsonl.gz:8500 rust.jsonl.gz:11069

The arguments are those of scripts/fit_duplicates.py. For each file in turn, weights are fitted on the first COUNT
issues of the other files. The file is then replayed from its own COUNT on, as `dejabug replay` does it, and each answer
is compared with the marked duplicates. In a long file, one in five of the issues that repeat nothing is answered.
"""

import argparse
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass, replace
from datetime import timedelta
from statistics import fmean
from unittest.mock import patch

from benchmarks.baseline import nearest_neighbours
from bot.models.encoder import load_encoder
from classifier.answers import Match, Verdict
from classifier.duplicates.learning import repeat_rows
from classifier.duplicates.weights import Weights
from classifier.replay import as_each_was_filed
from classifier.settings import Settings
from classifier.triage import triage
from scripts.fit_duplicates import Tracker, examples_of, fit, read_tracker, sample_of

OLD = timedelta(days=60)


@dataclass(frozen=True)
class Outcome:
    """One answer. `right` says, for each match in order, whether it reports the issue's problem."""

    is_repeat: bool
    # The problem was last reported at least OLD before.
    is_old: bool
    right: list[bool]
    verdicts: list[Verdict | None]

    @property
    def names_original(self) -> bool:
        return any(right and verdict for right, verdict in zip(self.right, self.verdicts, strict=True))

    @property
    def says_duplicate(self) -> bool:
        return self.verdicts[:1] == ["duplicate"]


def scored_rows(tracker: Tracker) -> list[int]:
    """The marked repeats and a sample of the first reports. Where some issues were reviewed, only those count."""
    count = len(tracker.issues)
    repeats = set(repeat_rows(tracker.problems(count)).tolist())
    return [
        row
        for row in range(tracker.fitted, count)
        if (tracker.issues[row].duplicate_of if row in repeats else row % tracker.stride == 0)
        and row not in tracker.unsure
        and (row in tracker.reviewed or not tracker.reviewed)
    ]


def replayed(
    tracker: Tracker, rows: Collection[int], settings: Settings, weights: Weights | None
) -> Iterator[tuple[int, Sequence[Match]]]:
    """Yield each of `rows` with dejabug's matches. `weights` take the place of the shipped ones."""
    # Labels play no part here, and learning them takes time.
    issues = [replace(issue, labels=()) for issue in tracker.issues]
    asked = {issues[row].number: row for row in rows}
    with patch("classifier.duplicates.weights.read_weights", lambda _: asdict(weights)) if weights else nullcontext():
        for issue, source in as_each_was_filed(issues, issues[tracker.fitted].number, tracker.name, settings):
            if issue.number in asked:
                yield asked[issue.number], triage(issue, source, settings=settings).duplicates


def outcomes_of(tracker: Tracker, answers: Iterable[tuple[int, Sequence[Match]]]) -> Iterator[Outcome]:
    problems = tracker.problems(len(tracker.issues))
    problem_of = {issue.number: problem for issue, problem in zip(tracker.issues, problems, strict=True)}
    for row, matches in answers:
        earlier = (problems[:row] == problems[row]).nonzero()[0]
        filed, last_filed = (tracker.issues[each].created_at for each in (row, max(earlier, default=row)))
        yield Outcome(
            is_repeat=len(earlier) > 0,
            is_old=bool(filed and last_filed and filed - last_filed >= OLD),
            right=[problem_of[match.issue.number] == problems[row] for match in matches],
            verdicts=[match.verdict for match in matches],
        )


def figures_of(outcomes: Sequence[Outcome], *, reviewed: bool) -> dict[str, list[bool]]:
    """Each figure's cases, as hits and misses. Precision can be told only where the issues were `reviewed`."""
    repeats, others = ([o for o in outcomes if o.is_repeat == wanted] for wanted in (True, False))
    figures = {
        "The original comes first": [any(o.right[:1]) for o in repeats],
        "… among the first three": [any(o.right[:3]) for o in repeats],
        "… among the first ten": [any(o.right[:10]) for o in repeats],
        "… first, when it is 60 days old or more": [any(o.right[:1]) for o in repeats if o.is_old],
        "It names the original": [o.names_original for o in repeats],
        "It names a match, on other issues": [any(o.verdicts) for o in others],
        'It says "duplicate", with the right original': [o.says_duplicate and o.right[0] for o in repeats],
        'It says "duplicate", on other issues': [o.says_duplicate for o in others],
    }
    precision = {
        "When it names a match, one is right": [o.names_original for o in outcomes if any(o.verdicts)],
        'When it says "duplicate", it is right': [o.right[0] for o in outcomes if o.says_duplicate],
    }
    return figures | (precision if reviewed else {})


def print_table(tracker: Tracker, settings: Settings, weights: Weights | None) -> None:
    rows = scored_rows(tracker)
    ours, baseline = (
        figures_of(list(outcomes_of(tracker, answers)), reviewed=bool(tracker.reviewed))
        for answers in (
            replayed(tracker, rows, settings, weights),
            nearest_neighbours(tracker.issues, tracker.fitted, rows),
        )
    )
    print(f"| `{tracker.name}` | dejabug | Baseline |\n|---|---|---|")
    for name in ours:
        print(f"| {name} | {_share(ours[name])} | {_share(baseline[name])} |")
    print(flush=True)


def _share(hits: Sequence[bool]) -> str:
    return f"{fmean(hits):.1%} of {len(hits)}" if hits else "no case"


def main(command_line: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", metavar="FILE:COUNT")
    parser.add_argument("--shipped", action="store_true", help="measure the shipped weights, and fit nothing")
    parser.add_argument("--encoder", help="with --shipped: add the semantic view, using this model")
    arguments = parser.parse_args(command_line)
    if not arguments.shipped and (arguments.encoder or len(arguments.files) == 1):
        parser.error("leaving one tracker out takes two files or more, and no --encoder; or else add --shipped")
    settings = Settings(encoder=load_encoder(arguments.encoder) if arguments.encoder else None)
    trackers = [read_tracker(argument) for argument in arguments.files]
    samples = [] if arguments.shipped else [sample_of(tracker, examples_of(tracker, settings)) for tracker in trackers]
    for place, tracker in enumerate(trackers):
        print_table(tracker, settings, fit(samples[:place] + samples[place + 1 :]) if samples else None)


if __name__ == "__main__":
    main()
