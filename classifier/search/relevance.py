"""Score earlier issues by how well their text covers a query's keywords. Age and state play no part."""

import json
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np

from classifier.duplicates.candidates import best
from classifier.duplicates.index import Index, Query
from classifier.duplicates.profile import error_bag
from classifier.duplicates.storage import Floats, Rows
from classifier.duplicates.weights import Linear
from classifier.search.keywords import Keyword, keywords_of
from classifier.text.terms import Bag, weighted_bag

CANDIDATES_BY_VIEW = {"words": 70, "title": 30, "gloss": 30, "title_gloss": 15}
CANDIDATES_BY_ERROR = 15
# BM25's saturation, for a term frequency that is divided by the length of the issue's TF-IDF vector.
SATURATION = 0.15
# An issue's score is compared with the mean of this many best ones.
RIVALS = 10
SMOOTHING = 0.05
LONGEST_FRAGMENT = 400
# A word or two name a topic, and are no quotation from an error.
FEWEST_FRAGMENT_WORDS = 3


@cache
def shipped_weights() -> Linear:
    """The features' weights in the log-odds that an issue answers a question, fitted by scripts/fit_search.py."""
    weights: Linear = json.loads(files(__package__).joinpath("weights.json").read_bytes())
    return weights


def compare_text(index: Index, query: Query, also: Sequence[int] = ()) -> tuple[Rows, dict[str, Floats]] | None:
    """Retrieve candidates for a query, `also` among them, and compute their features. None if there are none."""
    title, _, body = query.profile.text.partition("\n")
    keywords = keywords_of(index, title, body)
    if not keywords:
        return None
    rows = np.union1d(_candidates(index, query, keywords), np.array(also, np.intp))
    return (rows, _features(index, query, keywords, rows)) if len(rows) else None


def _candidates(index: Index, query: Query, keywords: Sequence[Keyword]) -> Rows:
    terms = np.concatenate([keyword.synonyms.terms for keyword in keywords])
    sizes = [len(keyword.synonyms) for keyword in keywords]
    weights = np.repeat([keyword.weight for keyword in keywords] / np.sqrt(sizes), sizes)
    searches = [("errors", _error_phrases(query), CANDIDATES_BY_ERROR)]
    for name, count in CANDIDATES_BY_VIEW.items():
        # A view multiplies by each term's own rarity, which would favour a word's most unusual translation.
        evened = (weights / index.views[name].rarity(terms)).astype(np.float32)
        searches.append((name, weighted_bag(terms, evened), count))
    found = []
    for name, bag, count in searches:
        rows, scores = index.views[name].search(bag)
        earlier = index.precede(rows, query)
        found.append(best(rows[earlier], scores[earlier], count))
    return np.concatenate(found)


def _features(index: Index, query: Query, keywords: Sequence[Keyword], rows: Rows) -> dict[str, Floats]:
    weights = np.array([keyword.weight for keyword in keywords])
    shares = weights / weights.sum()
    in_text = _prominence(index, keywords, rows, ("words", "gloss"))
    in_title = _prominence(index, keywords, rows, ("title", "title_gloss"))
    frequency = np.sqrt(in_text) / [[keyword.rarity] for keyword in keywords]
    bm25 = weights @ (frequency / (frequency + SATURATION))
    rivals = np.sort(bm25)[-RIVALS:].sum() / RIVALS
    return {
        "constant": np.ones(len(rows)),
        "bm25_lead": (bm25 - rivals) / np.sqrt(weights.sum()),
        "query_in_text": np.log(shares @ (in_text > 0) + SMOOTHING),
        "keywords_found": np.log1p((in_text > 0).sum(axis=0)),
        "query_in_title": shares @ (in_title > 0),
        "title_in_query": np.minimum(in_title.sum(axis=0), 1),
        "query_unknown": np.full(len(rows), shares @ [keyword.is_unknown for keyword in keywords]),
        # Squared, as half of an error's phrases are often those of another error.
        "query_in_errors": index.views["errors"].vectors(rows).compare(_error_phrases(query)).of_query ** 2,
    }


def _prominence(index: Index, keywords: Sequence[Keyword], rows: Rows, views: Sequence[str]) -> Floats:
    """For each keyword and issue, the share of the issue's squared TF-IDF weight that lies on that keyword."""
    prominence = np.zeros((len(keywords), len(rows)))
    for name in views:
        if index.views[name].sizes(rows).any():
            shares = index.views[name].vectors(rows).shares_on([keyword.synonyms for keyword in keywords])
            np.maximum(prominence, shares, out=prominence)
    return prominence


def _error_phrases(query: Query) -> Bag:
    """The words and word pairs of the query's main error, or of its text taken as a fragment of one."""
    errors, text = query.profile.errors, query.profile.text[:LONGEST_FRAGMENT]
    return error_bag(errors[:1] or ([text] if len(text.split()) >= FEWEST_FRAGMENT_WORDS else []))
