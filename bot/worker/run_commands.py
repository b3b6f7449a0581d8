"""Carries out `/dejabug` commands, for those whom the forge says may triage. A reporter has only `wrong`."""

import logging
import re

from bot.actions.reaction import Reaction
from bot.base.errors import UserError
from bot.feedback import assigning, closing, replying
from bot.feedback.maintainer import Maintainer
from bot.feedback.reporter import dispute
from bot.forges.errors import BadTokenError, ForgeError, UnavailableError
from bot.issues.command_syntax import Command, commands_in, label_names
from bot.store import actions, commands, comments, feedback, labels, repos, set_aside, threads
from bot.store.actions import Cause
from bot.store.repos import Repo
from bot.worker.context import Context

log = logging.getLogger(__name__)
MOST_COMMANDS_IN_A_COMMENT = 10
LONGEST_ARGUMENT = 1000
# #12        of octo/gears#12        https://example.org/octo/widgets/issues/12
ISSUE_REFERENCE = re.compile(
    r"(?:(?:as )?(?:a )?duplicate )?(?:of )?"
    r"(?:(?P<short>[\w./-]+)?#|https?://[^\s/]+/(?P<path>\S+?)(?:/-)?/(?:issues|work_items)/)?(?P<number>\d{1,9})\.?"
)


def run_commands(context: Context, repo: Repo) -> None:
    with context.database.reading() as db:
        waiting = commands.unhandled(db, repo)
    for number, comment_id in waiting:
        try:
            _run_comment(context, repo, number, comment_id)
        except (UnavailableError, BadTokenError) as error:
            log.warning("A command on %s#%d has to wait: %s", repo.name, number, error)
            return
        except set_aside.DATABASE_OUTAGE:
            raise
        except Exception as error:
            _set_aside(context, repo, number, error)
        with context.database.writing() as db:
            commands.finish(db, repo, comment_id)


def _run_comment(context: Context, repo: Repo, number: int, comment_id: str) -> None:
    """Runs the commands in one comment, and reacts to it."""
    with context.database.reading() as db:
        comment = comments.find(db, repo, number, comment_id)
    given = commands_in(comment.body)[:MOST_COMMANDS_IN_A_COMMENT] if comment and comment.author else []
    if not (comment and given):
        return
    if not context.forge(repo).may_triage(repo.path, comment.author):
        if any(command.verb == "wrong" for command in given) and _object(context, repo, number, comment.author):
            _react(context, repo, number, Reaction(comment_id=comment_id, succeeded=True), None)
        return
    maintainer, failures = context.maintainer(repo, comment.author), len(given)
    for command in given:
        try:
            _run(context, repo, maintainer, number, comment_id, command)
            failures -= 1
        except UserError as error:
            # Answering on the issue would be a second comment, so the Activity page explains instead.
            with context.database.writing() as db:
                words = f"gave a command that failed: {error}"
                feedback.add_audit_entry(db, repo, number, comment.author, words, context.clock.now())
        except set_aside.DATABASE_OUTAGE:
            raise
        except Exception as error:
            _set_aside(context, repo, number, error)
    _react(context, repo, number, Reaction(comment_id=comment_id, succeeded=not failures), comment.author)


def _object(context: Context, repo: Repo, number: int, login: str) -> bool:
    with context.database.writing() as db:
        repos.lock(db, repo)
        issue = threads.by_number(db, repo, [number]).get(number)
        return bool(issue and issue.author == login and dispute(db, repo, issue, context.clock.now()))


def _react(context: Context, repo: Repo, number: int, reaction: Reaction, actor: str | None) -> None:
    now, is_shadow = context.clock.now(), context.config.repo(repo.name).mode == "shadow"
    with context.database.writing() as db:
        actions.add(db, repo, number, reaction, "shadow" if is_shadow else "pending", Cause(now, now, actor))
    context.queue.enqueue("actions", repo.name)


def _set_aside(context: Context, repo: Repo, number: int, error: Exception) -> None:
    log.error(
        "A command on %s#%d is set aside: %s", repo.name, number, error, exc_info=not isinstance(error, ForgeError)
    )
    with context.database.writing() as db:
        set_aside.add(db, repo, "command", number, error, context.clock.now())


def _run(context: Context, repo: Repo, maintainer: Maintainer, number: int, comment_id: str, command: Command) -> None:
    if len(command.argument) > LONGEST_ARGUMENT and not command.fix_text:
        raise UserError(f"A command may be at most {LONGEST_ARGUMENT:,} characters long.")
    match command.verb:
        case "retriage":
            maintainer.retriage(number)
        case "wrong":
            maintainer.call_wrong(number)
        case "label" if command.argument:
            with context.database.reading() as db:
                existing = labels.existing(db, repo)
            for name in label_names(command.argument, existing or ()):
                maintainer.accept_label(number, name)
        case "duplicate" if named := ISSUE_REFERENCE.fullmatch(command.argument):
            maintainer.accept_duplicate(number, int(named["number"]), _repo_meant(maintainer, named))
        case "assign":
            assigning.assign(maintainer, number, command.argument.replace(",", " ").split())
        case "close" if not command.argument:
            closing.close_as_answered(maintainer, number)
        case "close" if command.argument.removeprefix("as ") == "fixed":
            closing.close_as_fixed(maintainer, number)
        case "close" if named := ISSUE_REFERENCE.fullmatch(command.argument):
            closing.close_as_duplicate(maintainer, number, _own_issue(repo, named))
        case "reply" if command.argument:
            replying.reply_with_saved(maintainer, number, command.argument)
        case "fix":
            link = "" if command.fix_text else command.argument
            maintainer.mark_fix(number, _comment_meant(context, repo, number, comment_id, link))
        case _:
            raise UserError(
                "The commands are retriage, label NAME, duplicate #N, close, reply NAME, assign, wrong and fix."
            )


def _own_issue(repo: Repo, named: re.Match[str]) -> int:
    if (named["path"] or named["short"] or repo.path).casefold() != repo.path.casefold():
        raise UserError("To close it, the original has to be in the same repository.")
    return int(named["number"])


def _repo_meant(maintainer: Maintainer, named: re.Match[str]) -> str:
    path = (named["path"] or named["short"] or maintainer.repo.path).casefold()
    with maintainer.database.reading() as db:
        for repo in maintainer.searched(db):
            if repo.path.casefold() == path:
                return repo.name
    raise UserError("The original has to be in the same repository, or in one under 'upstream'.")


def _comment_meant(context: Context, repo: Repo, number: int, comment_id: str, link: str) -> str:
    """Finds the fix: the linked comment; else the command's own, if it says anything more; else the one before it."""
    with context.database.reading() as db:
        issue, own = threads.by_number(db, repo, [number]).get(number), comments.find(db, repo, number, comment_id)
    thread = issue.comments if issue else ()
    if link:
        meant = [c for c in thread if link == c.url or c.id == re.split(r"[-_]", link)[-1]]
    else:
        posted = own.created_at if own else None
        earlier = [c for c in thread if not (posted and c.created_at and c.created_at > posted)]
        meant = [c for c in thread if c.id == comment_id] or earlier
    if not meant or not meant[-1].id:
        raise UserError("There is no such comment to mark as the fix.")
    return meant[-1].id
