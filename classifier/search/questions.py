"""Answer a question, a fragment of an error or a pasted trace with the issues that match it, and their fixes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit

from classifier.answers import Match, Triage
from classifier.duplicates.index import NO_ISSUE
from classifier.duplicates.judging import DUPLICATE_FROM, MOST_VERDICTS
from classifier.duplicates.matching import Finding, Search
from classifier.duplicates.profile import crash_keys
from classifier.duplicates.storage import Rows
from classifier.duplicates.view import View
from classifier.duplicates.weights import weighted_sum
from classifier.evidence import explained
from classifier.fixes import known_fixes, standing
from classifier.issues import Issue
from classifier.model import DEFAULTS
from classifier.search.findings import MOST_FINDINGS, findings_at
from classifier.search.relevance import compare_text, shipped_weights
from classifier.settings import Settings
from classifier.sources import Source, merged
from classifier.text.terms import bag_of, terms_of
from classifier.traces import read

# Someone who asks would sooner skim a wrong answer than miss a right one.
FOUND_FROM = 0.2
# A further answer needs this share of the best one's confidence.
BESIDE_THE_BEST = 0.5
# An issue with the pasted trace's fingerprint has at least this confidence, and any other at most this.
SAME_CRASH = 0.7
MOST_SAME_CRASHES = 50


def ask(question: str, home: Source, upstream: Sequence[Source] = (), settings: Settings = DEFAULTS) -> Triage:
    """Find the issues that answer a question, best first. If none has a verdict, nothing was found."""
    asked = Issue(NO_ISSUE, "", question)
    reading = read(question, settings.frames)
    searches = [source.search(asked, reading, settings, foreign=source is not home) for source in (home, *upstream)]
    found = merged([(search, _findings(search)) for search in searches])[:MOST_FINDINGS]
    least = max(FOUND_FROM, BESIDE_THE_BEST * found[0][1].confidence if found else 0)
    matches = tuple(
        _answer(asked, search, finding, settings)
        if place < MOST_VERDICTS and finding.confidence >= least
        else Match(search.repo, finding.root, finding.confidence)
        for place, (search, finding) in enumerate(found)
    )
    answers = [match for match in matches if match.verdict]
    return Triage(reading, (), matches, known_fixes(asked, answers), standing(asked, answers[0]) if answers else None)


def _answer(asked: Issue, search: Search, finding: Finding, settings: Settings) -> Match:
    """A question in other words may share nothing to the letter with its answer, but a pasted trace must."""
    match = explained(search, finding, asked, settings.frames)
    if search.query.profile.reading.crash and not (match.evidence.same_crash or match.evidence.gives_a_reason):
        return match
    return replace(match, verdict="duplicate" if finding.confidence >= DUPLICATE_FROM else "related")


def _findings(search: Search) -> list[Finding]:
    in_reports, in_comments = _same_crash(search)
    if not (compared := compare_text(search.index, search.query, also=[*in_reports, *in_comments])):
        return []
    rows, features = compared
    confidences = expit(weighted_sum(shipped_weights(), features))
    if search.query.profile.reading.crash:
        is_same = np.isin(rows, [*in_reports, *in_comments])
        confidences = np.where(is_same, SAME_CRASH + (1 - SAME_CRASH) * confidences, SAME_CRASH * confidences)
    return findings_at(search, rows, confidences, in_comments)


def _same_crash(search: Search) -> tuple[list[int], list[int]]:
    """The rows of the issues that show the query's crash, and of those whose comments do."""
    index, reading = search.index, search.query.profile.reading
    if not reading.fingerprint:
        return [], []
    fingerprint = bag_of(terms_of([crash_keys(reading, ())["fingerprint"]]))

    def holders(view: View) -> Rows:
        rows, _ = view.search(fingerprint)
        # A search also gives the rows of other terms in the same hash bucket.
        return rows[view.vectors(rows).compare(fingerprint).cosine > 0][:MOST_SAME_CRASHES]

    threads = index.comments.table["thread"][holders(index.comments.views["crash"])]
    return holders(index.views["crash"]).tolist(), threads.tolist()
