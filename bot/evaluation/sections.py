"""Puts an evaluation into words."""

import math
from collections import Counter
from collections.abc import Sequence

from bot.base.text import counted
from bot.evaluation.advice import recommendation
from bot.evaluation.cases import Case, Evaluation, Response
from bot.evaluation.claims import MEANINGS, claims_table
from bot.evaluation.label_sections import label_sections
from bot.evaluation.report import Columns, Report, Section, Table, percent, share
from bot.evaluation.samples import samples
from classifier.issues import Issue

RESPONSES: dict[Response, str] = {
    "duplicate": "Called it a duplicate",
    "related": "Linked related issues",
    "change": "Only named a pull request with the same error",
    "answer": "Gave a set answer",
    "question": "Asked for missing details",
    "labels": "Only suggested labels",
    "silent": "Stayed silent",
    "skipped": "Skipped by the settings",
}
MOST_COLUMNS = 8
FEWEST_IN_A_COLUMN = 10
FEW_CASES = 200


def describe(evaluation: Evaluation) -> Report:
    cases = evaluation.cases
    answered = [case for case in cases if case.response != "skipped"]
    upstream = [Section("Where its crashes come from", advice) for advice in filter(None, [evaluation.upstream_advice])]
    return Report(
        f"What dejabug would have done on {evaluation.repo}",
        f"It learned from the first {evaluation.learned_from:,} issues, then answered the next {len(cases):,}, "
        f"from {_dated(cases[0].issue)} to {_dated(cases[-1].issue)}, knowing only what was known when each was filed. "
        "Nothing was stored or posted.",
        [
            _response(cases),
            _matches(answered),
            *label_sections(evaluation, answered),
            *upstream,
            recommendation(evaluation, answered),
        ],
        samples(evaluation),
        _limits(evaluation),
    )


def _dated(issue: Issue) -> str:
    return f"#{issue.number}" + (f" ({issue.created_at:%Y-%m-%d})" if issue.created_at else "")


def _response(cases: Sequence[Case]) -> Section:
    counts = Counter(case.response for case in cases)
    listed = [it for it in RESPONSES if counts[it] or it in ("duplicate", "related", "labels", "silent")]
    rows = [
        (RESPONSES[response], f"{counts[response]:,}", percent(counts[response], len(cases))) for response in listed
    ]
    size = max(math.ceil(len(cases) / MOST_COLUMNS), FEWEST_IN_A_COLUMN)
    runs = [cases[start : start + size] for start in range(0, len(cases), size)]
    chart = Columns(
        f"What it would have done, {size} issues at a time",
        [_dated(run[0].issue).replace(" (", "\n").removesuffix(")") for run in runs],
        {
            name: [sum(case.response == response for case in run) for run in runs]
            for response, name in RESPONSES.items()
        },
    )
    substantial = counts["duplicate"] + counts["related"] + counts["change"] + counts["answer"]
    lead = f"It would have pointed to an earlier issue or an answer on {share(substantial, len(cases))} of the issues."
    if counts["labels"]:
        lead += f" On up to {counts['labels']:,} more, it would have left one line that suggests labels."
    notes = [
        "Comments that only suggest labels are counted as if every issue arrived unlabelled, so there will be fewer "
        "where issue templates set labels. They are on because of the setting labels.comment_alone."
    ]
    table = Table(("On a new issue, it", "Issues", "Share"), rows)
    return Section("How often it would have spoken", lead, table, notes if counts["labels"] else (), chart)


def _matches(cases: Sequence[Case]) -> Section:
    answered = [case for case in cases if case.had_answer]
    told = sum("confirmed" in case.claims.values() for case in answered)
    lead = (
        f"People sent the reporters of {counted(len(answered), 'issue')} to an earlier issue or pull request. It was "
        f"on the shortlist for {share(sum(case.was_shortlisted for case in answered), len(answered))}, and the comment "
        f"named it for {share(told, len(answered))}."
        if answered
        else "Nobody sent a reporter to an earlier issue or pull request, so the history can confirm few matches."
    )
    notes = [f"{MEANINGS} Only reading it can tell, so some are among the samples."]
    return Section("How often its matches were right", lead, claims_table([case.claims for case in cases]), notes)


def _limits(evaluation: Evaluation) -> list[str]:
    config, cases = evaluation.config, evaluation.cases
    limits = [
        "Titles and bodies are as they stand today. Any that were edited may say more than they did at first.",
        "The newest issues may not have been labelled or answered yet.",
        "The replay trains once, while a running bot retrains and learns from feedback. Where labelling habits "
        "changed meanwhile, the replay does worse than the bot would; a smaller --last lessens that.",
        "Pinned replies, the hourly cap and the pause switch are left out.",
    ]
    if len(cases) < FEW_CASES:
        limits.insert(0, f"With only {counted(len(cases), 'issue')} replayed, the shares are rough. Go by the counts.")
    if not any(case.issue.created_at for case in cases):
        limits.append("The issues have no dates, so each one's labels count as known to the next.")
    if config.docs:
        limits.append("The docs were not searched, as only today's are known.")
    if config.all_upstream:
        limits.append("Upstream repositories and mirrors were not searched.")
    if config.skip.labels:
        limits.append("The setting skip.labels had no effect: the labels that an issue arrived with are not known.")
    return limits
