"""What is given as the reason for a match. The issues are made up."""

import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.answers import Evidence
from classifier.duplicates.matching import Finding
from classifier.evidence import explained
from classifier.evidence.passage import Passage, shared_stretches
from classifier.model import DEFAULTS
from classifier.traces import read
from tests.support.trackers import Tracker, day, report, traceback

PIP = "ERROR: pip's dependency resolver does not currently take into account all the packages that are installed."
WRAPPER = "kiln.FiringError: the firing programme could not be completed for this shelf"


def evidence(theirs, ours, *others, titles=("First trouble", "Second report")):
    """The evidence for a match of two bodies, however likely the match is."""
    earlier = report(1000, titles[0], theirs, state="closed", closed_at=day(0))
    issue = report(1100, titles[1], ours)
    source = Tracker.sample(earlier, *others).source
    search = source.search(issue, read(issue.body, title=issue.title), DEFAULTS, foreign=False)
    return explained(search, Finding(earlier, earlier, 0.5, crash_in_comments=False), issue, DEFAULTS.frames).evidence


def wrapped(cause, function):
    link = "\nThe above exception was the direct cause of the following exception:\n\n"
    return (traceback(cause, function) + link + traceback(WRAPPER, "fire")).replace("```", "")


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        (traceback("KeyboardInterrupt", "fire"),) * 2,
        [traceback(f"FileNotFoundError: [Errno 2] No such file or directory: '{n}.csv'", "fire") for n in "ab"],
        ("Exception: TypeError",) * 2,
        ("IndexError: list index out of range",) * 2,
        (wrapped("KeyError: 'cone'", "plan"), wrapped("ValueError: damper is jammed", "vent")),
        (f"{PIP} It is the source of the following conflicts.",) * 2,
        ("Supported extensions: blp, bufr, fits, flc, ftex, gbr, grib, icns, jp2",) * 2,
        ("This program comes with ABSOLUTELY NO WARRANTY, to the extent permitted by law.",) * 2,
        ("The link on my branch is broken.", "I made a branch, and here is the link."),
        (
            "AttributeError: 'Shelf' object has no attribute 'tilt'",
            "AttributeError: 'Shelf' object has no attribute 'id'",
        ),
    ],
)
def test_generic_errors_and_printed_text_are_no_reason(theirs, ours):
    assert not evidence(theirs, ours).gives_a_reason


def test_an_error_that_many_unrelated_issues_show_is_no_reason():
    line = "RecipeError: the glaze recipe checksum does not match its catalogue entry"
    others = [report(1001 + n, f"Recipe {n}", line) for n in range(12)]

    assert evidence(line, line).error_line == line
    assert not evidence(line, line, *others).gives_a_reason


def test_only_the_shared_part_of_an_error_is_quoted():
    theirs, ours = (f"OSError: cannot unpack glaze recipe archive at /srv/{name}.zip" for name in ("tenmoku", "shino"))

    assert evidence(theirs, ours).error_line == "OSError: cannot unpack glaze recipe archive"


@pytest.mark.parametrize(
    ("error", "words"),
    [
        ("ConnectionError: timed out at https://me:secret@glazes.example.org/{}.zip", ("glazes.example.org",)),
        ("KeyError: {}. Please see https://glazes.example.org/help", ()),
    ],
)
def test_a_server_that_both_failed_to_fetch_from_is_a_reason(error, words):
    assert evidence(error.format("a"), error.format("b")).words == words


def test_the_root_cause_is_quoted_and_not_its_wrapper():
    crash = wrapped("ValueError: damper is jammed", "vent")

    assert evidence(crash, crash).error_line == "ValueError: damper is jammed"


def test_names_and_phrases_are_quoted_to_the_letter():
    titles = ("set_damper ignores the cooling curve", "Cooling curve ignored by set_damper")

    assert set(evidence("", "", titles=titles).words) == {"set_damper", "Cooling curve"}


def test_evidence_from_another_report_of_the_chain_is_credited_to_it():
    body = traceback("ValueError: damper is jammed", "fire", "vent")
    repeat = report(1001, "风门卡住了", body, duplicate_of=1000, state="closed", closed_at=day(2))

    match = Tracker.sample(report(1000, "Smoke in the studio"), repeat).best(report(1005, "风门卡住", body))

    assert (match.issue.number, match.evidence.found_in) == (1000, 1001)
    assert replace(match.evidence, words=()) == Evidence(
        True, "ValueError", "vent", "vent.py", "ValueError: damper is jammed", found_in=1001
    )
    assert repeat in match.other_reports


def test_a_match_with_no_reason_has_no_verdict():
    body = traceback("KeyboardInterrupt", "fire", "vent")
    tracker = Tracker.sample(report(1000, "It does not work", body))

    match = tracker.best(report(1001, "It does not work", body))

    assert (match.issue.number, match.verdict) == (1000, None)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(*[st.text("ab_ß1 .'\n缓存İ", max_size=20)] * 2)
def test_a_shared_stretch_stands_in_the_other_text(text, other):
    def letters(piece):
        return re.sub(r"[\W_]+", "", piece.casefold())

    for start, end in shared_stretches(text, Passage(other)):
        assert letters(text[start:end])
        assert letters(text[start:end]) in letters(other)
