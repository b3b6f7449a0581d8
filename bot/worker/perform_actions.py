"""Carries out the action log. This is the only module that writes to a forge."""

import logging
from datetime import timedelta

from bot.actions.planning import CAPPED
from bot.base.logs import logging_about, scrubbed
from bot.base.repo_names import forge_of
from bot.forges.connection import TIMEOUT_SECONDS
from bot.forges.errors import BadTokenError, ForgeError, NotFoundError, RateLimitedError, UnavailableError
from bot.issues.records import MARKER, CommentRecord
from bot.store import actions, labels, operations, replies, threads
from bot.store.actions import Action, Status
from bot.store.replies import Reply
from bot.store.repos import Repo
from bot.sync.lookups import Lookups
from bot.worker.check_citations import purge_vanished_sources
from bot.worker.context import Context

log = logging.getLogger(__name__)
FIRST_RETRY_SECONDS = 2
LONGEST_RETRY_SECONDS = 900
# About two days.
MOST_ATTEMPTS = 200
# How long a forge may still be storing a comment that it has not answered for.
IN_DOUBT = timedelta(seconds=TIMEOUT_SECONDS + 10)


class RuledOutError(Exception):
    """Things have changed since the action was decided."""


class NotYetError(Exception):
    def __init__(self, seconds: float) -> None:
        super().__init__("an earlier try may still arrive")
        self.seconds = seconds


def perform_actions(context: Context, repo_name: str) -> None:
    while True:
        context.between_steps()
        repo = context.repo(repo_name)
        with context.database.reading() as db:
            action = actions.next_pending(db, repo)
        if action is None or action.due_at > context.clock.now():
            return
        with logging_about(repo=repo.name, issue=action.number, delivery=action.delivery):
            _attempt(context, repo, action)


def _attempt(context: Context, repo: Repo, action: Action) -> None:
    try:
        if not action.actor and _is_switched_off(context, repo, action):
            raise RuledOutError("the bot was switched off for the repository")
        {"label": _label, "unlabel": _unlabel}.get(action.kind, _comment)(context, repo, action)
    except RuledOutError as reason:
        _finish(context, action, "dropped", str(reason))
    except NotYetError as wait:
        _retry_later(context, repo, action, wait.seconds, str(wait))
    except ForgeError as error:
        operations.count_forge_error(context.database, forge_of(repo.name), error)
        _after_forge_error(context, repo, action, error)
    else:
        _finish(context, action, "done", None)


def _is_switched_off(context: Context, repo: Repo, action: Action) -> bool:
    config = context.config.repos.get(repo.name)
    if config and not config.paused and config.mode != "shadow":
        return False
    with context.database.reading() as db:
        return not (action.kind == "withdrawal" and actions.must_retract(db, repo, action.number))


def _comment(context: Context, repo: Repo, action: Action) -> None:
    number, body = action.number, f"{MARKER}\n{action.content}"
    with context.database.reading() as db:
        reply = replies.find(db, repo, number)
        issue = threads.by_number(db, repo, [number]).get(number)
    if reply and reply.deleted:
        raise RuledOutError("a person deleted the bot's comment")
    if purge_vanished_sources(context, repo, action):
        raise RuledOutError("text that it relied on was deleted")
    # Work that has waited long may come from a backup, and have been done since that was taken.
    may_have_posted = reply or context.clock.now() - action.asked_at > IN_DOUBT
    if reply and reply.forge_id:
        _edit(context, repo, number, reply.forge_id, body)
    elif may_have_posted and (arrived := _find_own_comment(context, repo, number)):
        if arrived.body.strip() != body:
            _edit(context, repo, number, arrived.id or "", body)
    elif action.kind == "withdrawal" or issue is None or (issue.is_closed and not action.actor):
        raise RuledOutError("it was no longer needed")
    elif not action.actor and _is_capped(context, repo):
        raise RuledOutError(CAPPED)
    else:
        _post(context, repo, number, body, reply)


def _is_capped(context: Context, repo: Repo) -> bool:
    """Planning checks this too, but comments pile up during an outage."""
    with context.database.reading() as db:
        posted = replies.posted_since(db, repo, context.clock.now() - timedelta(hours=1))
    return posted >= context.config.repo(repo.name).max_comments_per_hour


def _find_own_comment(context: Context, repo: Repo, number: int) -> CommentRecord | None:
    """An earlier try got no clear reply, and the forge may have stored it all the same."""
    forge = context.forge(repo)
    own = Lookups(forge, repo).own(forge.thread(repo.path, number))
    if own:
        with context.database.writing() as db:
            replies.record(db, repo, number, own[0].id)
    return own[0] if own else None


def _edit(context: Context, repo: Repo, number: int, comment_id: str, body: str) -> None:
    try:
        context.forge(repo).edit_comment(repo.path, number, comment_id, body)
    except NotFoundError:
        with context.database.writing() as db:
            replies.record(db, repo, number, comment_id, deleted=True)
        raise RuledOutError("a person deleted the bot's comment") from None


def _post(context: Context, repo: Repo, number: int, body: str, reply: Reply | None) -> None:
    sent_at = context.clock.now()
    if reply and reply.in_doubt_until and reply.in_doubt_until > sent_at:
        raise NotYetError((reply.in_doubt_until - sent_at).total_seconds())
    with context.database.writing() as db:
        if not replies.claim_sending(db, repo, number, reply, sent_at, sent_at + IN_DOUBT):
            raise NotYetError(FIRST_RETRY_SECONDS)
    try:
        comment_id = context.forge(repo).post_comment(repo.path, number, body)
    except ForgeError:
        # A prompt error is the forge's last word. After a timeout, it may be at work yet.
        now = context.clock.now()
        timed_out = (now - sent_at).total_seconds() >= TIMEOUT_SECONDS
        with context.database.writing() as db:
            replies.change(db, repo, number, in_doubt_until=now + IN_DOUBT if timed_out else None)
        raise
    with context.database.writing() as db:
        replies.record(db, repo, number, comment_id)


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


def _unlabel(context: Context, repo: Repo, action: Action) -> None:
    context.forge(repo).remove_label(repo.path, action.number, action.content)


def _after_forge_error(context: Context, repo: Repo, action: Action, error: ForgeError) -> None:
    cause = scrubbed(str(error))
    if not isinstance(error, UnavailableError | BadTokenError) or action.attempts >= MOST_ATTEMPTS:
        _finish(context, action, "failed", cause)
        return
    seconds: float = min(FIRST_RETRY_SECONDS * 2**action.attempts, LONGEST_RETRY_SECONDS)
    if isinstance(error, RateLimitedError):
        seconds = max(seconds, error.wait_seconds)
        with context.database.writing() as db:
            actions.postpone_all(db, repo, context.clock.now() + timedelta(seconds=error.wait_seconds))
        context.queue.enqueue("actions", repo.name, error.wait_seconds)
    _retry_later(context, repo, action, seconds, cause)


def _retry_later(context: Context, repo: Repo, action: Action, seconds: float, cause: str) -> None:
    log.warning("The %s is tried again in %.0f s: %s", action.kind, seconds, cause)
    due_at = context.clock.now() + timedelta(seconds=seconds)
    with context.database.writing() as db:
        actions.change(db, action, attempts=action.attempts + 1, due_at=due_at, reason=cause)
    context.queue.enqueue("actions", repo.name, seconds)


def _finish(context: Context, action: Action, status: Status, reason: str | None) -> None:
    with context.database.writing() as db:
        actions.finish(db, action, status, reason, context.clock.now())
    level = logging.WARNING if status == "failed" else logging.INFO
    log.log(level, "%s: %s%s", action.kind.capitalize(), status, f" ({reason})" if reason else "")
