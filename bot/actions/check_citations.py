"""Checks that what a comment cites may still be shown. A deletion may come with no webhook."""

from contextlib import suppress

from bot.actions.handler import ActionContext
from bot.forges.errors import ForgeError, NotFoundError
from bot.issues.records import CommentRecord
from bot.store import actions, changes, citations, comments, issues, repos
from bot.store.actions import PURGED, Action
from bot.store.citations import Citation, ProjectCitation
from bot.store.repos import Repo
from bot.sync.changes_and_docs import read_change
from bot.sync.renames import read_access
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


def purge_private_sources(context: ActionContext) -> None:
    """Redoes the comments, in every repository, that cite another which may feed theirs no more."""
    with context.database.reading() as db:
        stored, pairs = {repo.id: repo for repo in repos.everything(db)}, citations.across_repos(db)
    for home, source in ((stored[home], stored[source]) for home, source in pairs):
        if not may_feed(source, home, context.config.repo(home.name).private_upstream):
            with context.database.writing() as db:
                repos.lock(db, home)
                citations.purge_repo(db, source, home)
            context.queue.enqueue("events", home.name)


def purge_vanished_sources(context: ActionContext, repo: Repo, action: Action) -> bool:
    """Asks the forge about what the action cites, and returns True if any of it may no longer be shown.

    A forge that fails holds nothing up: what it last said then counts.
    """
    with context.database.reading() as db:
        cited: list[Citation | ProjectCitation] = [*citations.of_action(db, action)]
        cited += citations.project_items_of(db, action)
    if others := {it.repo.id: it.repo for it in cited if it.repo.id != repo.id}:
        # Not every forge tells when a repository turns private, or public.
        home = [repo] if any(source.private is not False for source in others.values()) else []
        for source in (it for it in (*others.values(), *home) if it.name in context.config.synced_repos):
            with suppress(ForgeError):
                read_access(context.database, context.forge(source), source)
        purge_private_sources(context)
    with suppress(ForgeError):
        for citation in cited:
            _purge_if_gone(context, citation, witness=action.number if citation.repo.id == repo.id else None)
    with context.database.reading() as db:
        return bool(cited) and (actions.find(db, repo, action.id) or action).content == PURGED


def _purge_if_gone(context: ActionContext, citation: Citation | ProjectCitation, witness: int | None) -> None:
    """`witness` is an issue of that repository which the token should still see."""
    source = citation.repo
    if source.name not in context.config.synced_repos:
        return
    # What has no date of change was imported from a file, and the forge need not have it.
    if isinstance(citation, Citation):
        with context.database.reading() as db:
            is_from_forge = issues.last_update(db, source, citation.number)
        is_gone = bool(is_from_forge) and (
            _purge_issue_if_gone(context, source, citation.number, witness)
            or _purge_comment_if_gone(context, source, citation.number, citation.quoted)
        )
    else:
        with context.database.reading() as db:
            is_change = citation.kind == "change" and changes.dated_numbers(db, source, int(citation.key))
        project = context.forge(source).project
        is_gone = bool(is_change) and not read_change(
            context.database, project, source, int(citation.key), context.clock
        )
    if is_gone:
        for name in context.config.served:
            context.queue.enqueue("events", name)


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
