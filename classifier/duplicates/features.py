"""Each candidate as named numbers: how its text and its thread compare with the query, and what its history is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from classifier.duplicates.candidates import candidate_rows
from classifier.duplicates.chains import report_counts, roots_of
from classifier.duplicates.index import AFTER_ALL_DATES, NO_AUTHOR, UNDATED, Index, Query
from classifier.duplicates.overlap import Overlap, Vectors
from classifier.duplicates.profile import CRASH_KEYS, crash_keys
from classifier.duplicates.storage import Floats, Rows
from classifier.text.terms import bag_of, terms_of

Features = dict[str, Floats]

# The query's bag, and the view of the candidates that it is compared with.
COMPARISONS = {
    **{view: (view, view) for view in ("words", "title", "title_letters", "sentences", "code")},
    **{view: (view, view) for view in ("errors", "message", "frames")},
    "title_in_text": ("title", "words"),
    "text_in_title": ("words", "title"),
    "message_in_text": ("message", "words"),
}
DAY = 86_400
# Stands in for the dates of a tracker that has none.
ISSUES_A_DAY = 4
# Keeps the best of some feeble scores from looking strong.
FEEBLE_COSINE = 0.05


@dataclass(frozen=True, slots=True)
class Candidates:
    """A query's candidates. Those with the same root are reports of one problem."""

    rows: Rows
    roots: Rows
    features: Features

    def without(self, rows: Sequence[int]) -> "Candidates | None":
        kept = ~np.isin(self.rows, rows)
        if not kept.any():
            return None
        features = {name: values[kept] for name, values in self.features.items()}
        for name in features:
            if name.endswith(".relative"):
                features[name] = relative(features[name.replace(".relative", ".cosine")])
        return Candidates(self.rows[kept], self.roots[kept], features)


def compare(index: Index, query: Query) -> Candidates | None:
    """None when no earlier issue has anything in common with the query."""
    rows = candidate_rows(index, query)
    if not len(rows):
        return None
    roots = roots_of(index, rows, query)
    vectors = {name: view.vectors(rows) for name, view in index.views.items()}
    features: Features = {}
    for name, (bag, view) in COMPARISONS.items():
        features |= _likeness(name, vectors[view].compare(query.profile.bags[bag]))
    if index.embeddings and query.embedding is not None:
        cosine = np.maximum(index.embeddings.cosines(query.embedding, rows), 0)
        features |= {"embedding.cosine": cosine, "embedding.relative": relative(cosine)}
    features |= _crash(query, vectors["crash"])
    features |= _differences(index, query, vectors)
    features |= _thread_and_history(index, query, rows, roots)
    return Candidates(rows, roots, features)


def relative(cosine: Floats) -> Floats:
    return cosine / (float(cosine.max()) + FEEBLE_COSINE)


def _likeness(name: str, overlap: Overlap) -> Features:
    return {
        f"{name}.cosine": overlap.cosine,
        f"{name}.relative": relative(overlap.cosine),
        f"{name}.of_query": overlap.of_query,
        f"{name}.of_other": overlap.of_other,
        f"{name}.shared": overlap.shared,
        f"{name}.rarest_shared": overlap.rarest_shared,
    }


def _crash(query: Query, crashes: Vectors) -> Features:
    """A shared fingerprint, error line, exception, frame or root cause counts for as much as it is rare."""
    keys = crash_keys(query.profile.reading, query.profile.errors)
    return {
        f"same_{name}": crashes.compare(bag_of(terms_of([keys[name]] if name in keys else []))).rarest_shared
        for name in CRASH_KEYS
    }


def _differences(index: Index, query: Query, vectors: dict[str, Vectors]) -> Features:
    """The rarest thing that one report names and the other never mentions."""
    bags, rarity = query.profile.bags, index.views["words"].rarity
    features = {}
    for part in ("title", "subject", "message"):
        features[f"{part}.only_ours"] = vectors["words"].rarest_lacking(bags[part])
        features[f"{part}.only_theirs"] = vectors[part].rarest_beyond(bags["words"], rarity)
    features["story.cosine"] = vectors["sentences"].compare(query.profile.story).cosine
    features["subject.rarest_shared"] = vectors["words"].compare(bags["subject"]).rarest_shared
    for part in ("words", "errors", "frames"):
        features[f"{part}.their_size"] = np.log1p(vectors[part].sizes())
    return features


def _thread_and_history(index: Index, query: Query, rows: Rows, roots: Rows) -> Features:
    comments, threads = index.comments.on(rows, query.filed)

    def highest(values: Floats) -> Floats:
        by_thread = np.zeros(len(rows))
        np.maximum.at(by_thread, threads, values.astype(np.float64))
        return by_thread

    features = {}
    for name, view in index.comments.views.items():
        overlap = view.vectors(comments).compare(query.profile.bags[name])
        features[f"comment_{name}.cosine"] = highest(overlap.cosine)
        features[f"comment_{name}.relative"] = relative(highest(overlap.cosine))
        features[f"comment_{name}.shared"] = highest(overlap.shared)

    table = index.table
    now = float(table["filed"][-1:].sum()) if query.filed == AFTER_ALL_DATES else query.filed

    def days_since(times: Floats, of: Rows) -> Floats:
        guessed = np.abs(query.row - of) / ISSUES_A_DAY
        return np.log1p(np.where(times == UNDATED, guessed, np.maximum(now - times, 0) / DAY))

    filed, closed, root_closed = table["filed"][rows], table["closed"][rows], table["closed"][roots]
    return features | {
        "issues_between": np.log1p(np.abs(query.row - rows)),
        "age": days_since(filed, rows),
        "open": 1.0 * (closed > query.filed),
        "time_closed": days_since(closed, rows),
        "root_open": 1.0 * (root_closed > query.filed),
        "root_time_closed": days_since(root_closed, roots),
        "time_quiet": days_since(np.maximum(filed, highest(index.comments.table["posted"][comments])), rows),
        "comments": np.log1p(np.bincount(threads, minlength=len(rows))),
        "reports": np.log(report_counts(index, roots, query)),
        "same_author": 1.0 * ((table["author"][rows] == query.author) & (query.author != NO_AUTHOR)),
        "mentioned": 1.0 * np.isin(table["number"][rows], query.profile.mentions),
    }
