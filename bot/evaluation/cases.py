"""Replays a repository's newest issues with its own settings, and keeps what the bot would have done on each."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from bot.base.errors import UserError
from bot.comment import Composer
from bot.config import RepoConfig
from bot.config.schema import LabelMode
from bot.decision import Decision
from bot.decision.replay import replay
from bot.evaluation.upstream import upstream_advice
from bot.models.past import stored_past
from bot.models.settings import classifier_settings
from bot.store import changes, labels, releases, repo_settings
from bot.store.database import Database
from bot.store.repos import Repo
from classifier.evaluation import Hindsight, Judgement
from classifier.fixes.sources import pull_requests
from classifier.issues import Issue
from classifier.labels import LabelReport
from classifier.model import train
from classifier.settings import Progress, Settings, no_progress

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
    is_repeat: bool
    comment: str | None = None
    labels: tuple[str, ...] = ()
    # Of the issue called a duplicate (or else the related ones), of all that are linked, and of the quoted fix's.
    claim: Judgement | None = None
    links: Judgement | None = None
    fix: Judgement | None = None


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
        past = replace(past, changes=changes.everything(db, repo), releases=releases.everything(db, repo))
    issues, settings, hindsight = past.issues, classifier_settings(config), Hindsight(past.issues)
    start = len(issues) - _how_many_to_replay(repo, len(issues), last)
    decisions = replay(past, issues[start].number, composer.with_settings(config), settings, progress)
    cases = [_case(today, decision, hindsight) for today, (_, decision) in zip(issues[start:], decisions, strict=True)]
    labels_today = [
        replace(report, threshold=None, reason=reason)
        if (reason := _why_unusable(report.name, switches, existing))
        else report
        for report in _label_reports(issues, settings, progress)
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


def _label_reports(issues: Sequence[Issue], settings: Settings, progress: Progress) -> Sequence[LabelReport]:
    """Labels depend on no comment, duplicate link or embedding, and training is much quicker without."""
    bare = [replace(issue, comments=(), duplicate_of=None) for issue in issues]
    model = train(bare, replace(settings, encoder=None), lambda stage, *done: progress(f"{stage}, as of today", *done))
    return model.labels.report(settings.labels)


def _why_unusable(name: str, switches: Mapping[str, LabelMode], existing: Collection[str] | None) -> str | None:
    if existing is not None and name not in existing:
        return "no longer in the repository"
    return "switched off in the dashboard" if switches.get(name) == "off" else None


def _case(today: Issue, decision: Decision, hindsight: Hindsight) -> Case:
    number, said = today.number, decision.said
    if decision.is_skipped:
        return Case(today, "skipped", hindsight.is_repeat(number))
    case = Case(today, "silent", hindsight.is_repeat(number), decision.comment, tuple(decision.answer.shown_labels))
    if said is None:
        return case
    if not (linked := [match.issue.number for match in said.likely_matches]):
        rest: Response = "answer" if said.reply else "question" if said.asks else "labels"
        return replace(case, response="change" if said.change else rest)
    # A workaround stands in a pull request, which is no issue to judge by.
    thread = said.fix.thread if said.fix and said.fix.source.kind != pull_requests.KIND else None
    return replace(
        case,
        response="duplicate" if said.duplicate else "related",
        claim=hindsight.judge(number, linked[:1] if said.duplicate else linked),
        links=hindsight.judge(number, linked),
        fix=hindsight.judge(number, [thread.number]) if thread else None,
    )
