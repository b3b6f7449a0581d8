"""Terms, their glosses, and the stretches that two texts share."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.text import gloss
from classifier.text.passage import Passage, shared_stretches
from classifier.text.terms import token_terms, tokens, words


@given(st.text(st.sampled_from("aZ_9 .-é训练—\u00a0\n"), max_size=90) | st.text(max_size=30))
def test_words_are_the_terms_of_each_token(text):
    assert np.array_equal(words(text), [term for token in tokens(text) for term in token_terms(token)])


@pytest.mark.parametrize(("chinese", "english"), [("显存", "gpu memory"), ("緩存", "caching"), ("但是", "")])
def test_a_word_is_glossed_in_its_software_sense(chinese, english):
    assert gloss.glossed(chinese).terms.tolist() == [token_terms(word)[0] for word in english.split()]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(*[st.text("ab_ß1 .'\n缓存İ", max_size=20)] * 2)
def test_a_shared_stretch_stands_in_the_other_text(text, other):
    def letters(piece):
        return re.sub(r"[\W_]+", "", piece.casefold())

    for start, end in shared_stretches(text, Passage(other)):
        assert letters(text[start:end])
        assert letters(text[start:end]) in letters(other)
