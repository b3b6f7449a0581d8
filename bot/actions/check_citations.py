"""Checks that what a comment cites may still be shown. A deletion may come with no webhook."""

from contextlib import suppress

from bot.actions.context import ActionContext
from bot.forges.errors import ForgeError, NotFoundError
from bot.issues.records import CommentRecord
from bot.store import citations, comments, issues
from bot.store.actions import Action
from bot.store.citations import Citation
from bot.store.repos import Repo
from bot.triage.upstream import may_feed

# Each takes up to three requests.
CHECKS_AN_HOUR = 25


def recheck_citations(context: ActionContext, repo_name: str) -> None:
    """Looks for deletions whose webhook was missed. Each hour takes the next few citations, in rotation."""
    repo = context.repo(repo_name)
    with context.database.reading() as db:
        cited = citations.standing(db, repo)
    start = int(context.clock.now().timestamp() // 3600) * CHECKS_AN_HOUR
    with suppress(ForgeError):
        for index in range(start, start + min(len(cited), CHECKS_AN_HOUR)):
            context.clock.check_running()
            _purge_if_gone(context, cited[index % len(cited)], witness=None)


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
    """Checks what the action cites, and returns True if any is gone. A forge that fails holds nothing up."""
    with context.database.reading() as db:
        cited = citations.of_action(db, action)
    allowed = context.config.repo(repo.name).private_upstream
    if any(c.repo.id != repo.id and not may_feed(c.repo, repo, allowed) for c in cited):
        purge_private_sources(context, repo)
        return True
    with suppress(ForgeError):
        return any(_purge_if_gone(context, c, witness=action.number if c.repo.id == repo.id else None) for c in cited)
    return False


def _purge_if_gone(context: ActionContext, citation: Citation, witness: int | None) -> bool:
    """`witness` is an issue of that repository which the token should still see."""
    source, number, quoted = citation
    with context.database.reading() as db:
        # One with no date of change was imported from a file, and the forge need not have it.
        if source.name not in context.config.synced_repos or not issues.last_update(db, source, number):
            return False
    if _purge_issue_if_gone(context, source, number, witness) or _purge_comment_if_gone(
        context, source, number, quoted
    ):
        for name in context.config.served:
            context.queue.enqueue("events", name)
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
            # A token may see the repository and not its issues.
            forge.issue_page(repo.path, context.clock.now(), None)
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
