"""What is read from a report and its reporter's replies. All reports are made up."""

import pytest

from tests.answer.damper import TRACE
from tests.support.trackers import Tracker, read_report, report, said


@pytest.mark.parametrize(
    ("title", "is_tracking"),
    [
        ("Tracking issue: plugins", True),
        ("[meta] Windows", True),
        ("Meta: Windows", True),
        ("Meta-issue for glazes", True),
        ("Python 3.14 support tracker", True),
        ("Implement the glaze rules ☂️", True),
        ("Cannot copy out of meta tensor", False),
        ("meta-data is lost on export", False),
        ("The tracker position is off by one", False),
    ],
)
def test_a_tracking_issue_is_known_by_its_title(title, is_tracking):
    assert read_report(report(1, title)).is_tracking == is_tracking


@pytest.mark.parametrize(
    ("body", "is_split_off"),
    [
        ("Split off from #12.", True),
        ("I split this out of #12.", True),
        ("A follow-up to https://example.org/octo/kiln/issues/12", True),
        ("Part of #12", True),
        ("The train split is empty, as in #12.", False),
        ("The extracted files are empty, like #12", False),
        ("Part of the file is lost. See #12.", False),
    ],
)
def test_a_deliberate_part_of_another_issue(body, is_split_off):
    assert read_report(report(20, "Export", body)).is_split_off == is_split_off


@pytest.mark.parametrize(("author", "counts"), [("user-1000", True), ("user-2", False)])
def test_a_traceback_in_the_reporters_reply_is_the_reports_crash(author, counts):
    tracker = Tracker([report(1000, "It stops")])

    tracker.add(report(1000, "It stops", comments=(said(author, TRACE),)))

    fingerprint = read_report(report(1, "", TRACE)).reading.fingerprint
    assert tracker.model.crashes() == ({1000: fingerprint} if counts else {})


def test_a_link_in_a_reply_is_not_cited_as_it_may_only_repeat_the_bot():
    issue = report(20, "Like #11", "And #12", comments=(said("user-20", "Is it #13?"),))

    assert read_report(issue).cited() == {11, 12}


@pytest.mark.parametrize(("repo", "cited"), [("kiln", {7}), ("github:octo/kiln", set())])
def test_any_address_may_be_a_projects_own_unless_its_owner_is_known(repo, cited):
    issue = report(9, "Smoke", "Like https://example.org/potters/kiln/issues/7")

    assert read_report(issue, repo, aliases=frozenset({"old.example.org"})).cited() == cited
