import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.traces import read
from tests.traces.damage import damaged
from tests.traces.snapshots import SAMPLES
from tests.traces.test_damage import combinations, seeded

FRAME = 'Traceback (most recent call last):\n  File "/v/site-packages/kiln/a.py", line 3, in fire\n'


def only(text):
    (error,) = read(text).errors
    return error


def test_errors_come_in_order_of_what_identifies_the_problem():
    text = (
        "warning: the door is open\nerror: no such shelf\nI once had `kiln.ConeError: too hot`.\n"
        f"```\n{FRAME}KeyError: 'raku'\n\nDuring handling of the above exception, another exception occurred:\n\n"
        f"{FRAME}kiln.GlazeError: unknown glaze\n```\n```\n{FRAME}OSError: cracked\n```"
    )
    assert [(error.source, error.line) for error in read(text).errors] == [
        ("crash", "GlazeError: unknown glaze"),
        ("crash", "KeyError: 'raku'"),
        ("trace", "OSError: cracked"),
        ("named", "ConeError: too hot"),
        ("printed", "error: no such shelf"),
        ("warning", "warning: the door is open"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        f"{FRAME}KeyError: 'raku'\n\nThe above exception was the direct cause of the following exception:\n\n"
        f"{FRAME}kiln.FiringError: An error occurred while firing the kiln",
        "a.FiringError: no glaze\n at a.B.c(B.java:1)\nCaused by: a.KeyError: 'raku'\n at a.B.d(B.java:2)",
    ],
)
def test_a_cause_comes_before_its_wrapper(text):
    assert [error.type for error in read(text).errors] == ["KeyError", "FiringError"]


def test_an_error_is_listed_once_and_whole():
    text = "I get kiln.ConeError: cone 6 is too hot for earthenware\nConeError: cone 9 is too hot for earthenware"
    (error,) = read(text, title="ConeError: cone 6 is too hot").errors
    assert (error.type, error.message) == ("ConeError", "cone 6 is too hot for earthenware")


def test_there_are_at_most_eight():
    assert len(read("".join(f"I saw error: no {'shelf' * n} here\n" for n in range(1, 30))).errors) == 8


@pytest.mark.parametrize(
    "text",
    ["struct A {\n  error: String,\n}", "error: int = 0", "I get this error: ![](a.png)", "except OSError: pass"],
)
def test_code_and_pictures_are_no_errors(text):
    assert read(text).errors == ()


@pytest.mark.parametrize(
    ("line", "is_telling"),
    [
        ("AttributeError: module 'kiln' has no attribute 'PEAK'", True),
        ("ValueError: cone too hot for earthenware", True),
        ("kiln.ConeError: cone too hot", True),
        ("ValueError: 窑炉温度超过上限", True),
        ("IndexError: list index out of range", False),
        ("KeyError: 'raku'", False),
        ("AttributeError: 'NoneType' object has no attribute 'fire'", False),
        ("ValueError: invalid literal for int() with base 10: 'hot kiln shelf'", False),
        ("OSError: No space left on device while writing the firing schedule", False),
        ("It says error[E0308]: mismatched types", False),
        ("It says error: Kiln schedule request failed after 3 retries", False),
        ("It says error: could not compile `kiln` (lib) due to 2 previous errors", False),
    ],
)
def test_what_is_telling(line, is_telling):
    assert only(line).is_telling == is_telling


def test_two_reports_of_an_error_share_a_key_and_differ_in_their_values():
    ours = only(f"{FRAME}IOError: shelf 3 is not in /home/a/kiln.toml")
    theirs = only("I get `OSError: shelf 12 is not in /srv/b.toml`, sadly.")
    assert ours.key == theirs.key != only("OSError: cone 3 is not in /srv/b.toml").key
    assert (ours.shape, ours.specific_words) == ("shelf <n> is not in <path>", {"shelf"})
    assert ours.values == (("n", "3"), ("path", "/home/a/kiln.toml"))
    assert theirs.values == (("n", "12"), ("path", "/srv/b.toml"))


@seeded
@given(st.sampled_from(sorted(SAMPLES)), combinations)
def test_a_line_stands_in_the_text_however_that_was_damaged(name, names):
    text = damaged(SAMPLES[name], names)
    assert all(error.line in text and "\n" not in error.line for error in read(text).errors)
