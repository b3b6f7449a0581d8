"""Turn the text search's scored issues into findings: one for each problem, at the root of its duplicate chain."""

from collections.abc import Collection

import numpy as np

from classifier.duplicates.chains import chain_from
from classifier.duplicates.matching import Finding, Search
from classifier.duplicates.storage import Floats, Rows

MOST_FINDINGS = 10
# Some of the best may be deleted, or reports of one problem.
MOST_ROWS_READ = 30


def findings_at(
    search: Search, rows: Rows, confidences: Floats, crash_in_comments: Collection[int] = ()
) -> list[Finding]:
    """Best first, and the older of two equals. Issues that may not be shown are passed over."""
    findings: dict[int, Finding] = {}
    for place in np.argsort(-confidences, kind="stable")[:MOST_ROWS_READ]:
        row = int(rows[place])
        chain = chain_from(search.index, row, search.query)
        if chain[-1] not in findings and row in (shown := search.issues_at(chain)):
            root = next(member for member in reversed(chain) if member in shown)
            finding = Finding(shown[root], shown[row], float(confidences[place]), row in crash_in_comments)
            findings.setdefault(root, finding)
        if len(findings) == MOST_FINDINGS:
            break
    return list(findings.values())
