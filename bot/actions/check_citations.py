"""Checks that what a comment cites may still be shown. Not every deletion is announced, or heard."""

from contextlib import suppress

from bot.actions.context import ActionContext
from bot.forges.errors import ForgeError, NotFoundError
from bot.issues.records import CommentRecord
from bot.store import citations, comments, issues
from bot.store.actions import Action
from bot.store.repos import Repo
from bot.triage.upstream import may_feed


def purge_private_sources(context: ActionContext, repo: Repo) -> None:
    """Redoes the comments that cite a repository which may feed this one no more, as either changed its visibility."""
    allowed = context.config.repo(repo.name).private_upstream
    with context.database.reading() as db:
        barred = [source for source in citations.other_repos_cited(db, repo) if not may_feed(source, repo, allowed)]
    for source in barred:
        with context.database.writing() as db:
            citations.purge_repo(db, source, repo)
        context.queue.enqueue("events", repo.name)


def purge_vanished_sources(context: ActionContext, repo: Repo, action: Action) -> bool:
    """True if any is gone; the issue then waits for a new answer. A forge that does not answer holds nothing up."""
    with context.database.reading() as db:
        cited = citations.of_action(db, action)
        # One with no date of change was imported from a file, and the forge need not have it.
        on_forge = [citation for citation in cited if issues.last_update(db, citation.repo, citation.number)]
    allowed = context.config.repo(repo.name).private_upstream
    if any(c.repo.id != repo.id and not may_feed(c.repo, repo, allowed) for c in cited):
        purge_private_sources(context, repo)
        return True
    with suppress(ForgeError):
        for source, number, quoted in on_forge:
            if source.name in context.config.synced_repos and (
                _purge_issue_if_gone(context, source, number, witness=action.number if source.id == repo.id else None)
                or _purge_comment_if_gone(context, source, number, quoted)
            ):
                context.queue.enqueue("events", repo.name)
                return True
    return False


def _purge_issue_if_gone(context: ActionContext, repo: Repo, number: int, witness: int | None) -> bool:
    forge = context.forge(repo)
    try:
        record = forge.issue(repo.path, number)
    except NotFoundError:
        # A token that has lost its access finds nothing at all, and that is no deletion.
        if witness:
            forge.issue(repo.path, witness)
        else:
            forge.access(repo.path)
        with context.database.writing() as db:
            issues.withhold(db, repo, number, "missing", updated_at=None)
        return True
    if record.confidential:
        with context.database.writing() as db:
            issues.withhold(db, repo, number, "confidential", updated_at=record.updated_at)
    return record.confidential


def _purge_comment_if_gone(context: ActionContext, repo: Repo, number: int, comment_id: str | None) -> bool:
    if not comment_id or any(comment.id == comment_id for comment in context.forge(repo).thread(repo.path, number)):
        return False
    with context.database.writing() as db:
        issues.mark_changed(db, repo, [number])
        comments.purge(db, repo, number, CommentRecord(id=comment_id))
    return True
