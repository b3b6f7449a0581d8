"""Why two reports match, quoted from both: a shared crash, error line, or names and phrases."""

from dataclasses import replace
from datetime import timedelta

from classifier.answers import Evidence, Match
from classifier.duplicates.chains import reports_of
from classifier.duplicates.judging import DUPLICATE_FROM
from classifier.duplicates.matching import Finding, Search
from classifier.evidence.errors import shared_error, shared_hosts
from classifier.evidence.report import read_report, report_of
from classifier.evidence.words import shared_words, translated_words
from classifier.issues import Issue
from classifier.settings import FrameRules

MOST_OTHER_REPORTS = 4
LIKELY_FROM = 0.5
# Many reports of one message, beside an open issue this young, are taken for an outage or a new bug.
ONGOING = timedelta(days=30)


def explained(search: Search, finding: Finding, issue: Issue, rules: FrameRules) -> Match:
    """Build a match with its evidence and its problem's other reports: the closest one, then the newest."""
    index, query = search.index, search.query
    root, closest = (index.rows[report.number] for report in (finding.root, finding.closest))
    rows = list(dict.fromkeys([root, closest, *sorted(reports_of(index, root, query), reverse=True)]))
    asked = rows[1 : 1 + MOST_OTHER_REPORTS]
    others = search.issues_at(asked)
    ours = report_of(issue, query.profile)
    is_ongoing = not finding.root.is_closed and query.filed - index.table["filed"][closest] <= ONGOING.total_seconds()

    def evidence_in(other: Issue) -> Evidence:
        theirs = read_report(other, index.templates, rules, traces_in_comments=finding.crash_in_comments)
        error = shared_error(
            index, ours, theirs, len(rows), is_one_bug=finding.confidence >= DUPLICATE_FROM or is_ongoing
        )
        words = shared_words(index, ours, theirs, len(rows), is_likely=False) or shared_hosts(ours, theirs)
        if not (words or error.gives_a_reason) and finding.confidence >= LIKELY_FROM:
            words = shared_words(index, ours, theirs, len(rows), is_likely=True)
        return replace(
            error,
            words=words,
            translations=translated_words(index, ours, theirs, has_words=bool(words)),
            found_in=None if other is finding.root else other.number,
        )

    compared = [finding.root, others[closest]] if closest in others else [finding.root]
    return Match(
        search.repo,
        finding.root,
        finding.confidence,
        evidence=max(map(evidence_in, compared), key=_strength),
        times_reported=len(rows) - len(asked) + len(others),
        other_reports=(*others.values(), *search.twins_of(finding)),
    )


def _strength(evidence: Evidence) -> tuple[bool, ...]:
    """Coarse, so that the match itself is quoted unless another report has a better kind of evidence."""
    return evidence.gives_a_reason, evidence.same_crash, bool(evidence.function or evidence.error_line)
