"""The report's sections on labels: how they did in the replay, and which would not be suggested today."""

from collections import defaultdict
from collections.abc import Sequence

from bot.base.text import counted
from bot.evaluation.cases import Case, Evaluation
from bot.evaluation.report import Bars, Section, Table, share
from classifier.evaluation import LabelTally, judged_labels, tally_labels

MOST_CHARTED = 20


def label_sections(evaluation: Evaluation, cases: Sequence[Case]) -> list[Section]:
    if not evaluation.labels_today:
        return [Section("Labels", "No stored issue has a label, so there are none to learn.")]
    tallies = tally_labels(((case.issue, case.labels) for case in cases), evaluation.config.label_policy)
    return [_replayed(evaluation, cases, tallies), _withheld(evaluation)]


def _replayed(evaluation: Evaluation, cases: Sequence[Case], tallies: Sequence[LabelTally]) -> Section:
    title, policy = "How often its labels were right", evaluation.config.label_policy
    today = {report.name for report in evaluation.labels_today if report.threshold is not None}
    listed = [tally for tally in tallies if tally.shown or tally.unjudged or tally.name in today]
    labelled = [case for case in cases if judged_labels(case.issue, policy)]
    shown, right = sum(tally.shown for tally in tallies), sum(tally.right for tally in tallies)
    if not any(case.labels for case in cases):
        return Section(title, "It would have suggested no label: none had proved precise enough, or likely enough.")
    lead = (
        f"{share(right, shown)} of its suggestions were right, against a target of {policy.precision:.0%}. It would "
        f"have made one on {share(sum(bool(case.labels) for case in labelled), len(labelled))} of the labelled issues."
        if shown
        else "It would have suggested labels only on issues that nobody labelled, so none can be judged."
    )
    rows = [
        (
            tally.name,
            share(tally.right, tally.shown),
            share(tally.right, tally.carried),
            "yes" if tally.name in today else "no",
        )
        for tally in listed
    ]
    notes = [
        "Precision: of the times it suggested the label, how often the issue has it. Coverage: of the issues that "
        "have the label, on how many it was suggested. A fitting label that nobody added counts as wrong."
    ]
    if any(not tally.shown for tally in listed):
        notes.append("A label with no precision had not proved itself when the replay began, or was never likely.")
    if unjudged := sum(tally.unjudged for tally in tallies):
        notes.append(f"Left out as neither right nor wrong: {counted(unjudged, 'suggestion')} on unlabelled issues.")
    table = Table(("Label", "Precision", "Coverage", "Suggested today"), rows)
    return Section(title, lead, table, notes, _chart(tallies, policy.precision))


def _chart(tallies: Sequence[LabelTally], target: float) -> Bars | None:
    judged = [tally for tally in tallies if tally.shown]
    charted = judged[:MOST_CHARTED]
    if not charted:
        return None
    return Bars(
        "Precision and coverage" + (f" of the {len(charted)} commonest labels" if charted != judged else ""),
        [tally.name for tally in charted],
        [tally.right / tally.shown for tally in charted],
        [tally.right / max(tally.carried, 1) for tally in charted],
        target,
    )


def _withheld(evaluation: Evaluation) -> Section:
    reports = evaluation.labels_today
    withheld = [report for report in reports if report.threshold is None]
    target = f"{evaluation.config.labels.precision:.0%} precision"
    names_by_reason = defaultdict(list)
    for report in sorted(withheld, key=lambda report: report.best_precision is None):
        if report.best_precision is None:
            names_by_reason[report.reason or ""].append(report.name)
        else:
            names_by_reason[f"not proved to reach {target}"].append(
                f"{report.name} ({report.best_precision:.0%} at best)"
            )
    lead = (
        f"Trained on the whole history, it can suggest {len(reports) - len(withheld):,} of "
        f"{counted(len(reports), 'label')} at {target}."
    )
    rows = [(reason.capitalize(), str(len(names)), ", ".join(names)) for reason, names in names_by_reason.items()]
    table = Table(("Why not", "Labels", "Commonest first"), rows, text_columns=(0, 2))
    return Section("Labels that it would not suggest today", lead, table if rows else None)
