"""Queues an issue's attachments, and lets its answer wait a little for them."""

from datetime import timedelta

from bot.attachments.reading import can_read_images
from bot.issues.attachment_links import attachment_links
from bot.store import attachments, repos, threads
from bot.store.repos import Repo
from bot.worker.context import Context
from classifier.issues import Issue
from classifier.report import Report

# After this, the issue is answered from its text, and again once the file is read.
PATIENCE = timedelta(seconds=30)


def note_attachments(context: Context, repo: Repo, issue: Issue, *, is_new: bool) -> bool:
    """Whether it has any that could tell more than its text does."""
    owns, rules = context.forge(repo).attachments.owns, context.config.repo(repo.name).frame_rules
    if not attachment_links(issue, owns) or Report(issue, repo.project, rules).has_whole_trace:
        return False
    with context.database.writing() as db:
        repos.lock(db, repo)
        # A link may have been taken out since the issue was read.
        if current := threads.by_number(db, repo, [issue.number]).get(issue.number):
            attachments.add(db, repo, issue.number, attachment_links(current, owns), context.clock.now(), is_new=is_new)
    return True


def awaits_attachments(context: Context, repo: Repo, number: int) -> bool:
    """Starts reading the issue's files, if it has any. True while its answer should wait for them."""
    with context.database.reading() as db:
        issue = threads.by_number(db, repo, [number]).get(number)
    if not (issue and note_attachments(context, repo, issue, is_new=True)):
        return False
    with context.database.reading() as db:
        since = attachments.awaited_since(db, repo, number, with_images=can_read_images())
    if since is None or context.clock.now() >= since + PATIENCE:
        return False
    context.queue.enqueue("attachments", repo.name)
    context.queue.enqueue("events", repo.name, since + PATIENCE)
    return True
