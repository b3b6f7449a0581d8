"""Pastes whose error is not where the runtime puts it, or whose frames only look like another language's."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.traces import read
from tests.traces.snapshots import SAMPLES

FRAMES = (
    '  File "/srv/site-packages/kiln/plan.py", line 30, in plan\n    ramp(peak)\n'
    '  File "/srv/site-packages/kiln/ramp.py", line 12, in ramp\n    rates[peak]\n'
)
PLAIN = f"Traceback (most recent call last):\n{FRAMES}KeyError: 'bisque'\n"

ERROR_ABOVE = {
    "error tracker": f"It happens daily.\n\nKeyError: 'bisque'\n{FRAMES}",
    "frames left out": f"KeyError: 'bisque'\n(4 additional frame(s) were not displayed)\n...\n{FRAMES}",
    "above a code block": f"**KeyError:** 'bisque'\n```python\n{FRAMES}```",
    "heading above a code block": f"### KeyError: 'bisque'\n\n**Stack trace:**\n```\n{FRAMES}```",
    "dashboard": f"KeyError: 'bisque'\nTraceback:\n{FRAMES}",
    "log line": f"2025-01-02 10:00:00 job 7 failed: KeyError: 'bisque'\n{FRAMES}",
    "repr": f"KeyError('bisque')\n{FRAMES}",
    "logged repr": f"Task failed with KeyError('bisque')\n{FRAMES}",
    "fields": f"Error type: KeyError\nError message: 'bisque'\nVersion: 2.1\n\nStack trace:\n{FRAMES}",
    "bold fields": f"**Exception Type**: `KeyError`\n**Exception Value**: `'bisque'`\n```\n{FRAMES}```",
    "short fields": f"Type: KeyError\nMessage: 'bisque'\nTraceback:\n{FRAMES}",
    "one field": f"Exception: KeyError\nMessage: 'bisque'\n\n{FRAMES}",
    "table": f"| Exception type | KeyError |\n| Exception message | 'bisque' |\n\n```\n{FRAMES}```",
    "fields and a heading": f"Error type: KeyError\nError message: 'bisque'\n\n{PLAIN.rpartition('KeyError')[0]}",
    "JSON": json.dumps({"errorMessage": "'bisque'", "errorType": "KeyError", "stackTrace": [FRAMES]}),
    "indented JSON": json.dumps(
        {"errorMessage": "'bisque'", "errorType": "KeyError", "stackTrace": [FRAMES]}, indent=2
    ),
}


def outline(text):
    return [(trace.language, trace.type, trace.message, len(trace.frames)) for trace in read(text).traces]


@pytest.mark.parametrize("layout", ERROR_ABOVE)
def test_error_above_the_frames_is_the_same_crash(layout):
    assert outline(ERROR_ABOVE[layout]) == [("python", "KeyError", "'bisque'", 2)]
    assert read(ERROR_ABOVE[layout]).fingerprint == read(PLAIN).fingerprint


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"Error occurred when executing Fire:\n\nno such cone\n\n{FRAMES}", [("python", None, "no such cone", 2)]),
        (f"[plan] reading\nERROR: no such cone\n{FRAMES}", [("python", None, "no such cone", 2)]),
        (
            f"2025-01-02 10:00:00 ERROR no cone\n{FRAMES.replace('rates[peak]', 'raise error')}",
            [("python", None, "no cone", 2)],
        ),
        (f"KeyError: 1\n{FRAMES}```\nAt start-up:\n```\nImportError: no clay", [("python", "KeyError", "1", 2)]),
        (
            f"Traceback (most recent call last):\n{FRAMES}ConfigError: no cone",
            [("python", "ConfigError", "no cone", 2)],
        ),
        (f"kiln.NoSuchCone: 14\n{FRAMES}", [("python", "kiln.NoSuchCone", "14", 2)]),
        (
            f"ValueError: two faults\nno cone\nno peak\n{FRAMES}",
            [("python", "ValueError", "two faults\nno cone\nno peak", 2)],
        ),
        (f"Yesterday I had a KeyError: 1, and now this:\n```\n{FRAMES}```", [("python", None, None, 2)]),
        (f"ERROR: Giving up\nTraceback (most recent call last):\n{FRAMES}", [("python", None, None, 2)]),
        (
            f"KeyError: 1\n{FRAMES}\nOSError: full\n{FRAMES}",
            [("python", "KeyError", "1", 2), ("python", "OSError", "full", 2)],
        ),
        (
            PLAIN.replace("'bisque'", '{"why": "too\\nhot\\n"}'),
            [("python", "KeyError", '{"why": "too\\nhot\\n"}', 2)],
        ),
        (
            'Fatal Python error: Aborted\n\nThread 0x01 (most recent call first):\n  File "a.py", line 2 in f\n',
            [("python", None, "Aborted", 1)],
        ),
        (
            "terminate called after throwing an instance of 'pybind11::error_already_set'\n"
            "  what():  OSError: full\n\nAt:\n  /srv/a.py(3): save\n  <string>(1): <module>\n",
            [("python", "OSError", "full", 2)],
        ),
        (
            "[E102 10:00:00.1 Group.cpp:88] [Rank 0] the peer is silent\nException raised from wait at Group.cpp:80:\n"
            "frame #0: c10::Error::Error() + 0x9 (0x7f01 in /lib/libc10.so)\n",
            [("native", None, "the peer is silent", 1)],
        ),
        (
            "the peer is silent\nException raised from wait at Group.cpp:80 (most recent call first):\n"
            "frame #0: c10::Error::Error() + 0x9 (0x7f01 in /lib/libc10.so)\n",
            [("native", None, "the peer is silent", 1)],
        ),
        (
            "*** Terminating app due to uncaught exception 'NSRangeException', reason: 'no pot 3'\n"
            "*** First throw call stack:\n(\n 0   CoreFoundation  0x00000001804ae0f8 __exceptionPreprocess + 172\n"
            " 1   Pots  0x00000001004d41c8 -[Shelf potAt:] + 56\n)\n",
            [("native", "NSRangeException", "no pot 3", 2)],
        ),
        (
            "Crashed: com.apple.main-thread\nEXC_BREAKPOINT 0x00000001004d41c8\n"
            "0  Pots  0x41c8 Kiln.fire(cone:) + 71 (Kiln.swift:71)\n1  Pots  0x3f10 main + 14 (main.swift:14)\n",
            [("native", "EXC_BREAKPOINT", "EXC_BREAKPOINT", 2)],
        ),
        (
            "A/libc: Fatal signal 11 (SIGSEGV), code 1, fault addr 0x8 in tid 90\nA/DEBUG: backtrace:\n"
            "A/DEBUG:     #00 pc 0001a2c4  /data/app/libkiln.so (fire+8)\nA/DEBUG:     #01 pc 0001a000  <unknown>\n",
            [("native", "SIGSEGV", "signal 11 (SIGSEGV), code 1", 2)],
        ),
        (
            "com.facebook.react.common.JavascriptException: TypeError: no glaze, stack:\nshow@918:204\nvalue@27:3\n",
            [("javascript", "TypeError", "no glaze", 2)],
        ),
        (
            "Error: no glaze\nshow@http://localhost:8081/index.bundle?platform=ios&dev=true:918:20\n[native code]\n"
            "global code@/var/Pots.app/main.jsbundle:3:1\n",
            [("javascript", "Error", "no glaze", 3)],
        ),
        (
            "a.go:3: internal compiler error: bad type\n\ngoroutine 1 [running]:\n"
            "main.walk(0x1)\n\t/src/walk.go:9 +0x1\n",
            [("go", None, "bad type", 1)],
        ),
    ],
)
def test_the_error_is_read_with_its_frames(text, expected):
    assert outline(text) == expected


def test_a_reports_own_error_comes_before_those_in_its_log():
    report = SAMPLES["python-report-fields"]
    assert read(f"{report}\n## Log\n{PLAIN}").fingerprint == read(report).fingerprint


@pytest.mark.parametrize(
    "text",
    [
        'File "src/kiln.ml", line 8, characters 4-9:\nError: Unbound value fire',
        'File "kiln.ml", line 1:\nError: Could not find the interface',
        'Traceback (most recent call last):\n\tFile "/pots/BUILD", line 3, column 5, in <toplevel>\nError: no rule',
        'Traceback (most recent call last):\n\tFile "/pots/rules.bzl", line 3, in fire\nError: no rule',
        'Traceback (most recent call last):\n  File "glaze.pot", line 3, in mix\nError: no such glaze',
        "Traceback (most recent call last)\n/pots/kiln.nim(12) fire\nError: unhandled exception: too hot [ValueError]",
        "Write to ann@example.org:25:1 or ann@10:30\nError: no reply",
    ],
)
def test_an_unknown_language_is_not_read(text):
    assert read(text).traces == ()


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(
    st.sampled_from(["python-2.7", "python-context", "python-3.13-carets", "java", "go", "node", "dotnet"]),
    st.sampled_from(
        ["ERROR 2025-01-02T10:00:00.{:06}Z ", "2025-01-02 10:00:00,{:03} ", "Jan 02 10:00:{:02} shed kiln[9]: "]
    ),
)
def test_a_log_may_run_newest_first(name, prefix):
    lines = [prefix.format(number) + line for number, line in enumerate(SAMPLES[name].splitlines())]
    assert read("\n".join(reversed(lines))).traces == read("\n".join(lines)).traces != ()


@pytest.mark.parametrize("name", ["python-2.7", "python-context", "python-3.13-carets"])
def test_a_python_traceback_may_run_newest_first_without_times(name):
    assert read("\n".join(reversed(SAMPLES[name].splitlines()))).fingerprint == read(SAMPLES[name]).fingerprint
