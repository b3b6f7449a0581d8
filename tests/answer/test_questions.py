"""Questions, fragments of errors and pasted traces. The issues are made up."""

from dataclasses import replace

import pytest

from classifier.issues import Comment, Issue
from tests.support import samples
from tests.support.trackers import Tracker, day, report, traceback

OLD = report(
    1000,
    "Thermocouple reading freezes during a raku firing",
    "At cone six the reading stops.\nerror: pyrometer calibration table is newer than this firmware",
    state="closed",
    closed_at=day(1),
)


def found(question, tracker, *upstream):
    return [match.issue.number for match in tracker.ask(question, *upstream).named_matches]


@pytest.mark.parametrize(
    "question",
    [
        "why does my thermocouple freeze when I fire raku?",
        "calibration table is newer than",
        "热电偶的读数在 raku 烧制时卡住了",
    ],
)
def test_an_old_closed_issue_is_found_before_young_open_ones(question):
    young = [report(3000 + n, title) for n, title in enumerate(["Raku preset", "Reading a table is slow"])]

    assert found(question, Tracker.sample(OLD, *young))[0] == OLD.number


@pytest.mark.parametrize("question", ["", "???", "it doesn't work, please help", "can I order pizza for the harbour?"])
def test_nothing_is_found_where_there_is_nothing(question):
    answer = Tracker.sample().ask(question)

    assert not any(match.verdict for match in answer.matches)
    assert (answer.fixes, answer.standing) == ((), None)


def test_an_empty_tracker_has_no_answer():
    assert found("thermocouple freezes", Tracker()) == []


def test_a_pasted_trace_gets_its_crash_and_the_fix():
    body = samples.SOLVED_CRASH.body

    answer = Tracker.sample().ask(body[body.index("Traceback") :])

    assert answer.matches[0].issue.number == samples.ITS_ORIGINAL
    assert answer.matches[0].evidence.same_crash
    assert answer.fix.number == samples.ITS_ORIGINAL


def test_a_trace_that_stands_only_in_a_comment_is_among_the_nearest():
    pasted = traceback("KeyError: 3", "fire", "glaze")

    tracker = Tracker.sample(replace(OLD, comments=(Comment(pasted),)))

    assert OLD.number in tracker.numbers(Issue(0, "", pasted))[:3]


def test_a_duplicate_leads_to_its_original():
    original = report(999, "Sensor trouble")

    assert found("thermocouple freezes in raku", Tracker.sample(original, replace(OLD, duplicate_of=999))) == [999]


def test_a_deleted_issue_is_not_found():
    tracker = Tracker.sample(OLD)
    del tracker.issues[OLD.number]

    assert OLD.number not in found("thermocouple freezes in raku", tracker)


def test_an_upstream_repository_is_searched_too():
    assert found("thermocouple freezes in raku", Tracker(), Tracker.sample(OLD, repo="github:octo/core")) == [
        OLD.number
    ]


def test_a_question_gets_the_maintainers_first_answer_however_the_thread_went_on():
    reason = "This is by design, because the probe is switched off while the lid is open, as it is in a raku firing."
    said = [reason, "Thanks all.", "Closing.", "Locked."]
    thread = tuple(Comment(text, "maintainer", "MEMBER", day(0.5)) for text in said)

    answer = Tracker.sample(replace(OLD, comments=thread)).ask("why does my thermocouple freeze when I fire raku?")

    assert answer.fix.text == reason
