"""Decides which alerts to send, and logs each once. Only a new issue causes one, and never history."""

from collections.abc import Collection
from datetime import datetime, timedelta

from sqlalchemy import Connection

from bot.actions.alert import Alert
from bot.actions.comment import LONGEST_DELAY
from bot.actions.handler import ActionContext
from bot.base.repo_names import forge_of
from bot.config import Config
from bot.config.chat import ChannelConfig, Topic, hears_of
from bot.crashes.groups import group_with
from bot.forges.errors import BadTokenError, ForgeError
from bot.store import actions, issue_labels, repos, suggestions, threads
from bot.store.actions import NO_ISSUE, Cause
from bot.store.repos import Repo
from classifier.answer import Answer
from classifier.issues import Issue
from classifier.patterns import matches_any

# How long an alert keeps another of the same matter from being sent.
QUIET_AFTER_SURGE, QUIET_AFTER_REGRESSION = timedelta(weeks=4), timedelta(weeks=1)
QUIET_AFTER_APPROVAL, QUIET_AFTER_TROUBLE = timedelta(hours=1), timedelta(days=1)
QUIET_AFTER_DIGEST = timedelta(hours=12)
# Forges are often down for a few minutes.
PATIENCE_WITH_SYNC = timedelta(hours=1)


def new_since(repo: Repo, now: datetime) -> datetime:
    """An issue counts as new if it was filed lately, and after connecting. Forges count in whole seconds."""
    return max(repo.connected_at or now, now - LONGEST_DELAY).replace(microsecond=0)


def is_new(repo: Repo, issue: Issue, now: datetime) -> bool:
    return bool(issue.created_at and issue.created_at >= new_since(repo, now))


def channels_for(config: Config, repo: Repo, topic: Topic) -> dict[str, ChannelConfig]:
    wanting = {name: channel for name, channel in config.chat.items() if topic in channel.alerts}
    return {name: it for name, it in wanting.items() if hears_of(it.repos, repo.name, private=repo.private)}


def plan_for_answer(db: Connection, config: Config, repo: Repo, issue: Issue, answer: Answer, now: datetime) -> None:
    _plan_approval(db, config, repo, now)
    if not is_new(repo, issue, now):
        return
    channels = channels_for(config, repo, "surge") if answer.reading.fingerprint else {}
    if channels and (group := group_with(db, repo, issue.number, now)) and group.is_surging:
        reports = {report.number for report in group.reports}
        for name in channels:
            _once(db, config, repo, issue.number, Alert(channel=name, topic="surge"), now, QUIET_AFTER_SURGE, reports)
    if problem := _regressed(answer):
        for name in channels_for(config, repo, "regression"):
            alert = Alert(channel=name, topic="regression", detail=problem)
            _once(db, config, repo, issue.number, alert, now, QUIET_AFTER_REGRESSION)
    _plan_area(db, config, repo, issue, [*issue.labels, *answer.shown_labels], now)


def plan_for_new_labels(db: Connection, config: Config, repo: Repo, number: int, now: datetime) -> bool:
    """A person may put a new issue into an area after the bot has answered it."""
    last = suggestions.find(db, repo, number) if channels_for(config, repo, "area") else None
    issue = threads.by_number(db, repo, [number]).get(number) if last and last.answered_at else None
    if not (issue and is_new(repo, issue, now)) or issue.is_closed:
        return False
    _plan_area(db, config, repo, issue, sorted(issue_labels.on_forge(db, repo, number)), now)
    return True


def plan_trouble(context: ActionContext, repo: Repo, error: ForgeError) -> None:
    """One message a day tells of a forge's trouble, however many repositories it has."""
    now, is_token = context.clock.now(), isinstance(error, BadTokenError)
    if not (is_token or now - (repo.synced_at or repo.connected_at or now) > PATIENCE_WITH_SYNC):
        return
    # In shadow mode it would not be sent, and would keep another repository's from being logged.
    if repo.name not in context.config.served or context.config.repo(repo.name).mode == "shadow":
        return
    cause = f"{'token' if is_token else 'sync'} {forge_of(repo.name)}"
    for name, channel in context.config.chat.items():
        alert = Alert(channel=name, topic="trouble", detail=cause)
        if "trouble" in channel.alerts and alert.is_for(channel, repo):
            with context.database.writing(lock="alerts") as db:
                if not actions.alike_since(db, None, alert, now - QUIET_AFTER_TROUBLE):
                    _log(db, context.config, repo, NO_ISSUE, alert, now)
            context.queue.enqueue("actions", repo.name)


def plan_digests(context: ActionContext, name: str) -> None:
    channel, now = context.config.chat[name], context.clock.now()
    alert = Alert(channel=name, topic="digest", detail=channel.digest)
    for repo in map(context.repo, context.config.served):
        if alert.is_for(channel, repo):
            with context.database.writing() as db:
                repos.lock(db, repo)
                _once(db, context.config, repo, NO_ISSUE, alert, now, QUIET_AFTER_DIGEST)
            context.queue.enqueue("actions", repo.name)


def _regressed(answer: Answer) -> str | None:
    if not (answer.standing and answer.standing.kind == "regression"):
        return None
    if answer.change:
        return f"fix {answer.change.number}"
    return f"issue {answer.duplicate.issue.number}" if answer.duplicate else None


def _plan_area(db: Connection, config: Config, repo: Repo, issue: Issue, named: list[str], now: datetime) -> None:
    logged = [action for action in actions.on_issue(db, repo, issue.number) if action.kind == Alert.kind]
    told = {Alert.from_content(action.content).channel for action in logged}
    for name, channel in channels_for(config, repo, "area").items():
        if name not in told and (label := next((it for it in named if matches_any(it, channel.labels)), None)):
            alert = Alert(channel=name, topic="area", detail=label)
            _log(db, config, repo, issue.number, alert, now)


def _plan_approval(db: Connection, config: Config, repo: Repo, now: datetime) -> None:
    """Comments that are held within the hour after a message are told of together, when that hour ends."""
    channels = channels_for(config, repo, "approval")
    newest = actions.last_held_at(db, repo) if channels else None
    for name in channels:
        alert = Alert(channel=name, topic="approval")
        last = next(reversed(actions.alike_since(db, repo, alert, now - 2 * QUIET_AFTER_APPROVAL)), None)
        if newest == now and not (last and last.status == "pending"):
            due_at = max(now, last.due_at + QUIET_AFTER_APPROVAL) if last else now
            _log(db, config, repo, NO_ISSUE, alert, now, due_at)


def _once(
    db: Connection,
    config: Config,
    repo: Repo,
    number: int,
    alert: Alert,
    now: datetime,
    quiet: timedelta,
    among: Collection[int] | None = None,
) -> None:
    earlier = actions.alike_since(db, repo, alert, now - quiet)
    if not any(among is None or action.number in among for action in earlier):
        _log(db, config, repo, number, alert, now)


def _log(
    db: Connection, config: Config, repo: Repo, number: int, alert: Alert, now: datetime, due_at: datetime | None = None
) -> None:
    is_shadow = config.repo(repo.name).mode == "shadow"
    actions.add(db, repo, number, alert, "shadow" if is_shadow else "pending", Cause(now, now), due_at)
