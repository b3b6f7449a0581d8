"""Holds the bot's answers against what people went on to do, in a replay and on live comments alike."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal, get_args

from classifier.answer import Answer
from classifier.issues import Issue
from classifier.labels.policy import why_excluded
from classifier.matching.hindsight import Hindsight, Target
from classifier.settings import LabelPolicy

Claim = Literal["duplicate", "related", "fixed", "regression"]
CLAIMS: tuple[Claim, ...] = get_args(Claim)
Judgement = Literal["confirmed", "contradicted", "unknown"]
JUDGEMENTS: tuple[Judgement, ...] = get_args(Judgement)


def judge_claims(number: int, answer: Answer, repo: str, hindsight: Hindsight) -> dict[Claim, Judgement]:
    """Judge each kind of claim that an answer makes of the repository's own issues and pull requests."""
    named: list[Target] = [("issue", it.issue.number) for it in answer.named_matches if it.repo == repo]
    change = answer.change
    fix: list[Target] = [("change", change.number)] if change and change.number and change.repo == repo else []
    same = named[:1] if answer.duplicate else []
    claims: dict[Claim, Judgement] = {}
    if named:
        claims["duplicate" if same else "related"] = judge(number, same + fix or named, hindsight, as_same=bool(same))
    if (same or fix) and answer.standing and answer.standing.kind not in ("open", "closed"):
        is_back = answer.standing.kind == "regression"
        # A bug that is back needs a new fix, so getting one does not speak against that.
        claims["regression" if is_back else "fixed"] = judge(number, same + fix, hindsight, as_same=not is_back)
    return claims


def judge(number: int, named: Collection[Target], hindsight: Hindsight, *, as_same: bool) -> Judgement:
    """Confirmed: people tied the issue to one of these. Contradicted: they sent its reporter to another issue or pull
    request instead or, where it was called the same problem, gave it a fix of its own."""
    ties = hindsight.ties_of(number)
    if not ties.tied.isdisjoint(named):
        return "confirmed"
    has_own_fix = any(kind == "change" for kind, _ in ties.same)
    return "contradicted" if hindsight.had_answer(number, pages=False) or (as_same and has_own_fix) else "unknown"


@dataclass(frozen=True, slots=True)
class LabelTally:
    name: str
    # Among labelled issues: those that carry the label, those on which it was suggested, and those that are both.
    carried: int
    shown: int
    right: int
    # Suggestions on issues that nobody labelled, which are neither right nor wrong.
    unjudged: int


def judged_labels(issue: Issue, policy: LabelPolicy) -> set[str]:
    """The labels that suggestions are held against. With none, the issue is unknown."""
    return {name for name in issue.labels if not why_excluded(name, policy)}


def tally_labels(suggestions: Iterable[tuple[Issue, Collection[str]]], policy: LabelPolicy) -> list[LabelTally]:
    """Count each label's right and wrong suggestions, commonest label first."""
    carried, shown, right, unjudged = Counter[str](), Counter[str](), Counter[str](), Counter[str]()
    for issue, suggested in suggestions:
        truth = judged_labels(issue, policy)
        carried.update(truth)
        right.update(truth.intersection(suggested))
        (shown if truth else unjudged).update(suggested)
    names = sorted(carried | shown | unjudged, key=lambda name: (-carried[name], name))
    return [LabelTally(name, carried[name], shown[name], right[name], unjudged[name]) for name in names]
