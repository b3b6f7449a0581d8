"""Picks sample comments by a fixed rule, so that wrong ones appear beside right ones."""

from collections import defaultdict
from itertools import chain, zip_longest

from bot.base.text import web_address
from bot.evaluation.cases import Case, Evaluation
from bot.evaluation.report import Sample
from classifier.evaluation import Judgement, judged_labels

MOST_SAMPLES = 12
ORDER = ("duplicate", "related", "change", "answer", "question", "labels")
HINDSIGHT: dict[Judgement, str] = {
    "confirmed": "Confirmed: people tied the two together.",
    "contradicted": "Contradicted: people sent the reporter elsewhere, or gave it a fix of its own.",
    "unknown": "Unknown: nobody tied it to anything. Judge for yourself.",
}


def samples(evaluation: Evaluation) -> list[Sample]:
    """The newest comment of each kind and outcome, then the next newest of each."""
    policy = evaluation.config.label_policy
    kinds: defaultdict[tuple[int, str], list[Case]] = defaultdict(list)
    for case in reversed(evaluation.cases):
        if case.comment:
            outcome = next(iter(case.claims.values()), None) or str(
                judged_labels(case.issue, policy).issuperset(case.labels)
            )
            kinds[ORDER.index(case.response), outcome].append(case)
    in_turn = filter(None, chain.from_iterable(zip_longest(*(kinds[kind] for kind in sorted(kinds)))))
    return [_sample(case) for case in list(in_turn)[:MOST_SAMPLES]]


def _sample(case: Case) -> Sample:
    issue = case.issue
    hindsight = [HINDSIGHT[judgement] for judgement in list(case.claims.values())[:1]]
    if case.labels:
        hindsight.append(f"It was labelled {', '.join(issue.labels)}." if issue.labels else "Nobody labelled it.")
    return Sample(f"#{issue.number} {issue.title}", web_address(issue.url), case.comment or "", " ".join(hindsight))
