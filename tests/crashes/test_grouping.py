import pytest

from bot.crashes.grouping import group_fingerprints
from bot.store.crashes import Entry


@pytest.mark.parametrize(
    ("issues", "placed", "groups"),
    [
        ({1: ("a", None), 2: ("b", 1), 3: ("c", 2)}, [], ["abc"]),
        ({2: ("a", 1), 3: ("b", 1)}, [], ["ab"]),
        ({1: ("a", 2), 2: ("b", 1)}, [], ["ab"]),
        ({1: ("a", None), 2: ("b", None), 3: ("x", 1), 4: ("x", 2), 5: ("x", 2)}, [], ["bx"]),
        ({1: ("a", None), 2: ("b", 1), 3: ("c", 1)}, ["a", "bc"], ["bc"]),
        ({1: ("a", None), 2: ("b", 1)}, ["ac"], ["abc"]),
    ],
    ids=["chain", "original with no trace", "circle", "many causes", "root split off", "merged and marked"],
)
def test_which_fingerprints_are_one_problem(issues, placed, groups):
    entries = {number: Entry(*entry) for number, entry in issues.items()}

    assert group_fingerprints(entries, list(map(list, placed))) == list(map(list, groups))
