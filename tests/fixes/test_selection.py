import pytest

from classifier.answers import Match
from classifier.fixes import known_fixes
from classifier.issues import Issue
from tests.fixes.threads import maintainer, reporter, thread, user

NEW = Issue(9, "Export crashes")
SOLVED = thread(maintainer("You need to set `EXPORT_DIR`."), reporter("That worked, thanks!"), number=1)
UNSOLVED = thread(user("Same here."), number=2)


@pytest.mark.parametrize(
    ("issue", "confidence", "verdict", "shown"),
    [
        (SOLVED, 0.8, "duplicate", True),
        (SOLVED, 0.55, "related", True),
        (SOLVED, 0.25, "related", False),
        (SOLVED, 0.8, None, False),
        (UNSOLVED, 0.99, "duplicate", False),
    ],
)
def test_a_fix_is_shown_only_when_the_match_and_the_fix_are_likely(issue, confidence, verdict, shown):
    (fix,) = known_fixes(NEW, [Match("bench", issue, confidence, verdict)])
    assert fix.shown is shown


def test_the_best_comes_first_and_is_the_only_one_shown():
    matches = [Match("bench", issue, p, "duplicate") for issue, p in [(UNSOLVED, 0.9), (SOLVED, 0.8), (SOLVED, 0.7)]]
    fixes = known_fixes(NEW, matches)
    assert [(fix.thread, fix.shown) for fix in fixes] == [(SOLVED, True), (SOLVED, False), (UNSOLVED, False)]
    assert fixes[0].confidence / fixes[1].confidence == pytest.approx(0.8 / 0.7)


def test_a_fix_on_another_report_is_found_behind_a_long_thread():
    root = thread(*[user("Same here.")] * 50)
    best = known_fixes(NEW, [Match("bench", root, 0.9, "duplicate", other_reports=(SOLVED,))])[0]
    assert (best.thread, best.match, best.shown) == (SOLVED, root.number, True)


def test_matches_without_comments_offer_nothing():
    assert known_fixes(NEW, [Match("bench", thread(), 0.9, "duplicate")]) == ()


@pytest.mark.parametrize(("body", "shown"), [("I ran kiln  reset --all, in vain.", False), ("I ran kiln.", True)])
def test_a_reporter_is_not_told_what_they_have_tried(body, shown):
    solved = thread(maintainer("Please run:\n```sh\nkiln reset --all\n```"), reporter("That worked, thanks!"))

    (fix,) = known_fixes(Issue(9, "Export crashes", body), [Match("bench", solved, 0.9, "duplicate")])

    assert fix.shown is shown
