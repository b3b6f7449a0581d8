"""One made-up crash: its first report, the pull request that fixed it, the releases, and a new report of it."""

from dataclasses import replace

from classifier.issues import Change, Release
from tests.support.trackers import Tracker, closed, day, report, traceback

TITLE = "Damper jams while venting"
TRACE = traceback("ValueError: damper is jammed on the upper flue", "fire", "vent")
STILL_OPEN = report(1000, TITLE, TRACE, url="https://example.org/octo/kiln/issues/1000")
ORIGINAL = closed(STILL_OPEN, on=3)
FIX = Change(1001, "Oil the hinge", "Fixes #1000", "dev", day(2), day(3), day(3), ("kiln/vent.py",), (1000,))
FIX = replace(FIX, url="https://example.org/octo/kiln/pulls/1001", author_association="MEMBER")
RELEASES = (
    Release("v2.0.0", day(-1), (1,)),
    Release("v2.0.1", day(5), (1001,)),
    Release("v2.1.0", day(7), (1002, 1003)),
)


def again(version="2.0.0", text="", **fields):
    return report(1009, TITLE, f"kiln=={version}\n{text}\n{TRACE}", **fields)


def kiln(*items, releases=RELEASES, **details):
    """The sample tracker, with these items or else with the first report and its fix."""
    return Tracker.sample(*items or (ORIGINAL, FIX), releases=releases, **details)
