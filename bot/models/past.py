"""Reads a stored tracker for training and for a replay."""

from dataclasses import replace

from sqlalchemy import Connection

from bot.decision.replay import Past
from bot.issues.duplicate_links import original_at_closing
from bot.store import changes, releases, threads
from bot.store.repos import Repo


def stored_past(db: Connection, repo: Repo) -> Past:
    issues, own_links = threads.everything(db, repo), threads.links_made_by_closing(db, repo)
    linked = (issue for issue in issues if issue.duplicate_of is not None and issue.number not in own_links)
    late = {
        issue.number for issue in linked if original_at_closing(replace(issue, duplicate_of=None), repo.path) is None
    }
    project = changes.everything(db, repo), releases.everything(db, repo)
    return Past(repo.name, issues, *project, filed_by_bots=threads.filed_by_bots(db, repo), linked_late=late)
