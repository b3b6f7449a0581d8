import pytest

from classifier.patterns import matches_any


@pytest.mark.parametrize(
    ("pattern", "matching", "other"),
    [("[area] *", "[Area] Audio", "a audio"), ("*[bot]", "renovate[bot]", "robert"), ("p?", "P1", "P10")],
)
def test_only_the_star_and_the_question_mark_are_special(pattern, matching, other):
    assert matches_any(matching, [pattern])
    assert not matches_any(other, [pattern])
