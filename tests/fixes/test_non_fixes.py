import pytest

from classifier.fixes import find_solution
from tests.fixes.threads import maintainer, reporter, thread


@pytest.mark.parametrize(
    "body",
    [
        "_Issue #31 has been merged into this issue._",
        "#31 was merged into this one.",
        "A smaller test case:\n\n```\nexport(None)\n```",
    ],
)
def test_a_notice_of_a_duplicate_or_a_test_case_is_no_fix(body):
    solution = find_solution(thread(maintainer(body), reporter("Great, thanks!")))

    assert not solution.shown
    assert not solution.fixed_in


@pytest.mark.parametrize("body", ["#31 has been merged into main.", "Fixed in #31, which adds a test case."])
def test_a_merged_change_is_a_fix(body):
    solution = find_solution(thread(maintainer(body), reporter("Great, thanks!")))

    assert solution.shown
    assert [change.reference for change in solution.fixed_in] == ["31"]
