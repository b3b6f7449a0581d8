"""Keeps each issue's fingerprint in the store, and carries pins and merges over when fingerprints change."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from sqlalchemy import Connection

from bot.crashes.grouping import group_fingerprints, unite
from bot.store import crashes, pins, repos, threads
from bot.store.crashes import CrashIndex, Entry
from bot.store.database import Database
from bot.store.repos import Repo
from classifier.issues import Issue
from classifier.report import Report
from classifier.settings import FrameRules
from classifier.traces import FINGERPRINT_VERSION


def fingerprint_format(rules: FrameRules) -> str:
    return f"{FINGERPRINT_VERSION}+{hashlib.sha256(repr(rules).encode()).hexdigest()[:8]}"


def catch_up(database: Database, repo: Repo, rules: FrameRules) -> None:
    """Reads the issues that changed since the last time, or all of them if fingerprints are now made otherwise."""
    with database.reading() as db:
        repo, index = repos.find(db, repo.name) or repo, crashes.index(db, repo)
        since = index.revision if index and index.format == fingerprint_format(rules) else -1
        if since >= repo.revision:
            return
        changed = threads.changed_since(db, repo, since)
        issues = threads.by_number(db, repo, changed).values()
    fingerprints = {issue.number: Report(issue, repo.project, rules).reading.fingerprint for issue in issues}
    with database.writing() as db:
        record(db, repo, rules, issues, fingerprints, only=changed if since >= 0 else None)


def record(
    db: Connection,
    repo: Repo,
    rules: FrameRules,
    issues: Iterable[Issue],
    fingerprints: Mapping[int, str | None],
    only: Collection[int] | None = None,
) -> None:
    """Stores the issues as of `repo`'s revision. They are all that it has, or all that are left of `only`."""
    repos.lock(db, repo)
    index, new_format = crashes.index(db, repo), fingerprint_format(rules)
    is_same_format = index is not None and index.format == new_format
    if (index and is_same_format and index.revision >= repo.revision) or not (is_same_format or only is None):
        # Another process got there first.
        return
    entries = {issue.number: Entry(fingerprints.get(issue.number), issue.duplicate_of) for issue in issues}
    before, after = crashes.entries(db, repo, only), {number: entry for number, entry in entries.items() if any(entry)}
    if not is_same_format:
        _carry_over(db, repo, before, after, new_format)
    crashes.replace_entries(db, repo, before, after)
    groups = index.groups if index and is_same_format and before == after else _groups(db, repo)
    crashes.save_index(db, repo, CrashIndex(new_format, repo.revision, groups))


def regroup(db: Connection, repo: Repo) -> None:
    """Works the groups out again, after a merge or a split."""
    if index := crashes.index(db, repo):
        crashes.save_index(db, repo, replace(index, groups=_groups(db, repo)))


def _groups(db: Connection, repo: Repo) -> list[list[str]]:
    return group_fingerprints(crashes.linked_entries(db, repo), crashes.placed(db, repo))


def _carry_over(
    db: Connection, repo: Repo, before: Mapping[int, Entry], after: Mapping[int, Entry], new_format: str
) -> None:
    """Moves each pin and merge to every fingerprint that its reports have now. With no report left, it stays."""
    successors = defaultdict(set)
    current = {entry.fingerprint for entry in after.values()}
    for number, (old, _) in before.items():
        if old and number in after and (new := after[number].fingerprint):
            successors[old].add(new)
        if old and old in current:
            successors[old].add(old)
    for pin in pins.active(db, [repo]):
        pins.move(db, pin, sorted(successors[pin.fingerprint]) or [pin.fingerprint], new_format)
    if placed := crashes.placed(db, repo):
        crashes.clear_placements(db, repo)
        crashes.place(db, repo, unite([new for old in part for new in successors[old] or [old]] for part in placed))
