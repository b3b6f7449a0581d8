from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.fixes.delivery import delivery
from classifier.fixes.releases import Releases
from classifier.fixes.version_names import learn_version_names, stated_versions
from classifier.issues import Change, Issue, Release
from classifier.text.versions import comparable
from tests.support.trackers import read_report


def day(number):
    return datetime(2024, 1, 1, tzinfo=UTC) + timedelta(days=number)


def releases(*rows):
    return Releases([Release(name, day(on), tuple(changes)) for name, on, *changes in rows], "octo/widgets")


MERGED = Change(8, merged_at=day(10))
BEFORE = (("v1.9.0", 1, 1), ("v2.0.0", 5, 2))
RELEASED = (*BEFORE, ("v2.0.1", 11, 8), ("v2.1.0", 20, 9))
BACKPORTED = (*BEFORE, ("v2.1.0", 11, 8), ("v1.9.1", 12, 8))
ONLY_BACKPORTED = (*BEFORE, ("v1.9.1", 12, 8))
CANDIDATE = (*BEFORE, ("v2.1.0-rc.1", 6, 3), ("v2.1.0-rc.2", 11, 8))
UNLISTED = (("1.9.0", 1), ("2.0.0", 5), ("2.0.1", 11))


@pytest.mark.parametrize(
    ("rows", "version", "kind", "named"),
    [
        (RELEASED, "2.0.0", "outdated", "2.0.1"),
        (RELEASED, "2.0.1", "regression", "2.0.1"),
        (RELEASED, "2.1.0", "regression", "2.0.1"),
        (RELEASED, None, "fixed", "2.0.1"),
        (RELEASED, "2.0", "fixed", "2.0.1"),
        (RELEASED, "2.0.1.dev0", "fixed", "2.0.1"),
        (RELEASED, "2.0.0-14-g9f2c1ab", "fixed", "2.0.1"),
        (RELEASED, "2.0.0.dev0", "outdated", "2.0.1"),
        (RELEASED, "2.1.0-snapshot", "regression", "2.0.1"),
        (BEFORE, "2.0.0", "unreleased", None),
        (BEFORE, "3.4.0", "fixed", None),
        ((*BEFORE, ("v2.1.0", 20, 9), ("v2.2.0", 30, 10)), "2.2.0", "fixed", None),
        ((), "2.0.0", "fixed", None),
        (BACKPORTED, "1.9.0", "outdated", "1.9.1"),
        (BACKPORTED, "1.9.1", "regression", "1.9.1"),
        (BACKPORTED, "2.0.0", "outdated", "2.1.0"),
        (ONLY_BACKPORTED, "2.0.0", "unreleased", None),
        (CANDIDATE, "2.0.0", "unreleased", "2.1.0-rc.2"),
        (CANDIDATE, "2.1.0rc1", "outdated", "2.1.0-rc.2"),
        (CANDIDATE, "2.1.0rc2", "regression", "2.1.0-rc.2"),
        ((*CANDIDATE, ("v2.1.0", 15, 9)), "2.0.0", "outdated", "2.1.0"),
        ((*BEFORE, ("widgets-cli@7.0.0", 11, 8)), "2.0.0", "fixed", None),
        (UNLISTED, "2.0.0", "fixed", None),
        ((*UNLISTED, ("2.1.0", 20)), "2.0.0", "outdated", "2.1.0"),
        ((*UNLISTED, ("2.1.0", 20)), "2.0.1", "fixed", "2.1.0"),
        ((*UNLISTED, ("2.1.0rc1", 9), ("2.1.0", 20)), "2.1.0", "fixed", None),
    ],
)
def test_where_a_merged_fix_stands(rows, version, kind, named):
    standing = delivery(MERGED, (), releases(*rows), version).standing

    assert (standing.kind, [x.reference for x in standing.fixed_in if x.kind == "version"]) == (
        kind,
        [named] * bool(named),
    )


VERSIONS = st.sampled_from(["1.9.0", "1.9.1", "2.0", "2.0.0", "2.0.1.dev0", "2.0.1", "2.1.0rc1", "2.1.0", "3.0.0"])


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.tuples(VERSIONS, st.integers(0, 30), st.sampled_from([8, 9])), max_size=6), VERSIONS)
def test_nobody_is_told_to_upgrade_to_a_version_that_they_have(rows, version):
    standing = delivery(MERGED, (), releases(*rows), version).standing

    assert standing.kind != "outdated" or comparable(standing.fixed_in[0].reference) > comparable(version)


@pytest.mark.parametrize(
    "form", ["python: 3.11.2\n   gizmo: {}\n   numpy: 2.0.0", "### Affected release\n\n{}\n\n### Python\n\n3.11.2"]
)
def test_the_name_or_field_that_keeps_step_with_the_releases_is_learned(form):
    known = releases(*RELEASED)
    past = [Issue(n, "", form.format(v), created_at=day(30)) for n, v in enumerate(["2.0.0", "2.0.1", "2.1.0"])]
    names, new = (
        learn_version_names([stated_versions(issue) for issue in past], known),
        Issue(9, "", form.format("1.9.0")),
    )

    assert len(names) == 1
    assert (read_report(new).version, read_report(new, version_names=names).version) == (None, "1.9.0")
