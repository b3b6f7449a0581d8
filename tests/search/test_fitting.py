"""The script that fits the search's weights."""

from classifier.search.relevance import shipped_weights
from scripts import fit_search
from tests.support.trackers import SAMPLE


def test_the_fit_gives_every_shipped_weight_and_favours_the_best_text():
    weights = fit_search.fit({"sample": fit_search.indexed(SAMPLE)})

    assert weights.keys() == shipped_weights().keys()
    assert weights["bm25_lead"] > 0
