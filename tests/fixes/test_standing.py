from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.answers import FixedIn, Match, Standing
from classifier.fixes import standing
from classifier.fixes.versions import VERSION, is_older, project_version
from classifier.issues import Issue
from tests.fixes.threads import CLOSED_AT, maintainer, reporter, thread, user

REPO = "github:octo/widgets"
RELEASED = thread(maintainer("Fixed in 2.4."))
MERGED = thread(maintainer("Fixed by #12."), body="widgets 2.2")
ADVISED = thread(maintainer("You need to set `EXPORT_DIR`."), reporter("Thanks, it is fixed now."))


def standing_of(body, past, repo=REPO, days_later=30, others=()):
    issue = Issue(90, "Export crashes", body, created_at=CLOSED_AT + timedelta(days=days_later))
    return standing(issue, Match(repo, past, 0.9, "duplicate", other_reports=others))


@pytest.mark.parametrize(
    ("body", "version"),
    [
        ("pip install widgets==2.3", "2.3"),
        ("pip install widgets-gpu==2.3.post85", "2.3.post85"),
        ("numpy      1.26.4\nwidgets    2.3.1", "2.3.1"),
        ("Name: numpy\nVersion: 1.26\n\nName: widgets\nVersion: 2.3", "2.3"),
        ("- **Widgets version**: v2.3", "2.3"),
        ("### Widgets version\r\n\r\n2.3.0rc1", "2.3.0rc1"),
        ("### Version\n\n2.3", "2.3"),
        ("widgets版本：2.3", "2.3"),
        ('File "/lib/site-packages/widgets-2.3-py3.9.egg/widgets/io.py", line 4', "2.3"),
        ("at run (node_modules/.pnpm/widgets@2.3.0/index.js:1:1)", "2.3.0"),
        ("It worked in widgets 2.5, but widgets 2.3 crashes.", "2.3"),
        ("Python version: 3.11\nCUDA version: 12.1", None),
        ("Name: numpy\nVersion: 1.26", None),
        ("ipywidgets==8.1 and qt-widgets 5.0 and widgets-extra 1.0", None),
        ("- Browser: Firefox\n- Version: 120.0", None),
        ("   prefix: libblas\n  version: 0.3.21", None),
        ("Version: 1.2\nand the plugin:\nVersion: 0.4", None),
        ("Requires widgets>=2.0", None),
    ],
)
def test_the_reporters_version(body, version):
    assert project_version(Issue(1, "Crash", body), REPO) == version


@pytest.mark.parametrize("repo", ["github:octo/py-widgets", "gitcode:Widgets/Widget", "widgets"])
def test_a_project_is_known_by_its_package_name(repo):
    assert project_version(Issue(1, "Crash", "widgets==2.3"), repo) == "2.3"


@pytest.mark.parametrize(("old", "new"), [("2.9", "2.10"), ("2.4rc1", "2.4"), ("2.4.0-nightly", "2.4")])
def test_version_order(old, new):
    assert is_older(old, new)
    assert not is_older(new, old)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.from_regex(f"(?a){VERSION}", fullmatch=True))
def test_every_version_that_is_read_can_be_compared(version):
    assert is_older(version, "99999.0")


@pytest.mark.parametrize("repo", [REPO, "bench"])
def test_an_old_install_is_outdated(repo):
    expected = Standing("outdated", (FixedIn("version", "2.4"),), "2.3")
    assert standing_of("Python 3.11, widgets 2.3", RELEASED, repo) == expected


def test_a_fix_in_another_package_is_compared_with_that_package():
    past = thread(maintainer("This was fixed in numpy 1.24."))
    expected = Standing("outdated", (FixedIn("version", "numpy 1.24"),), "1.23")
    assert standing_of("widgets==2.3\nnumpy==1.23", past) == expected
    assert standing_of("widgets==0.3", past).kind == "fixed"


@pytest.mark.parametrize(
    ("body", "past", "kind"),
    [
        ("", thread(maintainer("Fixed in 2.4."), state="open"), "open"),
        ("", thread(maintainer("Fixed in 2.4."), state_reason="not_planned"), "closed"),
        ("", thread(), "closed"),
        ("", thread(user("Same here."), maintainer("Closing as stale.")), "closed"),
        ("widgets 2.4.0", RELEASED, "regression"),
        ("", RELEASED, "regression"),
        ("widgets 2.3", MERGED, "regression"),
        ("widgets 2.2", MERGED, "fixed"),
        ("", thread(maintainer("This has been fixed.")), "regression"),
        ("", thread(maintainer("This can be fixed later.")), "closed"),
        ("", thread(maintainer("It doesn't seem to be properly fixed in the beta.")), "closed"),
        ("widgets 2.5", ADVISED, "fixed"),
        ("widgets 2.3", thread(maintainer("Please upgrade to 2.4."), reporter("It works, thanks")), "outdated"),
        ("widgets 2.5", thread(maintainer("Please upgrade to 2.4."), reporter("It works, thanks")), "fixed"),
        ("widgets 2.3", thread(maintainer("Fixed in 2.4, and also released in 1.9.1.")), "fixed"),
    ],
)
def test_kind(body, past, kind):
    assert standing_of(body, past).kind == kind


def test_a_report_filed_before_the_fix_is_no_regression():
    assert standing_of("", RELEASED, days_later=-1).kind == "fixed"


def test_the_release_may_be_named_on_another_report():
    assert standing_of("widgets 2.3", thread(), others=(RELEASED,)).kind == "outdated"


@pytest.mark.parametrize(
    ("body", "version"),
    [
        ("I'm using version 1.26 of numpy.", None),
        ("I am using v2.3 of widgets", "2.3"),
        ("### Python\n\nVersion: 3.11.4", None),
        ("### Environment\n\nVersion: 2.3", "2.3"),
        ("widgets 2.3 was fine.", None),
        ("I had widgets 2.3. It broke after I upgraded to 2.5.", None),
        ("It broke after I upgraded to 2.3. widgets==2.3", "2.3"),
        ("升级到 2.5 之后才出现，widgets 2.3 没问题", None),
        ("No such crash on widgets 2.2, I am on the latest release now.", None),
    ],
)
def test_a_version_is_stated_only_if_it_is_surely_the_one_that_runs(body, version):
    assert standing_of(body, RELEASED).reporter_version == version
