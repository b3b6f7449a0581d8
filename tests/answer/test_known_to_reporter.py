"""Matches that the reporter linked or filed, or that a maintainer set apart. The issues are made up."""

from dataclasses import replace

import pytest

from classifier.answer import Silence
from tests.answer.damper import FIX, ORIGINAL, STILL_OPEN, TITLE, TRACE, again, kiln
from tests.support.trackers import AS_SAME, Tracker, closed, read_report, report, said, traceback

REPEAT = closed(report(1002, "Smoke", duplicate_of=1000), on=3)
SOLVED = closed(ORIGINAL, said("maintainer", "You need to set `FLUE=1`."), said(ORIGINAL.author, "That worked!"))


@pytest.mark.parametrize(
    "text",
    [
        "See #1000.",
        "See https://example.org/octo/kiln/issues/1000",
        "As in issue 1000.",
        "Like bug 1000.",
        "Like KILN-1000.",
        "See #1002.",
        "This is what #1001 was meant to fix.",
        "Since https://example.org/octo/kiln/pull/1001",
    ],
)
@pytest.mark.parametrize("version", ["2.0.0", "2.1.0"])
def test_whoever_cites_the_problem_or_its_fix_is_following_up(text, version):
    answer = kiln(SOLVED, FIX, REPEAT).answer(again(version, text), bars=AS_SAME)

    assert (answer.says_more_than_labels, answer.standing) == (False, None)
    assert 1000 in [match.issue.number for match in answer.matches]
    assert 1000 not in [listed.number for listed in answer.shortlist]


def test_whoever_cites_a_fix_that_only_the_thread_names_is_following_up():
    tracker = kiln(closed(ORIGINAL, said("maintainer", "Fixed by #1001.")), replace(FIX, body="", closes=()))

    assert tracker.verdicts(again(), bars=AS_SAME) == {1000: "duplicate"}
    assert tracker.verdicts(again(text="Despite #1001:"), bars=AS_SAME) == {}


@pytest.mark.parametrize(
    "text",
    [
        "Like #10000, or &#1000;",
        "See https://example.org/other/gears/issues/1000",
        "See other/gears#1000, and https://example.org/other/gears/pull/1001",
        "#1000 0x00007f3a12 in spin ()",
    ],
)
def test_another_projects_number_or_a_frames_does_not_silence_ours(text):
    answer = kiln().answer(again(text=text), bars=AS_SAME)

    assert (answer.duplicate.issue.number, answer.change.number) == (1000, 1001)


@pytest.mark.parametrize(
    ("original", "author", "is_named"),
    [(STILL_OPEN, REPEAT.author, False), (ORIGINAL, ORIGINAL.author, False), (STILL_OPEN, ORIGINAL.author, True)],
    ids=["filed another report of it", "filed the closed one", "filed it twice"],
)
def test_a_reporter_knows_their_own_issue(original, author, is_named):
    answer = kiln(original, REPEAT).answer(again(author=author), bars=AS_SAME, labels=())

    assert (bool(answer.duplicate), answer.silence) == (is_named, None if is_named else Silence.KNOWN_TO_REPORTER)


@pytest.mark.parametrize(("text", "is_named"), [("#1000", True), ("octo/core#1000", False)])
def test_a_bare_number_does_not_link_an_upstream_issue(text, is_named):
    upstream = Tracker.sample(replace(STILL_OPEN, title="Venting fails"), repo="github:octo/core")

    match = Tracker().answer(again(text=text), upstream, bars=AS_SAME).matches[0]

    assert (match.issue.number, bool(match.verdict)) == (1000, is_named)


@pytest.mark.parametrize(("parts", "is_named"), [((0, 1), False), ((0, 0), True)], ids=["split", "merged"])
def test_a_crash_that_was_split_off_is_not_called_the_same(parts, is_named):
    variant = report(1009, TITLE, TRACE.replace("upper", "lower"))
    fingerprints = [read_report(it).reading.fingerprint for it in (ORIGINAL, variant)]

    answer = kiln(placed=dict(zip(fingerprints, parts, strict=True))).answer(variant, bars=AS_SAME)

    assert len(set(fingerprints)) == 2
    assert (bool(answer.duplicate), bool(answer.change)) == (is_named, is_named)


def test_a_split_also_parts_a_crash_from_the_original_that_it_was_marked_a_duplicate_of():
    variant = traceback("KeyError: 'hinge pin of the lower damper'", "fire", "swing")
    marked = closed(report(1002, "Hinge pin is lost", variant, duplicate_of=1000), on=3)
    placed = {read_report(it).reading.fingerprint: part for part, it in enumerate((ORIGINAL, marked))}

    answer = kiln(ORIGINAL, FIX, marked, placed=placed).answer(report(1009, marked.title, variant), bars=AS_SAME)

    assert (1000 in [match.issue.number for match in answer.named_matches], answer.change) == (False, None)
