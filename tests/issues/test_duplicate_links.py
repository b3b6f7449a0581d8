import pytest

from bot.issues.duplicate_links import claimed_original, original_of
from classifier.issues import Comment, Issue


@pytest.mark.parametrize(
    "text",
    [
        "Duplicate of #12",
        "Thanks! Closing as a dupe of #12.",
        "Is it slow too? Anyway, this duplicates #12.",
        "dup of https://example.org/Octo/widgets/issues/12",
        "与 #12 重复",
        "和#12重复了，关闭。",
        "重复问题，请见 #12",
        "重复于#12",
        "Closing as a duplicate of #12, please don't open new ones",
        "This is a duplicate of #12, could you follow up there?",
        "Duplicate of [#12](https://example.org/octo/widgets/issues/12)",
        "Duplicate of https://example.org/octo/widgets/-/issues/12",
        "Duplicate of octo/widgets#12",
        "Duplicate of **#12**",
        "重复提交了，请看 #12",
        "这是重复问题，见 #12",
    ],
)
def test_claims(text):
    assert claimed_original(text, "octo/widgets") == 12


@pytest.mark.parametrize(
    "text",
    [
        "Not a duplicate of #12",
        "This isn't a dupe of #12.",
        "Is this a duplicate of #12?",
        "Possibly a duplicate of #12",
        "> Duplicate of #12\n\nI disagree",
        "Duplicate of other/project#12",
        "Duplicate of https://example.org/other/project/issues/12",
        "#12 is a duplicate of this one",
        "是否与 #12 重复",
        "与 #12 不重复",
        "Duplicate of #12, maybe",
        "Fixed by removing the duplicates: #12",
        "The duplicate issue #12 was closed in favour of this one",
        "修复了数据重复的问题，见 #12",
        "已修复日志重复问题 #12",
    ],
)
def test_what_is_no_claim(text):
    assert claimed_original(text, "octo/widgets") is None


@pytest.mark.parametrize(
    ("author", "role", "state", "original"),
    [
        ("m", "MEMBER", "closed", 12),
        ("reporter", "NONE", "closed", 12),
        ("reporter", "NONE", "open", None),
        ("x", "NONE", "closed", None),
    ],
)
def test_who_may_claim(author, role, state, original):
    issue = Issue(20, "t", author="reporter", state=state)

    assert original_of(issue, [Comment("Duplicate of #12", author, role)], "octo/widgets") == original
