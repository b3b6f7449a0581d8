from datetime import timedelta

import pytest

from classifier.fixes.model import FixedIn, Standing
from classifier.fixes.resolution import resolve
from classifier.issues import Issue
from tests.fixes.threads import CLOSED_AT, REPO, maintainer, reporter, thread, user
from tests.support.trackers import Tracker, read_report

RELEASED = thread(maintainer("Fixed in 2.4."))
MERGED = thread(maintainer("Fixed by #12."), body="widgets 2.2")
ADVISED = thread(maintainer("You need to set `EXPORT_DIR`."), reporter("Thanks, it is fixed now."))


def standing_of(body, past, repo=REPO, days_later=30, others=()):
    issue = Issue(90, "Export crashes", body, created_at=CLOSED_AT + timedelta(days=days_later))
    tracker = Tracker([past, *others], repo).view
    problem = tracker.problem([it.number for it in (past, *others)])
    return resolve(tracker.case(read_report(issue, repo), problem)).standing


@pytest.mark.parametrize("repo", [REPO, "bench"])
def test_an_old_install_is_outdated(repo):
    expected = Standing("outdated", (FixedIn("version", "2.4"),), "2.3", fixed_at=CLOSED_AT)
    assert standing_of("Python 3.11, widgets 2.3", RELEASED, repo) == expected


def test_a_version_that_is_named_for_its_year_is_not_compared_with_one_that_is_not():
    past = thread(maintainer("Fixed in 2025.8.0."))

    assert [standing_of(f"widgets=={it}", past).kind for it in ("0.3.1", "2025.7.0")] == ["fixed", "outdated"]


def test_a_fix_in_another_package_is_compared_with_that_package():
    past = thread(maintainer("This was fixed in numpy 1.24."))
    expected = Standing("outdated", (FixedIn("version", "1.24", "numpy"),), "1.23", fixed_at=CLOSED_AT)
    assert standing_of("widgets==2.3\nnumpy==1.23", past) == expected
    assert standing_of("widgets==0.3, with numpy", past).kind == "fixed"
    assert standing_of("widgets==2.3\nnumpy==1.24", past).kind == "regression"


@pytest.mark.parametrize("body", ["widgets==0.3", "widgets==2.3", "Version: 0.3"])
def test_another_packages_version_is_never_compared_with_the_projects(body):
    standing = standing_of(body, thread(maintainer("This was fixed in numpy 1.24.")))

    assert standing.kind not in ("outdated", "regression")


@pytest.mark.parametrize(
    ("body", "past", "kind"),
    [
        ("", thread(maintainer("Fixed in 2.4."), state="open"), "open"),
        ("", thread(maintainer("Fixed in 2.4."), state_reason="not_planned"), "closed"),
        ("", thread(), "closed"),
        ("widgets 2.2", thread(user("Rolling back to 2.3 fixed it.")), "closed"),
        ("widgets 2.3", thread(maintainer("Fixed in 2.4."), title="Tracking issue: exports"), "closed"),
        ("", thread(user("Same here."), maintainer("Closing as stale.")), "closed"),
        ("widgets 2.4.0", RELEASED, "regression"),
        ("", RELEASED, "fixed"),
        ("widgets 2.3", MERGED, "fixed"),
        ("widgets 2.2", MERGED, "fixed"),
        ("", thread(maintainer("This has been fixed.")), "fixed"),
        ("", thread(maintainer("This can be fixed later.")), "closed"),
        ("", thread(maintainer("It doesn't seem to be properly fixed in the beta.")), "closed"),
        ("widgets 2.5", ADVISED, "closed"),
        ("widgets 2.3", thread(maintainer("Please upgrade to 2.4."), reporter("It works, thanks")), "outdated"),
        ("widgets 2.5", thread(maintainer("Please upgrade to 2.4."), reporter("It works, thanks")), "closed"),
        ("widgets 2.3", thread(maintainer("Fixed in 2.4, and also released in 1.9.1.")), "fixed"),
    ],
)
def test_kind(body, past, kind):
    assert standing_of(body, past).kind == kind


def test_a_report_filed_before_the_fix_is_no_regression():
    assert standing_of("", RELEASED, days_later=-1).kind == "fixed"


def test_the_release_may_be_named_on_another_report():
    assert standing_of("widgets 2.3", thread(number=6), others=(RELEASED,)).kind == "outdated"
