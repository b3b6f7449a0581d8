"""The few earlier issues that are worth a close comparison, gathered through several views."""

import numpy as np

from classifier.duplicates.index import Index, Query
from classifier.duplicates.storage import Floats, Rows
from classifier.text.terms import distinct

BY_WORDS = 30
BY_WORDS_WHILE_LIVE = 50
BY_TITLE = 15
BY_VIEW = {"errors": 15, "frames": 8, "crash": 8}
BY_COMMENTS = {"words": 15, "crash": 4}
BY_EMBEDDING = 20
MOST_MENTIONS = 10
# An issue counts as live while it is open, or among this many newest.
RECENT_ISSUES = 300


def candidate_rows(index: Index, query: Query) -> Rows:
    """The rows, in ascending order, of the issues that are nearest to the query in some view."""
    bags = query.profile.bags

    # Twice the score for a live issue.
    favour = 1 + (index.table["closed"] > query.filed).astype(np.int8)
    favour[max(query.row - RECENT_ISSUES, 0) :] = 2

    def favouring_live(rows: Rows, scores: Floats) -> Floats:
        return scores * favour.take(rows)

    rows, scores = index.search(query, "words", "words")
    found = [best(rows, scores, BY_WORDS), best(rows, favouring_live(rows, scores), BY_WORDS_WHILE_LIVE)]
    rows, scores = index.search(query, "title", "words")
    found.append(best(rows, favouring_live(rows, scores), BY_TITLE))
    rows, scores = index.search(query, "words", "title")
    found.append(best(rows, favouring_live(rows, scores), BY_TITLE))
    for view, count in BY_VIEW.items():
        rows, scores = index.search(query, view, view)
        found.append(best(rows, favouring_live(rows, scores), count))
    for view, count in BY_COMMENTS.items():
        comments, scores = index.comments.views[view].search(bags[view])
        posted = index.comments.table["posted"][comments] <= query.filed
        threads = index.comments.table["thread"][comments[posted]].astype(np.intp)
        found.append(best(threads, favouring_live(threads, scores[posted]), count))
    if index.embeddings and query.embedding is not None:
        rows = np.flatnonzero(index.precede(np.arange(len(index.table)), query))
        found.append(best(rows, index.embeddings.cosines(query.embedding, slice(None))[rows], BY_EMBEDDING))
    mentioned = [index.rows[number] for number in query.profile.mentions if number in index.rows]
    found.append(np.array(mentioned[:MOST_MENTIONS], np.intp))
    rows = distinct(np.concatenate(found))
    return rows[index.precede(rows, query)]


def prepare_searches(index: Index) -> None:
    """Build the postings now, so that copies of the process share them."""
    for view in (*(index.views[name] for name in ("words", "title", *BY_VIEW)), *index.comments.views.values()):
        view.postings()


def best(rows: Rows, scores: Floats, count: int) -> Rows:
    """The `count` highest-scoring rows, in no order."""
    return rows if len(rows) <= count else rows[scores.argpartition(-count)[-count:]]
