import json
import shlex
import subprocess
import sys
import sysconfig
import traceback
from xml.etree import ElementTree

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from classifier.traces import read
from tests.traces.damage import DAMAGE, LOGGERS, STAGES, damaged, wrapped
from tests.traces.snapshots import EVERY_SAMPLE, SAMPLES

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=200)
combinations = st.tuples(*(st.sampled_from([None, *stage]) for stage in STAGES)).map(
    lambda names: [*filter(None, names)]
)


class Pot:
    def __init__(self, glazes):
        self.colours = sorted(glazes, key=lambda glaze: glaze["colour"])


def chained():
    try:
        json.loads("{")
    except ValueError as error:
        raise RuntimeError("the log is unreadable") from error


def caught(program):
    """The traceback that running this prints, and the frames that it holds, as the interpreter knows them."""
    try:
        program()
    except Exception as error:
        chain = [error.__cause__, error] if error.__cause__ else [error]
        frames = [[(f.lineno, f.name) for f in traceback.extract_tb(link.__traceback__)] for link in chain]
        # Where lines wrap must not depend on where the project is checked out.
        text = "".join(traceback.format_exception(error)).replace(__file__, "/home/user/pots/studio_firing_plan.py")
        return text.replace(sysconfig.get_path("stdlib"), "/opt/interpreters/current/lib/python3"), frames
    raise AssertionError("the program did not fail")


LIVE = [
    caught(program)
    for program in (lambda: Pot([{}]), chained, lambda: ElementTree.fromstring("<pot"), lambda: shlex.split("'"))
]


def legible(function, names):
    """What Markdown leaves of a function's name."""
    if "markdown" not in names or function is None:
        return function
    return damaged(function, ["markdown"]) or None


def is_readable(names):
    """A wrapped log is mended by the length of its lines, which word wrapping and Markdown both change."""
    is_ragged = "word-wrapped" in names or {"wrapped at 80", "markdown"} <= set(names)
    return not (is_ragged and set(names) & set(LOGGERS))


def outline(reading, names=()):
    return [(t.language, t.type, [(f.line, legible(f.function, names)) for f in t.frames]) for t in reading.traces]


@seeded
@given(st.sampled_from(LIVE), combinations)
def test_live_traceback_survives_any_combination_of_damage(live, names):
    assume(is_readable(names))
    text, frames = live
    reading = read(damaged(text, names))
    assert [[(f.line, legible(f.function, names)) for f in trace.frames] for trace in reading.traces] == [
        [(line, legible(function, names)) for line, function in link] for link in frames
    ]
    assert reading.fingerprint == read(text).fingerprint


# Flattening hides where the first line of a message ends, and word wrapping where it does not.
SAME_FRAMES_ONLY = {"flattened", "word-wrapped"}


@pytest.mark.parametrize("damage", DAMAGE)
def test_every_sample_survives(damage):
    for name, text in SAMPLES.items():
        # Colab's links come from a browser, which does not wrap them.
        if name == "colab" and "wrapped" in damage:
            continue
        original, reading = read(text), read(damaged(text, [damage]))
        assert outline(reading) == outline(original, [damage]), name
        assert damage in SAME_FRAMES_ONLY or reading.fingerprint == original.fingerprint, name


@pytest.mark.parametrize("width", range(60, 121, 5))
def test_any_terminal_width(width):
    text = SAMPLES["python-dataloader"] + "\n" + SAMPLES["python-standard-library"]
    assert read(wrapped(width)(text)).traces == read(text).traces


def test_cutting_the_head_keeps_the_fingerprint():
    lines = SAMPLES["python-2.7"].splitlines()
    fingerprints = {read("\n".join(lines[cut:])).fingerprint for cut in range(len(lines) - 2)}
    assert fingerprints == {read(SAMPLES["python-2.7"]).fingerprint}


def test_cutting_the_tail_loses_only_the_exception():
    (trace,) = read(SAMPLES["python-2.7"].rpartition("KeyError")[0] + "\nEnvironment: Debian").traces
    assert (trace.type, trace.frames) == (None, read(SAMPLES["python-2.7"]).traces[0].frames)


def test_interleaved_ranks_are_taken_apart():
    ranks = [SAMPLES["python-2.7"].splitlines(), SAMPLES["python-2.7"].replace("porcelain'", "raku'").splitlines()]
    text = "".join(f"[rank0]: {first}\n[rank1]: {second}\n" for first, second in zip(*ranks, strict=True))
    assert [(t.message, len(t.frames)) for t in read(text).traces] == [("'porcelain'", 4), ("'raku'", 4)]


def test_printed_bytes_of_a_real_subprocess():
    output = subprocess.run([sys.executable, "-c", "import json; json.loads('')"], capture_output=True, check=False)
    assert read(repr(output.stderr)).fingerprint == read(output.stderr.decode()).fingerprint is not None


def test_windows_path_is_not_taken_for_an_escape():
    path = r"C:\new\tools\numpy\run.py"
    assert read(f'File "{path}", line 3, in f\nKeyError: 1').traces[0].frames[0].file == path


ALL_SAMPLES = "".join(EVERY_SAMPLE.values())
scraps = st.builds(
    lambda start, size: ALL_SAMPLES[start : start + size], st.integers(0, len(ALL_SAMPLES)), st.integers(1, 400)
)


@seeded
@given(st.lists(scraps | st.text(st.characters(), max_size=12), max_size=8).map("".join), combinations)
def test_no_text_makes_it_raise(text, names):
    reading = read(damaged(text, names), title=text[:80])
    assert reading.crash or not (reading.traces or reading.fingerprint)
    assert all(error.key and isinstance(error.values, tuple) for error in reading.errors)
