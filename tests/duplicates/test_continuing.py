"""However an index comes about, it holds the same."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.issues.conversion import as_issue
from bot.models.cores import on_cores
from classifier.batches import Batches
from classifier.duplicates.index import Index
from classifier.duplicates.learning import build_index, learn_templates
from classifier.model import DEFAULTS
from classifier.text.terms import token_terms, tokens, words
from tests.support.samples import TRACKER

SAMPLE = [replace(as_issue(record), duplicate_of=None) for record in TRACKER]
ISSUES = [replace(SAMPLE[n % len(SAMPLE)], number=n + 1) for n in range(450)]


def contents(index):
    return {name: array.tobytes() for name, array in index.to_arrays().items() if "buckets" not in name}


def built(issues, earlier=None, changed=(), **batching):
    return build_index(issues, DEFAULTS, Batches(**batching), earlier, changed)


@pytest.mark.slow
def test_batches_on_two_cores_give_what_adding_each_issue_gives():
    one_by_one = Index.empty()
    learn_templates(one_by_one, ISSUES, Batches())
    for issue in ISSUES:
        one_by_one.add(issue, DEFAULTS)
    assert contents(built(ISSUES, map=on_cores(2))) == contents(one_by_one)


def test_an_issue_is_read_again_once_its_lines_prove_to_be_a_template():
    issues = [replace(issue, body=f"Kindly fill in every zebra below.\n{issue.body}") for issue in ISSUES[:40]]
    issues[2:30], zebra = ISSUES[2:30], words("zebra")
    earlier = built(issues[:30])
    assert earlier.views["words"].frequency(zebra) == 2

    continued = built(issues, earlier)

    assert continued is earlier
    assert continued.views["words"].frequency(zebra) == 0


def test_older_issues_or_many_deletions_start_the_index_afresh():
    for before, after in ((ISSUES[5:20], ISSUES[:20]), (ISSUES[:20], ISSUES[5:20])):
        assert contents(built(after, built(before))) == contents(built(after))


@given(st.text(st.sampled_from("aZ_9 .-é训练—\u00a0\n"), max_size=90) | st.text(max_size=30))
def test_words_are_the_terms_of_each_token(text):
    assert np.array_equal(words(text), [term for token in tokens(text) for term in token_terms(token)])
