"""Puts an evaluation into words."""

import math
from collections import Counter
from collections.abc import Sequence

from bot.base.text import counted
from bot.evaluation.cases import Case, Evaluation, Response
from bot.evaluation.label_sections import label_sections
from bot.evaluation.report import Columns, Report, Section, Table, percent, share
from bot.evaluation.samples import samples
from classifier.evaluation import JUDGEMENTS, Judgement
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
        [_response(cases), _matches(answered), *label_sections(evaluation, answered), *upstream],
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
        "where issue templates set labels. The setting labels.comment_alone turns them off."
    ]
    table = Table(("On a new issue, it", "Issues", "Share"), rows)
    return Section("How often it would have spoken", lead, table, notes if counts["labels"] else (), chart)


def _matches(cases: Sequence[Case]) -> Section:
    claims: dict[str, Counter[Judgement | None]] = {
        RESPONSES["duplicate"]: Counter(case.claim for case in cases if case.response == "duplicate"),
        RESPONSES["related"]: Counter(case.claim for case in cases if case.response == "related"),
        "Also quoted a fix": Counter(case.fix for case in cases if case.fix),
    }
    rows = [
        (name, f"{counts.total():,}", *(f"{counts[judgement]:,}" for judgement in JUDGEMENTS))
        for name, counts in claims.items()
    ]
    notes = [
        "Confirmed: the two were marked as duplicates. Mentioned: they were not, but a comment on one names the other. "
        "Contradicted: the issue was marked as a duplicate of something else. Unknown: the history does not say.",
        "An unknown match is either a false alarm or a duplicate that nobody marked. Only reading it can tell, so "
        "some are among the samples. A fix is judged by the issue that it comes from; whether it helped is not known.",
    ]
    table = Table(("When it", "Times", *map(str.capitalize, JUDGEMENTS)), rows)
    return Section("How often its matches were right", _summary_of_matches(cases), table, notes)


def _summary_of_matches(cases: Sequence[Case]) -> str:
    repeats = [case for case in cases if case.is_repeat]
    if not repeats:
        return "No replayed issue is marked as a duplicate of an earlier one, so the history can confirm no match."
    found = share(sum(case.links == "confirmed" for case in repeats), len(repeats))
    text = f"It would have linked an earlier report of the same problem on {found} of the marked duplicates."
    if calls := Counter(case.claim for case in cases if case.response == "duplicate"):
        text += (
            f' It would have said "duplicate" {counted(calls.total(), "time")}: the history confirms '
            f"{calls['confirmed']:,}, contradicts {calls['contradicted']:,}, "
            f"and cannot settle {calls['mentioned'] + calls['unknown']:,}."
        )
    return text


def _limits(evaluation: Evaluation) -> list[str]:
    config, cases = evaluation.config, evaluation.cases
    limits = [
        "Titles and bodies are as they stand today. Any that were edited may say more than they did at first.",
        "The newest issues may not have been labelled or marked as duplicates yet.",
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
