"""List every report of a matched problem. A match carries only a few, and its fix may close any of them."""

from dataclasses import replace

from classifier.answers import Triage
from classifier.changes.log import ChangeLog
from classifier.duplicates.chains import reports_of
from classifier.issues import Issue
from classifier.model import DEFAULTS, Model


def with_marked_reports(log: ChangeLog, model: Model, issue: Issue, found: Triage, *, foreign: bool) -> ChangeLog:
    """Add, for each match in the log's repository, the earlier issues that are marked as its duplicates."""
    index = model.index
    matched = (match.issue.number for match in found.duplicates if match.repo == log.repo)
    if not (log.has_changes and (originals := list(filter(index.is_an_original, matched)))):
        return log
    query = index.query(issue, found.reading, DEFAULTS, foreign=foreign)
    marked = {n: index.table["number"][reports_of(index, index.rows[n], query)].tolist() for n in originals}
    return replace(log, marked_reports=marked)
