"""What is given as the reason for a match. The issues are made up."""

from dataclasses import replace

import pytest

from classifier.matching.evidence import Evidence, evidence_in
from tests.support.trackers import AS_SAME, Tracker, day, read_report, report, traceback

PIP = "ERROR: pip's dependency resolver does not currently take into account all the packages that are installed."
WRAPPER = "kiln.FiringError: the firing programme could not be completed for this shelf"


def evidence(theirs, ours, *others, titles=("First trouble", "Second report")):
    """The evidence for a match of two bodies, however likely the match is."""
    earlier = report(1000, titles[0], theirs, state="closed", closed_at=day(0))
    issue = report(1100, titles[1], ours)
    model, read = Tracker.sample(earlier, *others).model, read_report(issue)
    same_crash = model.crashes().get(1000, "") == read.reading.fingerprint
    return evidence_in(earlier, model.issues.profile_of(read), model.issues.bags, same_crash=same_crash)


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


def test_a_word_that_any_title_might_have_is_no_reason():
    assert not evidence("", "", titles=("Plans for a different glaze", "Plans: different shelves")).gives_a_reason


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

    match = Tracker.sample(report(1000, "Smoke in the studio"), repeat).best(
        report(1005, "风门卡住", body), bars=AS_SAME
    )

    assert (match.issue.number, match.evidence_in.number) == (1000, 1001)
    assert replace(match.evidence, words=()) == Evidence(
        True, "ValueError", "vent", "vent.py", "ValueError: damper is jammed"
    )


def test_a_match_with_no_reason_has_no_verdict():
    body = traceback("KeyboardInterrupt", "fire", "vent")
    tracker = Tracker.sample(report(1000, "It does not work", body))

    match = tracker.best(report(1001, "It does not work", body), bars=AS_SAME)

    assert (match.issue.number, match.verdict) == (1000, None)


def test_the_exception_is_not_named_again_among_the_words():
    found = evidence(
        "GlazeOverflowError: tenmoku bucket spilled",
        "GlazeOverflowError: shino mixer stalled",
        titles=("batch_size gives GlazeOverflowError", "GlazeOverflowError from batch_size"),
    )

    assert found.quoted == ["GlazeOverflowError", "batch_size"]


def test_a_password_is_no_reason():
    assert "Xq7zebraKiln" not in repr(evidence(*["It fails with password=Xq7zebraKiln as given."] * 2))
