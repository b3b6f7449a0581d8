import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.fixes.model import FixedIn
from classifier.fixes.threads.excerpt import excerpt_of
from classifier.issues import Comment, Issue
from tests.fixes.threads import claimed_in, maintainer, reporter, solution_of, thread, user

ADVICE = "You need to set `EXPORT_DIR` to a folder that exists."


def anonymous(*bodies):
    return Issue(1, "Crash on start", comments=tuple(map(Comment, bodies)))


def test_a_thread_without_comments_has_no_solution():
    assert solution_of(thread()) is None


@pytest.mark.parametrize(
    "own_fix",
    [
        "I finally found the cause. After I downgraded widgets from 3.2 to 3.0 it runs fine.",
        "找到原因了，是版本不兼容，把 widgets 降级到 3.0 就可以了。",
    ],
)
def test_wording_alone_finds_the_fix_when_authors_and_state_are_unknown(own_fix):
    solution = solution_of(anonymous("Same error here. Did you solve it?", "I will look into it.", own_fix))
    assert (solution.comment.position, solution.is_likely, solution.confirmed_by) == (2, True, None)


def test_confirmed_advice_beats_refuted_advice():
    solution = solution_of(
        thread(
            user("Try `pip install -U widgets`."),
            reporter("That didn't work, I still get the error."),
            maintainer(ADVICE),
            reporter("That worked, thanks!"),
        )
    )
    assert (solution.comment.position, solution.is_likely, solution.confirmed_by) == (2, True, "reporter")


def test_a_chinese_thread():
    solution = solution_of(
        thread(user("同问"), maintainer("请把配置里的 `port` 改成 8081 再重启。"), reporter("可以了，谢谢！"))
    )
    assert (solution.comment.position, solution.is_likely, solution.confirmed_by) == (1, True, "reporter")


def test_thanks_go_to_the_comment_that_they_quote():
    thanks = reporter(f"> {ADVICE}\n\nThis works, thank you")
    solution = solution_of(thread(user(ADVICE), user("You could reinstall `widgets`.", "other"), thanks))
    assert (solution.comment.position, solution.confirmed_by) == (0, "reporter")


@pytest.mark.parametrize(
    ("reply", "confirmed_by"),
    [
        (reporter("It works now."), "reporter"),
        (maintainer("That worked on our CI too."), "maintainer"),
        (user("Solved my problem!", "other"), "others"),
        (reporter("Thanks, I will try it."), None),
        (reporter("Not sure if that works."), None),
        (reporter("It is not solved."), None),
        (reporter("还没解决"), None),
        (user("Has this been solved?", "other"), None),
        (user("Works for me."), None),
        (Comment("It works."), None),
    ],
)
def test_who_confirmed(reply, confirmed_by):
    solution = solution_of(thread(user(ADVICE), reply))
    assert (solution.comment.position, solution.confirmed_by) == (0, confirmed_by)


@pytest.mark.parametrize(
    "body",
    [
        "Fixed.",
        "This has been fixed, closing.",
        "Done.",
        "Duplicate of #12",
        "Closing in favor of #12, you can follow it there.",
        "Closing as stale. You can reopen it if needed.",
        "Same here, any update?",
        "已修复",
        "> You need to set `EXPORT_DIR`.",
        "",
    ],
)
def test_nothing_to_quote_is_not_shown_however_it_was_received(body):
    assert not solution_of(thread(maintainer(body), reporter("Thanks, it works!"))).is_likely


def test_a_discussion_is_not_shown():
    talk = maintainer("I think we should move `Exporter` out of `core`, but I am not sure."), user("I agree.")
    assert not solution_of(thread(*talk)).is_likely


def test_a_liked_fix_is_found_in_the_middle_of_a_long_thread():
    noise = [user("Same issue here.", f"user{n}") for n in range(150)]
    solution = solution_of(thread(*noise, user(ADVICE, reactions=40), reporter("It works, thanks"), *noise))
    assert (solution.comment.position, solution.confirmed_by) == (150, "reporter")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Fixed by #123.", [("pull", "123")]),
        ("This was resolved on master in PR 123", [("pull", "123")]),
        ("Closed by https://github.com/octo/widgets/pull/123", [("pull", "123")]),
        ("#123 has been merged.", [("pull", "123")]),
        ("Fixed in 9f2c1ab77d0e", [("commit", "9f2c1ab")]),
        ("Fixed in https://github.com/octo/widgets/commit/9f2c1ab77d0e.", [("commit", "9f2c1ab")]),
        ("Fixed in v2.4.1.", [("version", "2.4.1")]),
        ("Fixed by #123, released in version 2.4", [("pull", "123"), ("version", "2.4")]),
        ("已在2.4版本中修复", [("version", "2.4")]),
        ("Fixed by https://github.com/other/thing/pull/123", []),
        ("Fixed by other/thing#123", []),
        ("Was this fixed by #123?", []),
        ("This is not fixed in 2.4.", []),
        ("It will be fixed in 2.4.", []),
        ("I solved it by using 1.0", []),
        ("Added a test in 9f2c1ab", []),
        ("Fixed in numpy 1.24.", [("version", "1.24", "numpy")]),
        ("Fixed in widgets 2.4.", [("version", "2.4")]),
    ],
)
def test_fixed_in(body, expected):
    assert claimed_in(thread(maintainer(body))) == [FixedIn(*each) for each in expected]


@pytest.mark.parametrize(
    ("body", "expected"), [("Please upgrade to 2.4.", ("2.4",)), ("Please upgrade cmake to 3.13.", ("3.13", "cmake"))]
)
def test_advice_to_upgrade_counts_once_it_has_solved_the_thread(body, expected):
    assert claimed_in(thread(maintainer(body), reporter("It works, thanks"))) == [FixedIn("version", *expected)]
    assert claimed_in(thread(maintainer(body), reporter("That did not help."))) == []


def test_a_named_change_is_worth_showing():
    assert solution_of(thread(user("Same here"), maintainer("Fixed by #123."))).is_likely


def test_a_disputed_change_is_forgotten():
    comments = maintainer("Fixed by #1."), reporter("It still crashes."), maintainer("Fixed by #2.")
    assert claimed_in(thread(*comments)) == [FixedIn("pull", "2")]


PIECES = ["```", "~~~", "\n", "\r", "> ", "    ", "Hi ", "@a ", "Thanks", ". ", "fixed in ", "#1", "2.4", "解决", "- "]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.lists(st.sampled_from(PIECES) | st.text(max_size=4)).map("".join), min_size=1, max_size=4))
def test_any_thread_gets_a_sound_answer(bodies):
    solution = solution_of(anonymous(*bodies))
    assert 0 <= solution.comment.position < len(bodies)
    assert 0 <= solution.confidence <= 1
    assert excerpt_of(solution.comment.raw.body).strip() or not solution.is_likely


@pytest.mark.parametrize(
    "replies",
    [
        ["Thanks, but that didn't work."],
        ["Nope."],
        ["Tried it, no change."],
        ["谢谢，试了还是不行"],
        ["问题没有解决"],
        ["That worked, thanks!", "Spoke too soon, it still crashes."],
    ],
)
def test_a_fix_that_its_reporter_refuted_is_neither_shown_nor_confirmed(replies):
    solution = solution_of(thread(maintainer("Try this: `pip install foo==1.2`"), *map(reporter, replies)))

    assert (solution.is_likely, solution.confirmed_by) == (False, None)


@pytest.mark.parametrize(
    "body",
    [
        "_Issue #31 has been merged into this issue._",
        "#31 was merged into this one.",
        "A smaller test case:\n\n```\nexport(None)\n```",
    ],
)
def test_a_notice_of_a_duplicate_or_a_test_case_is_no_fix(body):
    past = thread(maintainer(body), reporter("Great, thanks!"))

    assert not solution_of(past).is_likely
    assert not claimed_in(past)


@pytest.mark.parametrize("body", ["#31 has been merged into main.", "Fixed in #31, which adds a test case."])
def test_a_merged_change_is_a_fix(body):
    past = thread(maintainer(body), reporter("Great, thanks!"))

    assert solution_of(past).is_likely
    assert [change.reference for change in claimed_in(past)] == ["31"]
