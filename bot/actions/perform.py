"""Runs the pending actions of a repository through their handlers, and logs each outcome."""

import logging
from datetime import timedelta
from typing import Any

from bot.actions import kinds
from bot.actions.handler import ActionContext, NotYetError, RuledOutError
from bot.base.logs import logging_about, scrubbed
from bot.base.repo_names import forge_of
from bot.chat.connection import ChatBusyError, ChatError
from bot.forges.errors import BadTokenError, ForgeError, RateLimitedError, UnavailableError
from bot.store import actions, operations, repos, set_aside
from bot.store.actions import Action
from bot.store.repos import Repo

log = logging.getLogger(__name__)
LONGEST_RETRY_SECONDS = 900
# About two days.
MOST_ATTEMPTS = 200
PASSING = (UnavailableError, BadTokenError, ChatBusyError)


def perform_actions(context: ActionContext, repo_name: str) -> None:
    """Performs those that are due, and queues a delayed job for the next that is not."""
    while True:
        context.clock.check_running()
        repo = context.repo(repo_name)
        with context.database.reading() as db:
            action = actions.next_pending(db, repo)
        if action is None:
            return
        if action.due_at > context.clock.now():
            context.queue.enqueue("actions", repo.name, action.due_at)
            return
        with logging_about(repo=repo.name, issue=action.number, delivery=action.delivery):
            _attempt(context, repo, action)


def _attempt(context: ActionContext, repo: Repo, action: Action) -> None:
    """The handler gets the action as it was before this try, so its `tried_at` tells of an earlier one."""
    with context.database.writing() as db:
        repos.lock(db, repo)
        if not actions.change(db, action, tried_at=context.clock.now()):
            return
    try:
        handler = kinds.load(action.kind, action.content)
        _require_allowed(context, repo, action)
        handler.perform(context, repo, action)
    except set_aside.DATABASE_OUTAGE:
        raise
    except Exception as error:
        _record_failure(context, repo, action, error)
        return
    with context.database.writing() as db:
        repos.lock(db, repo)
        handler.record(db, repo, action)
        now = context.clock.now()
        actions.end_try(db, action, now, status="done", reason=None, attempts=action.attempts + 1, finished_at=now)
    log.info("%s: done", action.kind.capitalize())


def _require_allowed(context: ActionContext, repo: Repo, action: Action) -> None:
    """A person's order is carried out in any mode, and so is taking deleted text off the forge."""
    config = context.config.repo(repo.name)
    with context.database.reading() as db:
        if action.follows and (first := actions.find(db, repo, action.follows)) and first.status != "done":
            raise RuledOutError(first.reason)
        is_on = repo.name in context.config.served and not config.paused and config.mode != "shadow"
        if not (
            is_on or action.actor or (action.kind == "withdrawal" and actions.must_retract(db, repo, action.number))
        ):
            raise RuledOutError("the bot was switched off for the repository")


def _record_failure(context: ActionContext, repo: Repo, action: Action, error: Exception) -> None:
    """Retries back off exponentially. A rate limit postpones the repository's other actions too."""
    now, asked = context.clock.now(), timedelta(seconds=getattr(error, "wait_seconds", 0))
    is_foreseen = isinstance(error, RuledOutError | NotYetError | ForgeError | ChatError)
    reason = scrubbed(str(error)) if is_foreseen else set_aside.reason(error)
    outcome: dict[str, Any]
    if isinstance(error, NotYetError):
        outcome = {"due_at": now + asked}
    elif isinstance(error, RuledOutError):
        outcome = {"status": "dropped", "finished_at": now}
    elif isinstance(error, PASSING) and action.attempts < MOST_ATTEMPTS:
        wait = max(asked, timedelta(seconds=min(2 ** (action.attempts + 1), LONGEST_RETRY_SECONDS)))
        outcome = {"attempts": action.attempts + 1, "due_at": now + wait}
    else:
        outcome = {"attempts": action.attempts + 1, "status": "failed", "finished_at": now}
    if isinstance(error, ForgeError):
        operations.count_forge_error(context.database, forge_of(repo.name), error)
    may_have_arrived = type(error) is UnavailableError or not is_foreseen
    with context.database.writing() as db:
        repos.lock(db, repo)
        if isinstance(error, RateLimitedError):
            actions.postpone_all(db, repo, now + asked)
        actions.end_try(db, action, now if may_have_arrived else action.tried_at, reason=reason, **outcome)
    level = logging.WARNING if "attempts" in outcome else logging.INFO
    status = outcome.get("status") or f"tried again in {(outcome['due_at'] - now).total_seconds():.0f} s"
    log.log(level, "%s: %s (%s)", action.kind.capitalize(), status, reason, exc_info=None if is_foreseen else error)
