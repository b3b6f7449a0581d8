"""Runs the pending actions of a repository through their handlers, and logs each outcome."""

import logging
from datetime import timedelta

from bot.actions import kinds
from bot.actions.context import ActionContext
from bot.actions.handler import Handler, NotYetError, RuledOutError
from bot.base.logs import logging_about, scrubbed
from bot.base.repo_names import forge_of
from bot.chat.errors import ChatBusyError, ChatError
from bot.forges.errors import BadTokenError, ForgeError, RateLimitedError, UnavailableError
from bot.store import actions, operations, set_aside
from bot.store.actions import ALERT, Action, Status
from bot.store.repos import Repo

log = logging.getLogger(__name__)
LONGEST_RETRY_SECONDS = 900
# About two days.
MOST_ATTEMPTS = 200
PASSING = (UnavailableError, BadTokenError, NotYetError, ChatBusyError)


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
    handler: Handler | None = None
    status: Status
    try:
        handler = kinds.load(action.kind, action.content)
        if not action.actor and _is_switched_off(context, repo, action):
            raise RuledOutError("the bot was switched off for the repository")
        handler.perform(context, repo, action)
        status, reason = "done", None
    except RuledOutError as error:
        status, reason = "dropped", str(error)
    except (ForgeError, NotYetError, ChatError) as error:
        if isinstance(error, ForgeError):
            operations.count_forge_error(context.database, forge_of(repo.name), error)
        status, reason = "failed", scrubbed(str(error))
        if isinstance(error, PASSING) and action.attempts < MOST_ATTEMPTS:
            _postpone(context, repo, action, error)
            return
    except set_aside.DATABASE_OUTAGE:
        raise
    except Exception as error:
        log.exception("The action is set aside.")
        status, reason = "failed", set_aside.reason(error)
    with context.database.writing() as db:
        actions.finish(db, action, status, reason, context.clock.now())
        if handler and status != "done":
            handler.abandon(db, repo, action)
    level = logging.WARNING if status == "failed" else logging.INFO
    log.log(level, "%s: %s%s", action.kind.capitalize(), status, f" ({reason})" if reason else "")


def _is_switched_off(context: ActionContext, repo: Repo, action: Action) -> bool:
    config = context.config.repo(repo.name)
    # Alerts are for the team, so shadow mode lets them through.
    if repo.name in context.config.served and not config.paused and (config.mode != "shadow" or action.kind == ALERT):
        return False
    with context.database.reading() as db:
        return not (action.kind == "withdrawal" and actions.must_retract(db, repo, action.number))


def _postpone(context: ActionContext, repo: Repo, action: Action, error: Exception) -> None:
    """Backs off exponentially. A rate limit postpones the repository's other actions too."""
    now, asked = context.clock.now(), getattr(error, "wait_seconds", 0)
    seconds = max(asked, min(2 ** (action.attempts + 1), LONGEST_RETRY_SECONDS))
    log.warning("The %s is tried again in %.0f s: %s", action.kind, seconds, error)
    with context.database.writing() as db:
        if isinstance(error, RateLimitedError):
            actions.postpone_all(db, repo, now + timedelta(seconds=asked))
        due_at = now + timedelta(seconds=seconds)
        actions.change(db, action, attempts=action.attempts + 1, due_at=due_at, reason=scrubbed(str(error)))
