import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.answers import FixedIn
from classifier.fixes import find_solution
from classifier.issues import Comment, Issue
from tests.fixes.threads import maintainer, reporter, thread, user

ADVICE = "You need to set `EXPORT_DIR` to a folder that exists."


def anonymous(*bodies):
    return Issue(1, "Crash on start", comments=tuple(map(Comment, bodies)))


def test_a_thread_without_comments_has_no_solution():
    assert find_solution(thread()) is None


@pytest.mark.parametrize(
    "own_fix",
    [
        "I finally found the cause. After I downgraded widgets from 3.2 to 3.0 it runs fine.",
        "找到原因了，是版本不兼容，把 widgets 降级到 3.0 就可以了。",
    ],
)
def test_wording_alone_finds_the_fix_when_authors_and_state_are_unknown(own_fix):
    solution = find_solution(anonymous("Same error here. Did you solve it?", "I will look into it.", own_fix))
    assert (solution.comment, solution.shown, solution.confirmed_by) == (2, True, None)


def test_confirmed_advice_beats_refuted_advice():
    solution = find_solution(
        thread(
            user("Try `pip install -U widgets`."),
            reporter("That didn't work, I still get the error."),
            maintainer(ADVICE),
            reporter("That worked, thanks!"),
        )
    )
    assert (solution.comment, solution.shown, solution.confirmed_by) == (2, True, "reporter")


def test_a_chinese_thread():
    solution = find_solution(
        thread(user("同问"), maintainer("请把配置里的 `port` 改成 8081 再重启。"), reporter("可以了，谢谢！"))
    )
    assert (solution.comment, solution.shown, solution.confirmed_by) == (1, True, "reporter")


def test_thanks_go_to_the_comment_that_they_quote():
    thanks = reporter(f"> {ADVICE}\n\nThis works, thank you")
    solution = find_solution(thread(user(ADVICE), user("You could reinstall `widgets`.", "other"), thanks))
    assert (solution.comment, solution.confirmed_by) == (0, "reporter")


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
    solution = find_solution(thread(user(ADVICE), reply))
    assert (solution.comment, solution.confirmed_by) == (0, confirmed_by)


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
    assert not find_solution(thread(maintainer(body), reporter("Thanks, it works!"))).shown


def test_a_discussion_is_not_shown():
    talk = maintainer("I think we should move `Exporter` out of `core`, but I am not sure."), user("I agree.")
    assert not find_solution(thread(*talk)).shown


def test_a_liked_fix_is_found_in_the_middle_of_a_long_thread():
    noise = [user("Same issue here.", f"user{n}") for n in range(150)]
    solution = find_solution(thread(*noise, user(ADVICE, reactions=40), reporter("It works, thanks"), *noise))
    assert (solution.comment, solution.confirmed_by) == (150, "reporter")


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
        ("Please upgrade to 2.4.", [("version", "2.4")]),
        ("Fixed by https://github.com/other/thing/pull/123", []),
        ("Fixed by other/thing#123", []),
        ("Was this fixed by #123?", []),
        ("This is not fixed in 2.4.", []),
        ("It will be fixed in 2.4.", []),
        ("I solved it by using 1.0", []),
        ("Added a test in 9f2c1ab", []),
        ("Please upgrade cmake to 3.13.", []),
    ],
)
def test_fixed_in(body, expected):
    solution = find_solution(thread(maintainer(body), url="https://github.com/octo/widgets/issues/7"))
    assert solution.fixed_in == tuple(FixedIn(*pair) for pair in expected)


def test_a_named_change_is_worth_showing():
    assert find_solution(thread(user("Same here"), maintainer("Fixed by #123."))).shown


def test_a_disputed_change_is_forgotten():
    comments = maintainer("Fixed by #1."), reporter("It still crashes."), maintainer("Fixed by #2.")
    assert find_solution(thread(*comments)).fixed_in == (FixedIn("pull", "2"),)


PIECES = ["```", "~~~", "\n", "\r", "> ", "    ", "Hi ", "@a ", "Thanks", ". ", "fixed in ", "#1", "2.4", "解决", "- "]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.lists(st.sampled_from(PIECES) | st.text(max_size=4)).map("".join), min_size=1, max_size=4))
def test_any_thread_gets_a_sound_answer(bodies):
    solution = find_solution(anonymous(*bodies))
    assert 0 <= solution.comment < len(bodies)
    assert 0 <= solution.confidence <= 1
    assert solution.excerpt.strip() or not solution.shown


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
    solution = find_solution(thread(maintainer("Try this: `pip install foo==1.2`"), *map(reporter, replies)))

    assert (solution.shown, solution.confirmed_by) == (False, None)
