"""The tables. A change here needs a migration in `migrations/versions`; a test compares the two."""

from bot.store.tables.access import access_tokens, sign_in_failures, sign_ins
from bot.store.tables.base import metadata
from bot.store.tables.changes_and_docs import changes, pages, releases
from bot.store.tables.crashes import crash_indexes, crash_placements, crash_reports
from bot.store.tables.history import attachments, comments, issue_labels, issues, label_renames, labels, repos
from bot.store.tables.learning import embeddings, model_parts, models, trainings
from bot.store.tables.maintainers import (
    audit,
    feedback,
    label_dismissals,
    label_switches,
    match_bars,
    pins,
    precision_targets,
    saved_replies,
)
from bot.store.tables.operations import chat_events, forge_errors, forge_quotas, forge_requests, syncs, workers
from bot.store.tables.work import (
    actions,
    citations,
    commands,
    events,
    project_citations,
    replies,
    set_aside,
    suggestions,
)

__all__ = [
    "access_tokens",
    "actions",
    "attachments",
    "audit",
    "changes",
    "chat_events",
    "citations",
    "commands",
    "comments",
    "crash_indexes",
    "crash_placements",
    "crash_reports",
    "embeddings",
    "events",
    "feedback",
    "forge_errors",
    "forge_quotas",
    "forge_requests",
    "issue_labels",
    "issues",
    "label_dismissals",
    "label_renames",
    "label_switches",
    "labels",
    "match_bars",
    "metadata",
    "model_parts",
    "models",
    "pages",
    "pins",
    "precision_targets",
    "project_citations",
    "releases",
    "replies",
    "repos",
    "saved_replies",
    "set_aside",
    "sign_in_failures",
    "sign_ins",
    "suggestions",
    "syncs",
    "trainings",
    "workers",
]
