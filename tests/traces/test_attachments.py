"""What is attached more often than pasted: long logs, and Apple's JSON crash reports."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.traces import read
from tests.traces.damage import damaged
from tests.traces.snapshots import IPS, PRINTED, SAMPLES
from tests.traces.test_damage import seeded

APPLE = read(SAMPLES["apple"])


def log(lines):
    return "".join(f"2024-03-01 09:15:{n % 60:02},120 INFO shelf {n} holds at cone {n % 9}\n" for n in range(lines))


@settings(seeded, max_examples=12)
@given(
    st.sampled_from(
        [SAMPLES["python-2.7"], SAMPLES["java"], SAMPLES["go"], SAMPLES["rust"], PRINTED["printed/retries"]]
    ),
    st.sampled_from([1500, 40_000]),
    st.sampled_from([0, 100, 5000]),
)
def test_a_crash_is_found_far_into_a_log(crash, before, after):
    assert read(f"{log(before)}{crash}\n{log(after)}").fingerprint == read(crash).fingerprint


@pytest.mark.parametrize("last", [SAMPLES["java"], PRINTED["printed/retries"]])
def test_the_crash_at_the_end_of_a_log_outranks_one_that_the_program_outlived(last):
    assert read(f"{SAMPLES['python-2.7']}\n{log(2000)}{last}").fingerprint == read(last).fingerprint


def test_the_last_error_line_of_a_log_comes_first():
    noise = "".join(f"09:15:00 ERROR no {'shelf' * n} in reach\n" for n in range(1, 20))
    reading = read(f"{noise}{log(2000)}09:59:00 ERROR the thermocouple burnt out\n{log(5)}")
    assert reading.errors[0].line == "ERROR the thermocouple burnt out"


@pytest.mark.parametrize("damage", [[], ["crlf"], ["fenced"], ["chinese"], ["flattened"], ["quoted"]])
def test_a_json_report_reads_as_its_text_report(damage):
    reading = read(damaged(IPS, damage))
    assert (reading.fingerprint, reading.crash.culprit) == (APPLE.fingerprint, APPLE.crash.culprit)
    assert "2.4.0" in reading.prose
    assert "imageOffset" not in reading.prose


def test_a_report_in_both_forms_is_read_once():
    assert read(f"Translated Report\n{SAMPLES['apple']}\nFull Report\n{IPS}").traces == APPLE.traces


@seeded
@given(st.integers(0, len(IPS)))
def test_a_report_that_is_cut_short_keeps_what_is_whole(length):
    reading = read(IPS[:length])
    if length >= IPS.index('{"imageOffset":16144'):
        assert reading.fingerprint == APPLE.fingerprint


def with_fields(**fields):
    header, body = IPS.split("\n", 1)
    return f"{header}\n{json.dumps(json.loads(body) | fields, indent=2)}"


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"asi": {"libswiftCore.dylib": ["Pots/Kiln.swift:9: Fatal error: no cone"]}}, "Fatal error: no cone"),
        ({"exceptionReason": {"name": "NSRangeException", "composed_message": "no shelf 4"}}, "no shelf 4"),
    ],
)
def test_the_reason_of_a_json_report_is_its_message(fields, message):
    assert read(with_fields(**fields)).errors[0].line == message


def test_the_stack_that_threw_is_blamed():
    thrown = [{"imageOffset": 1, "symbol": "-[Shelf top]", "symbolLocation": 4, "imageIndex": 0}]
    assert read(with_fields(lastExceptionBacktrace=thrown)).crash.culprit.function == "-[Shelf top]"


@seeded
@given(
    st.sampled_from(["exception", "exceptionReason", "asi", "faultingThread", "usedImages", "lastExceptionBacktrace"]),
    st.recursive(
        st.none() | st.integers() | st.text(max_size=5),
        lambda inner: (
            st.lists(inner) | st.dictionaries(st.sampled_from(["name", "type", "imageIndex", "symbol"]), inner)
        ),
        max_leaves=5,
    ),
)
def test_a_field_of_the_wrong_kind_loses_no_other(key, value):
    frames = [frame for trace in read(with_fields(**{key: value})).traces for frame in trace.frames]
    assert "-[Kiln fire:]" in [frame.function for frame in frames]
