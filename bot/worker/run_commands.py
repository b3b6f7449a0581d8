"""Carries out `/dejabug` commands, for those whom the forge says may triage. Anyone else's is ignored."""

import logging
import re

from bot.base.errors import UserError
from bot.feedback.maintainer import Maintainer
from bot.forges.errors import BadTokenError, ForgeError, UnavailableError
from bot.issues.command_syntax import Command, commands_in, label_names
from bot.store import commands, comments, feedback, labels, threads
from bot.store.repos import Repo
from bot.worker.context import Context

log = logging.getLogger(__name__)
MOST_COMMANDS_IN_A_COMMENT = 10
# #12        of #12        https://example.org/octo/widgets/issues/12
ISSUE_REFERENCE = re.compile(
    r"(?:of )?(?:#|https?://[^\s/]+/(?P<path>\S+?)(?:/-)?/(?:issues|work_items)/)?(?P<number>\d{1,9})\.?"
)


def obey_commands(context: Context, repo: Repo) -> None:
    with context.database.reading() as db:
        waiting = commands.unhandled(db, repo)
    for number, comment_id in waiting:
        try:
            _obey_comment(context, repo, number, comment_id)
        except (UnavailableError, BadTokenError) as error:
            log.warning("A command on %s#%d has to wait: %s", repo.name, number, error)
            return
        except ForgeError as error:
            log.warning("A command on %s#%d is ignored, as its author's role is unknown: %s", repo.name, number, error)
        with context.database.writing() as db:
            commands.finish(db, repo, comment_id)


def _obey_comment(context: Context, repo: Repo, number: int, comment_id: str) -> None:
    with context.database.reading() as db:
        comment = comments.find(db, repo, number, comment_id)
    given = commands_in(comment.body)[:MOST_COMMANDS_IN_A_COMMENT] if comment and comment.author else []
    if not (comment and given and context.forge(repo).may_triage(repo.path, comment.author)):
        return
    maintainer = context.maintainer(repo, comment.author)
    for command in given:
        try:
            _obey(context, repo, maintainer, number, comment_id, command)
        except UserError as error:
            # Answering on the issue would be a second comment, so the activity page explains instead.
            with context.database.writing() as db:
                feedback.add_audit_entry(
                    db, repo, number, comment.author, f"gave a command that failed: {error}", context.clock.now()
                )


def _obey(context: Context, repo: Repo, maintainer: Maintainer, number: int, comment_id: str, command: Command) -> None:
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
            if (named["path"] or repo.path).casefold() != repo.path.casefold():
                raise UserError("The original has to be in the same repository.")
            maintainer.accept_duplicate(number, int(named["number"]))
        case "fix":
            maintainer.mark_fix(number, _comment_meant(context, repo, number, comment_id, command.argument))
        case _:
            raise UserError("The commands are retriage, label NAME, duplicate #N, wrong and fix.")


def _comment_meant(context: Context, repo: Repo, number: int, comment_id: str, link: str) -> str:
    """The linked comment; else the command's own, if it says anything more; else the one before it."""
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
