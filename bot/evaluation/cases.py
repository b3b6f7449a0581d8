"""Replays a repository's newest issues with its own settings, and keeps what the bot would have done on each."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from bot.base.errors import UserError
from bot.comment import Composer, Steering
from bot.config import RepoConfig
from bot.config.schema import LabelMode
from bot.models.settings import classifier_settings
from bot.store import labels, repo_settings, threads
from bot.store.database import Database
from bot.store.repos import Repo
from bot.triage.skip_rules import reason_to_skip
from classifier.evaluation import Hindsight, Judgement
from classifier.issues import Issue
from classifier.labels import LabelReport
from classifier.model import train
from classifier.replay import replay
from classifier.settings import Progress, Settings, no_progress
from classifier.triage import Triage

FEWEST_LEARNED_FROM = 20
FEWEST_REPLAYED = 10
REPLAYED_SHARE = 1 / 3
MOST_REPLAYED = 1000

# A comment is named by the strongest thing that it says.
Conduct = Literal["duplicate", "related", "answer", "labels", "silent", "skipped"]


@dataclass(frozen=True)
class Case:
    """`issue` is as it stands today, with the labels and the duplicate link that it was given later."""

    issue: Issue
    conduct: Conduct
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


def evaluate(
    database: Database, repo: Repo, config: RepoConfig, last: int | None = None, progress: Progress = no_progress
) -> Evaluation:
    with database.reading() as db:
        config, issues = repo_settings.current(db, repo, config), threads.everything(db, repo)
        start = len(issues) - _how_many_to_replay(repo, len(issues), last)
        by_bots = {issue.number for issue in issues[start:] if threads.filed_by_bot(db, repo, issue.number)}
        switches, existing = labels.switches(db, repo), labels.existing(db, repo)
    settings, unpaused = classifier_settings(config), config.model_copy(update={"paused": False})
    composer, hindsight = Composer(repo.name, config), Hindsight(issues)

    cases = []
    answers = replay(issues, issues[start].number, repo.name, settings, progress)
    for today, (filed, triage) in zip(issues[start:], answers, strict=True):
        case = Case(today, "skipped", hindsight.is_repeat(today.number))
        if not reason_to_skip(unpaused, filed, filed_by_bot=filed.number in by_bots):
            usable = tuple(label for label in triage.labels if not _why_unusable(label.name, switches, existing))
            case = _answered(case, filed, replace(triage, labels=usable), composer, Steering(switches), hindsight)
        cases.append(case)

    labels_today = [
        replace(report, threshold=None, reason=reason)
        if (reason := _why_unusable(report.name, switches, existing))
        else report
        for report in _label_reports(issues, settings, progress)
    ]
    return Evaluation(repo.name, config, start, cases, labels_today)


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


def _answered(
    case: Case, filed: Issue, triage: Triage, composer: Composer, steering: Steering, hindsight: Hindsight
) -> Case:
    case = replace(case, labels=tuple(label.name for label in triage.labels if label.shown))
    draft = composer.compose(filed, triage, steering)
    if draft is None:
        return replace(case, conduct="silent")
    linked = [match.issue.number for match in triage.duplicates if match.verdict]
    if not linked:
        has_set_answer = composer.compose(filed, replace(triage, labels=()), steering) is not None
        return replace(case, conduct="answer" if has_set_answer else "labels", comment=draft.markdown)
    is_duplicate = triage.duplicates[0].verdict == "duplicate"
    return replace(
        case,
        conduct="duplicate" if is_duplicate else "related",
        comment=draft.markdown,
        claim=hindsight.judge(filed.number, linked[:1] if is_duplicate else linked),
        links=hindsight.judge(filed.number, linked),
        fix=hindsight.judge(filed.number, [draft.quotes.thread.number]) if draft.quotes else None,
    )
