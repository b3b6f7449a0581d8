"""Match a Chinese report with English ones, and an English report with Chinese ones.

With no trace they share too few terms for the ranker, which then goes by age. The text search takes its place.
"""

import numpy as np
from scipy.special import expit

from classifier.duplicates.judging import RELATED_FROM
from classifier.duplicates.matching import Finding, Search
from classifier.duplicates.storage import Flags, Rows
from classifier.duplicates.weights import weighted_sum
from classifier.search.findings import findings_at
from classifier.search.relevance import compare_text, shipped_weights

# A report is Chinese when it has this many glossed terms for each term of its sentences.
CHINESE_FROM = 0.25
# The search's weights are for questions, of which most have an answer. Far fewer new issues are repeats.
REPEAT_LOG_ODDS = -0.5
# A word-by-word gloss cannot tell a duplicate from its look-alike, so it gives "related" at best.
HIGHEST_CONFIDENCE = 0.6
# An English report is searched for only if some Chinese one has this cosine with it.
LEAST_LIKENESS = 0.05


def with_other_language(search: Search, ranked: list[Finding]) -> list[Finding]:
    """Merge the ranker's findings with the text search's in the other language. Best first."""
    index, query = search.index, search.query
    bags = query.profile.bags
    is_chinese = len(bags["gloss"]) > CHINESE_FROM * len(bags["sentences"])

    def in_other_language(rows: Rows) -> Flags:
        gloss, sentences = (index.views[view].sizes(rows) for view in ("gloss", "sentences"))
        return np.asarray((gloss > CHINESE_FROM * sentences) != is_chinese)

    def has_chinese_candidate() -> bool:
        rows, likeness = index.search(query, "words", "gloss")
        rows = rows[likeness >= LEAST_LIKENESS]
        return bool(len(rows) and in_other_language(rows).any())

    if query.profile.reading.crash or not (is_chinese or has_chinese_candidate()):
        return ranked
    if not (compared := compare_text(index, query)):
        return ranked
    rows, features = compared
    confidences = HIGHEST_CONFIDENCE * expit(weighted_sum(shipped_weights(), features) + REPEAT_LOG_ODDS)
    other = in_other_language(rows)
    translated = findings_at(search, rows[other], confidences[other])
    unread = in_other_language(np.array([index.rows[finding.closest.number] for finding in ranked], np.intp))
    kept = [f for f, is_unread in zip(ranked, unread, strict=True) if not is_unread or f.confidence >= RELATED_FROM]
    problems: dict[int, Finding] = {}
    for finding in sorted([*kept, *translated], key=lambda finding: -finding.confidence):
        problems.setdefault(finding.root.number, finding)
    return list(problems.values())
