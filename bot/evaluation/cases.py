"""Replays a repository's newest issues with its own settings, and keeps what the bot would have done on each."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from bot.base.errors import UserError
from bot.comment import Composer
from bot.config import RepoConfig
from bot.config.schema import LabelMode
from bot.decision import Decision
from bot.decision.replay import replay
from bot.evaluation.upstream import upstream_advice
from bot.models.cores import core_count, on_cores
from bot.models.encoder import encoder_for, model_name
from bot.models.past import stored_past
from bot.store import embeddings, labels, repo_settings
from bot.store.database import Database
from bot.store.repos import Repo
from classifier.answer import Answer
from classifier.evaluation import Claim, Judgement, judge, judge_claims
from classifier.issues import Issue
from classifier.labels import LabelReport
from classifier.matching.hindsight import Hindsight
from classifier.model import train
from classifier.settings import Progress, no_progress

FEWEST_LEARNED_FROM = 20
FEWEST_REPLAYED = 10
REPLAYED_SHARE = 1 / 3
MOST_REPLAYED = 1000

# A comment is named by the strongest thing that it says.
Response = Literal["duplicate", "related", "change", "answer", "question", "labels", "silent", "skipped"]


@dataclass(frozen=True)
class Case:
    """`issue` is as it stands today, with the labels and the duplicate link that it was given later."""

    issue: Issue
    response: Response
    # People sent its reporter to an earlier issue or pull request.
    had_answer: bool
    comment: str | None = None
    labels: tuple[str, ...] = ()
    claims: Mapping[Claim, Judgement] = field(default_factory=dict)
    was_shortlisted: bool = False
    # Of the likeliest match that the reporter had not linked, whether or not it was named.
    best_match: Judgement | None = None
    confidence: float = 0


@dataclass(frozen=True)
class Evaluation:
    repo: str
    config: RepoConfig
    learned_from: int
    cases: Sequence[Case]
    # From a model of the whole history, which is the one that would go live. It answered none of the cases.
    labels_today: Sequence[LabelReport]
    upstream_advice: str | None = None


def evaluate(
    database: Database, repo: Repo, composer: Composer, last: int | None = None, progress: Progress = no_progress
) -> Evaluation:
    with database.reading() as db:
        config = repo_settings.current(db, repo, composer.config)
        switches, existing = labels.switches(db, repo), labels.existing(db, repo)
        past = replace(stored_past(db, repo), existing_labels=existing, label_switches=switches)
        stored = embeddings.after(db, repo, model_name(config) or "")
        past = replace(past, embeddings={(it.kind, it.number): it for _, it in stored})
    issues, cores = past.issues, on_cores(None)
    start = len(issues) - _how_many_to_replay(repo, len(issues), last)
    today = train(
        repo.project,
        issues,
        past.changes,
        config.classifier_settings(),
        lambda stage, *done: progress(f"{stage}, as of today", *done),
        cores=cores,
    )
    hindsight, encoder = Hindsight(today.issues, today.changes), encoder_for(config, core_count(None))
    decisions = replay(past, issues[start].number, composer.with_settings(config), encoder, progress, cores)
    cases = [
        _case(it, repo.name, decision, hindsight) for it, (_, decision) in zip(issues[start:], decisions, strict=True)
    ]
    labels_today = [
        replace(report, threshold=None, reason=reason)
        if (reason := _why_unusable(report.name, switches, existing))
        else report
        for report in today.labels.report(config.label_policy)
    ]
    return Evaluation(repo.name, config, start, cases, labels_today, upstream_advice(issues, repo.name, config))


def _how_many_to_replay(repo: Repo, stored: int, last: int | None) -> int:
    if stored < FEWEST_LEARNED_FROM + FEWEST_REPLAYED:
        raise UserError(
            f"{repo.name} has too little history to evaluate: it takes {FEWEST_LEARNED_FROM + FEWEST_REPLAYED} issues "
            f"({FEWEST_LEARNED_FROM} to learn from and {FEWEST_REPLAYED} to replay), and it has {stored}. "
            "The bot can run all the same; `mode: shadow` shows what it would say, and posts nothing."
        )
    if last is not None and last > stored - FEWEST_LEARNED_FROM:
        raise UserError(
            f"--last can be {stored - FEWEST_LEARNED_FROM} at most: {repo.name} has {stored} issues, "
            f"and {FEWEST_LEARNED_FROM} must be left to learn from."
        )
    return last or min(round(stored * REPLAYED_SHARE), MOST_REPLAYED)


def _why_unusable(name: str, switches: Mapping[str, LabelMode], existing: Collection[str] | None) -> str | None:
    if existing is not None and name not in existing:
        return "no longer in the repository"
    return "switched off in the dashboard" if switches.get(name) == "off" else None


def _case(today: Issue, repo: str, decision: Decision, hindsight: Hindsight) -> Case:
    number, answer, had_answer = today.number, decision.answer, hindsight.had_answer(today.number, pages=False)
    if decision.is_skipped:
        return Case(today, "skipped", had_answer)
    listed = [(it.kind, it.number) for it in answer.shortlist if it.number is not None]
    best = next((it for it in answer.shortlist if it.kind == "issue"), None)
    return Case(
        today,
        _response(answer) if decision.comment else "silent",
        had_answer,
        decision.comment,
        tuple(answer.shown_labels),
        judge_claims(number, answer, repo, hindsight) if decision.comment else {},
        was_shortlisted=not hindsight.ties_of(number).pointed.isdisjoint(listed),
        best_match=judge(number, [("issue", best.number)], hindsight, as_same=False) if best and best.number else None,
        confidence=best.confidence if best else 0,
    )


def _response(answer: Answer) -> Response:
    if answer.named_matches:
        return "duplicate" if answer.duplicate else "related"
    return "change" if answer.change else "answer" if answer.advice else "question" if answer.asks else "labels"
