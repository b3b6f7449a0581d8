"""Carries out the action log. This is the only module that writes to a forge."""

import logging
from datetime import timedelta

from bot.forges.errors import BadTokenError, ForgeError, NotFoundError, RateLimitedError, UnavailableError
from bot.history.enquirer import Enquirer
from bot.records import MARKER
from bot.service.answering import LONGEST_DELAY
from bot.service.context import Context
from bot.store import actions, labels, replies, threads
from bot.store.actions import Action, Status
from bot.store.repos import Repo

log = logging.getLogger(__name__)
FIRST_RETRY_SECONDS = 2
LONGEST_RETRY_SECONDS = 900


class RuledOutError(Exception):
    """Things have changed since the action was decided."""


def perform_actions(context: Context, repo_name: str) -> None:
    repo = context.repo(repo_name)
    while True:
        with context.database.reading() as db:
            action = actions.next_pending(db, repo)
        if action is None or action.due_at > context.clock.now():
            return
        try:
            _check_still_wanted(context, repo, action)
            (_label if action.kind == "label" else _comment)(context, repo, action)
        except RuledOutError as reason:
            _finish(context, repo, action, "dropped", str(reason))
        except (UnavailableError, BadTokenError) as error:
            _retry_later(context, repo, action, error)
        except ForgeError as error:
            _finish(context, repo, action, "failed", str(error))
        else:
            _finish(context, repo, action, "done", None)


def _check_still_wanted(context: Context, repo: Repo, action: Action) -> None:
    config = context.config.repos.get(repo.name)
    if config is None or config.paused or config.mode == "shadow":
        raise RuledOutError("the bot was switched off for the repository")


def _comment(context: Context, repo: Repo, action: Action) -> None:
    forge, number, body = context.forge(repo), action.number, f"{MARKER}\n{action.content}"
    with context.database.reading() as db:
        reply = replies.find(db, repo, number)
        issue = threads.by_number(db, repo, [number]).get(number)
    if reply and reply.deleted:
        raise RuledOutError("a person deleted the bot's comment")
    comment_id = reply.forge_id if reply else None
    if reply and not comment_id:
        # An earlier try got no clear reply. The forge may have stored it all the same.
        own = Enquirer(forge, repo).own(forge.thread(repo.path, number))
        if own:
            comment_id = own[0].id
            _record_reply(context, repo, number, comment_id)
            if own[0].body.strip() == body:
                return
    if comment_id:
        try:
            forge.edit_comment(repo.path, number, comment_id, body)
        except NotFoundError:
            _record_reply(context, repo, number, comment_id, deleted=True)
            raise RuledOutError("a person deleted the bot's comment") from None
    elif action.kind == "withdrawal" or issue is None or issue.is_closed:
        raise RuledOutError("it was no longer needed")
    else:
        _record_reply(context, repo, number, None)
        _record_reply(context, repo, number, forge.post_comment(repo.path, number, body))


def _record_reply(context: Context, repo: Repo, number: int, comment_id: str | None, *, deleted: bool = False) -> None:
    with context.database.writing() as db:
        replies.record(db, repo, number, comment_id, deleted=deleted)


def _label(context: Context, repo: Repo, action: Action) -> None:
    forge, name = context.forge(repo), action.content
    # A forge creates a label that it does not know, so the list must be fresh.
    if name not in {label.name for label in forge.labels(repo.path)}:
        raise RuledOutError("the label no longer exists")
    with context.database.reading() as db:
        state = labels.states(db, repo, action.number).get(name)
    if state == "planned":
        forge.add_label(repo.path, action.number, name)
    elif state != "present":
        raise RuledOutError("a person removed the label")


def _retry_later(context: Context, repo: Repo, action: Action, error: ForgeError) -> None:
    now = context.clock.now()
    if now - action.created_at > LONGEST_DELAY:
        _finish(context, repo, action, "failed", str(error))
        return
    seconds: float = min(FIRST_RETRY_SECONDS * 2**action.attempts, LONGEST_RETRY_SECONDS)
    if isinstance(error, RateLimitedError):
        seconds = max(seconds, error.wait_seconds)
    due_at = now + timedelta(seconds=seconds)
    log.warning("%s#%d: %s. Trying again in %.0f s.", repo.name, action.number, error, seconds)
    with context.database.writing() as db:
        actions.change(db, action, attempts=action.attempts + 1, due_at=due_at, reason=str(error))
        if isinstance(error, RateLimitedError):
            actions.postpone_all(db, repo, now + timedelta(seconds=error.wait_seconds))
    context.queue.enqueue("actions", repo.name, seconds)


def _finish(context: Context, repo: Repo, action: Action, status: Status, reason: str | None) -> None:
    with context.database.writing() as db:
        actions.finish(db, action, status, reason, context.clock.now())
    level = logging.WARNING if status == "failed" else logging.INFO
    log.log(level, "%s#%d: %s %s%s", repo.name, action.number, action.kind, status, f" ({reason})" if reason else "")
