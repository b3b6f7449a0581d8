"""Each candidate as named numbers: how its text and its thread compare with the query, and what its history is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from classifier.duplicates.candidates import candidate_rows
from classifier.duplicates.chains import report_counts, roots_of
from classifier.duplicates.index import AFTER_ALL_DATES, NO_AUTHOR, NO_CAUSE, UNDATED, Index, Query, cause_of
from classifier.duplicates.overlap import Vectors
from classifier.duplicates.profile import Profile, crash_keys
from classifier.duplicates.storage import Flags, Floats, Rows
from classifier.text.terms import Bag, are_among, bag_of, terms_of

Features = dict[str, Floats]

COMPARED_VIEWS = ("words", "title", "title_letters", "subject", "sentences", "phrases", "errors", "message", "frames")
NAMING_VIEWS = ("title", "subject", "message")
DAY = 86_400
# Stands in for the dates of a tracker that has none.
ISSUES_A_DAY = 4
# Added to the best cosine before dividing by it, so that the best of some weak ones does not look strong.
WEAK_COSINE = 0.05
# An account that filed more than this is an importer or a bot, and its issues are by different people.
SHARED_ACCOUNT_ISSUES = 50
SHARED_ACCOUNT_SHARE = 0.25


@dataclass(frozen=True, slots=True)
class Candidates:
    """A query's candidates. Those with the same root are reports of one problem."""

    query: Profile
    rows: Rows
    roots: Rows
    features: Features

    def without(self, rows: Sequence[int]) -> "Candidates | None":
        kept = ~np.isin(self.rows, rows)
        if not kept.any():
            return None
        features = {name: values[kept] for name, values in self.features.items()}
        return Candidates(self.query, self.rows[kept], self.roots[kept], features | _relative_cosines(features))


def compare(index: Index, query: Query) -> Candidates | None:
    """Find a query's candidates and compute their features. None when no earlier issue has anything in common."""
    rows = candidate_rows(index, query)
    if not len(rows):
        return None
    roots = roots_of(index, rows, query)
    vectors = _vectors(index, query.profile, rows)
    features = _text_likeness(query.profile, vectors) | _differences(index, query.profile, vectors)
    features |= _crash(index, query.profile, rows) | _thread_and_history(index, query, rows, roots)
    if index.embeddings and query.embedding is not None:
        features["embedding.cosine"] = np.maximum(index.embeddings.cosines(query.embedding, rows), 0)
    return Candidates(query.profile, rows, roots, features | _relative_cosines(features))


def _vectors(index: Index, query: Profile, rows: Rows) -> dict[str, Vectors]:
    """A view that can share nothing with the query is not read. "named" is "words", cut to what the query names."""
    bags, views = query.bags, index.views
    vectors = {
        name: views[name].vectors(rows) if len(bags[name]) or name in NAMING_VIEWS else Vectors.empty(len(rows))
        for name in COMPARED_VIEWS
    }
    return vectors | {"named": vectors["words"].within(*(bags[name] for name in NAMING_VIEWS))}


def _relative_cosines(features: Features) -> Features:
    """Each cosine as a share of the best candidate's, which is comparable from one tracker to the next."""
    return {
        name.replace(".cosine", ".relative"): values / (float(values.max()) + WEAK_COSINE)
        for name, values in features.items()
        if name.endswith(".cosine")
    }


def _text_likeness(query: Profile, vectors: dict[str, Vectors]) -> Features:
    bags = query.bags
    words, phrases, message, frames = (
        vectors[view].compare(bags[view]) for view in ("words", "phrases", "message", "frames")
    )
    title_in_text, text_in_title = vectors["named"].compare(bags["title"]), vectors["title"].compare(bags["words"])
    # The topic is the title without the words of the main error, as the story is the prose without them.
    own = ~are_among(bags["title"].terms, bags["message"].terms)
    topic = vectors["named"].compare(Bag(bags["title"].terms[own], bags["title"].weights[own]))
    return {
        "topic.of_query": topic.of_query,
        "story_in_title.of_other": vectors["title"].compare(query.story).of_other,
        "words.cosine": words.cosine,
        "words.of_query": words.of_query,
        "words.shared": words.shared,
        "phrases.cosine": phrases.cosine,
        "phrases.shared": phrases.shared,
        "story.cosine": vectors["sentences"].compare(query.story).cosine,
        "title_letters.cosine": vectors["title_letters"].compare(bags["title_letters"]).cosine,
        "title_in_text.cosine": title_in_text.cosine,
        "title_in_text.of_query": title_in_text.of_query,
        "title_in_text.shared": title_in_text.shared,
        "title_in_text.rarest_shared": title_in_text.rarest_shared,
        "text_in_title.cosine": text_in_title.cosine,
        "text_in_title.of_other": text_in_title.of_other,
        "subject.rarest_shared": vectors["named"].compare(bags["subject"]).rarest_shared,
        "errors.cosine": vectors["errors"].compare(bags["errors"]).cosine,
        "message.contained": np.maximum(message.of_query, message.of_other),
        "message.shared": message.shared,
        "message_in_text.cosine": vectors["named"].compare(bags["message"]).cosine,
        "frames.cosine": frames.cosine,
    }


def _differences(index: Index, query: Profile, vectors: dict[str, Vectors]) -> Features:
    """The rarity of the rarest term that one report names and the other never mentions."""
    rarity = index.views["words"].rarity
    features = {}
    for part in ("title", "subject", "message"):
        features[f"{part}.only_ours"] = vectors["named"].rarest_lacking(query.bags[part])
        features[f"{part}.only_theirs"] = vectors[part].rarest_beyond(query.bags["words"], rarity)
    return features


def _crash(index: Index, query: Profile, rows: Rows) -> Features:
    """A shared fingerprint, error line or exception counts for as much as it is rare."""
    keys = crash_keys(query.reading, query.errors)
    crashes = index.views["crash"].vectors(rows) if keys else Vectors.empty(len(rows))
    features = {
        f"same_{name}": crashes.compare(bag_of(terms_of([keys[name]] if name in keys else []))).rarest_shared
        for name in ("fingerprint", "error", "type")
    }
    features["both_have_frames"] = 1.0 * (index.views["frames"].sizes(rows) * len(query.bags["frames"]) > 0)
    ours, theirs = cause_of(query.reading), index.table["cause"][rows]
    return features | {"other_cause": 1.0 * ((ours != NO_CAUSE) & (theirs != NO_CAUSE) & (theirs != ours))}


def _thread_and_history(index: Index, query: Query, rows: Rows, roots: Rows) -> Features:
    comments, threads = index.comments.on(rows, query.filed)

    def highest(values: Floats) -> Floats:
        by_thread = np.zeros(len(rows))
        np.maximum.at(by_thread, threads, values.astype(np.float64))
        return by_thread

    def best_comment(view: str) -> Floats:
        bag = query.profile.bags[view]
        if not len(bag):
            return np.zeros(len(rows))
        return highest(index.comments.views[view].vectors(comments).compare(bag).cosine)

    table = index.table
    now = float(table["filed"][-1:].sum()) if query.filed == AFTER_ALL_DATES else query.filed

    def log_days_since(times: Floats, of: Rows) -> Floats:
        guessed = np.abs(query.row - of) / ISSUES_A_DAY
        return np.log1p(np.where(times == UNDATED, guessed, np.maximum(now - times, 0) / DAY))

    filed, root_closed = table["filed"][rows], table["closed"][roots]
    return {
        "comment_words.cosine": best_comment("words"),
        "crash_in_comments": 1.0 * (best_comment("crash") > 0),
        "age": log_days_since(filed, rows),
        "open": 1.0 * (table["closed"][rows] > query.filed),
        "root_open": 1.0 * (root_closed > query.filed),
        "root_time_closed": log_days_since(root_closed, roots),
        "time_quiet": log_days_since(np.maximum(filed, highest(index.comments.table["posted"][comments])), rows),
        "reports": np.log(report_counts(index, roots, query)),
        "same_author": 1.0 * _by_same_person(index, query)[rows],
        "mentioned": 1.0 * are_among(table["number"][rows], np.array(query.profile.mentions)),
    }


def _by_same_person(index: Index, query: Query) -> Flags:
    """For every row, whether the query's reporter filed it."""
    same: Flags = index.table["author"] == query.author
    is_shared = np.count_nonzero(same) > max(SHARED_ACCOUNT_ISSUES, SHARED_ACCOUNT_SHARE * len(same))
    return same & (query.author != NO_AUTHOR and not is_shared)
