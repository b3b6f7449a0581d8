"""Searching other repositories, some of which hold copies of this one's issues."""

from dataclasses import replace

import pytest

from classifier.issues import Comment
from tests.support.trackers import Tracker, day, report, traceback

TITLE = "Firing stops with an error about the glaze"
ERROR = "ValueError: glaze thickness must be given for every shelf in the kiln"
ORIGINAL = report(1000, TITLE, "It stops every time.\n" + traceback(ERROR, "fire", "glaze"))
ANOTHER_REPORT = report(1005, TITLE, "Since Monday:\n" + traceback(ERROR, "fire", "glaze", home="/opt/conda", line=77))


def copy_of(issue, number, banner=""):
    return replace(issue, number=number, body=banner + issue.body, author="importer", created_at=day(2))


def named(found):
    return [(match.repo, match.issue.number) for match in found.named_matches]


@pytest.mark.parametrize("banner", ["", "*Created by: user-1000*\n\n"])
def test_a_mirrored_copy_is_not_a_duplicate_of_its_source(banner):
    assert Tracker().answer(copy_of(ORIGINAL, 7, banner), Tracker([ORIGINAL], "source")).matches == ()


def test_another_persons_report_under_the_same_title_is_a_duplicate():
    assert named(Tracker().answer(ANOTHER_REPORT, Tracker([ORIGINAL], "source"))) == [("source", 1000)]


def test_a_copy_whose_source_was_marked_as_a_duplicate_gets_that_original():
    earlier = replace(ANOTHER_REPORT, number=990, created_at=day(-10))
    source = Tracker([earlier, replace(ORIGINAL, state="closed", duplicate_of=990)], "source")

    assert named(Tracker().answer(copy_of(ORIGINAL, 7), source)) == [("source", 990)]


@pytest.mark.parametrize("answered_in", ["home", "source"])
def test_an_issue_and_its_copy_are_named_once_by_the_longer_thread(answered_in):
    threads = {"home": (), "source": ()} | {answered_in: (Comment("Set a thickness for each shelf."),)}
    home = Tracker([replace(copy_of(ORIGINAL, 7), comments=threads["home"])], "home")
    source = Tracker([replace(ORIGINAL, comments=threads["source"])], "source")

    assert [repo for repo, _ in named(home.answer(ANOTHER_REPORT, source))] == [answered_in]


def test_an_upstream_issue_may_have_the_new_issues_number():
    source = Tracker([ORIGINAL], "source")

    assert named(Tracker().answer(replace(ANOTHER_REPORT, number=1000), source)) == [("source", 1000)]
