import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.changes.keys import keys_of
from classifier.changes.links import backported_by, closed_by, mentioned_in, reverted_by
from classifier.fixes.sources.pull_requests import source_in
from classifier.project import Change

HOME = "octo/widgets"


@pytest.mark.parametrize(
    ("body", "closed"),
    [
        ("Fixes #7", [7]),
        ("Guards the size.\n\n**Closes:** #7, #8 and #9. See #10.", [7, 8, 9]),
        ("resolves [#7](https://example.org/octo/widgets/issues/7)", [7]),
        ("Closes https://example.org/octo/widgets/-/issues/7", [7]),
        ("修复了 #7", [7]),
        ("Fixes octo/core#7, fixes https://example.org/octo/core/issues/8", []),
        ("This does not fix #7, and partially fixes #8.", []),
        ("<!-- For example: Fixes #123 -->\n```\nfix #4\n```", []),
        ("It prefixes #7", []),
    ],
)
def test_closing_words(body, closed):
    assert closed_by("Guard", body, HOME) == closed


@pytest.mark.parametrize(
    ("title", "body", "reverted", "backported"),
    [
        ('Revert "Guard the size"', "Reverts octo/widgets#8", [8], []),
        ('Revert "Guard the size (#8)"', "", [8], []),
        ("Undo", "It broke Windows. This reverts merge request !8", [8], []),
        ("Guard", "Should we revert #8 instead?", [], []),
        ("[1.x] Guard", "Backport of #8", [], [8]),
        ("Backport PR #8 on branch 1.x", "", [], [8]),
    ],
)
def test_reverts_and_backports(title, body, reverted, backported):
    assert (reverted_by(title, body, HOME), backported_by(title, body, HOME)) == (reverted, backported)


@pytest.mark.parametrize(
    ("body", "quoted"),
    [
        ("Guards it.\n\n### Workaround\n\nSet `size=1`.\n\n### Checklist\n\n- [x] Tests", "Set `size=1`."),
        (
            "Until this is released, pin it:\n\n```\nw==1.0\n```\n\nFixes #7",
            "Until this is released, pin it:\n\n```\nw==1.0\n```",
        ),
        ("This is a workaround for a bug in the compiler.", None),
        ("### Workaround\n\n<!-- If there is one -->\n\nN/A", None),
    ],
)
def test_a_workaround_is_advice_to_users_and_not_the_change_itself(body, quoted):
    source = source_in(Change(8, "Guard", body))
    assert (source and source.text) == quoted


PIECES = ["Fixes ", "#7", "!8", "octo/core", "<!--", "-->", "```", "\n", " ", "Revert ", '"', "KeyError: ", "修复", "x"]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=15).map("".join))
def test_whatever_is_closed_or_reverted_is_mentioned(body):
    linked = {*closed_by("", body, HOME), *reverted_by("", body, HOME)}
    assert linked <= set(mentioned_in("", body, HOME))
    assert {f"mentions:{number}" for number in linked} <= keys_of(Change(9, "", body), HOME)
