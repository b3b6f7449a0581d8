"""Layout, proofreading and quoting take made-up pieces of text. Only the last tests run the recogniser."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.issues import Attachment, Issue
from classifier.report import Report
from classifier.report.attachments import proofread, quotable_error
from classifier.settings import FrameRules
from classifier.text.references import Project
from classifier.traces import read
from classifier.traces.screenshots import Piece, text_of
from tests.support.attachments import TRACE, needs_ocr, screenshot

FRAMES = (
    'Traceback (most recent call last):\n  File "/srv/site-packages/kiln/shelves.py", line 31, in load_row\n    go()'
)
GLAZE = f"{FRAMES}\nValueError: glaze column 'matte' holds no firing schedule for the top shelf"


def pieces(rows, left=0):
    """A character is 10 pixels wide and 20 high."""
    placed = ((top, len(row) - len(row.lstrip()), row.strip()) for top, row in enumerate(rows) if row.strip())
    return [
        Piece(left + 10 * x, 20 * y, left + 10 * (x + len(text)), 20 * y + 20, text, (1,) * len(text))
        for y, x, text in placed
    ]


def image(text, *doubts):
    return Attachment("", text, is_image=True, doubts=doubts)


@pytest.mark.parametrize("columns", range(40, 80, 3))
def test_wrapped_lines_are_joined_and_the_prompt_and_a_sidebar_are_not(columns):
    rows = [line[at : at + columns] for line in GLAZE.splitlines() for at in range(0, len(line), columns)]
    text, doubts = text_of(pieces([*rows, "user-1@box:~$"], left=150) + pieces(["src", "tests", "setup.py"]), 1000)
    for word, place in doubts:
        text = text if word in GLAZE else text.replace(word, f"{word[:place]} {word[place:]}")
    assert text.endswith(f"{GLAZE}\nuser-1@box:~$")


@pytest.mark.parametrize(
    ("right", "misread"),
    [("File", "Fi1e"), ("call", "cal1"), ("load_row", "1oad_r0w"), ("Error: ", "Err0r:"), ("packages", "pāckages")],
)
def test_what_looks_alike_gives_one_fingerprint(right, misread):
    text, _ = text_of(pieces(GLAZE.replace(right, misread).splitlines()), 2000)
    assert read(text).fingerprint == read(GLAZE).fingerprint


def test_the_longest_line_of_a_wide_window_is_not_taken_for_a_wrapped_one():
    printed = f"{GLAZE}\nexiting now\n\nbye"
    assert text_of(pieces(printed.splitlines()), 2000)[0] == printed


@given(st.lists(st.tuples(st.integers(0, 900), st.integers(0, 200), st.text(min_size=1, max_size=60)), max_size=8))
def test_any_pieces_give_a_text_and_doubts_within_words(placed):
    _, doubts = text_of([Piece(x, y, x + 9 * len(it), y + 15, it, (0.5,) * len(it)) for x, y, it in placed], 1500)
    assert all(place < len(word) for word, place in doubts)


@pytest.mark.parametrize(
    ("right", "misread", "place"),
    [("matte", "mafte", 2), ("matte", "mate", 2), ("matte", "mattxe", 4), ("shelves", "shelyes", 4), ("未", "末", 0)],
)
def test_a_doubtful_character_joins_the_known_crash_and_a_sure_one_does_not(right, misread, place):
    typed = GLAZE.replace("top", "未烧")
    known, text = {read(typed).fingerprint}, typed.replace(right, misread)
    assert proofread(image(text, (misread, place)), known, FrameRules()).text == typed
    assert proofread(image(text, ("column", 0)), known, FrameRules()).text == text


@pytest.mark.parametrize(
    ("message", "doubts", "quote"),
    [
        ("no glaze 'matte'", (), "KeyError: no glaze 'matte'"),
        ("no glaze 'mafte'", [("mafte", 2)], "KeyError: no glaze '…'"),
        ("no layer conv1 here", (), "KeyError: no layer … here"),
        ("bad key qhp_8fK2mQx93LpZ7vBn4TgH6sWd in /hone/user-2/a.cfg", (), "KeyError: bad key … in …"),
        ("'mafte'", [("mafte", 2)], None),
    ],
)
def test_only_sure_words_are_quoted_from_an_image(message, doubts, quote):
    text = f"{FRAMES}\nKeyError: {message}"
    assert quotable_error(image(text, *doubts), read(text)) == quote


def test_a_doubtful_word_that_another_report_has_too_is_quoted():
    attachment = image(GLAZE, ("matte", 2))
    assert quotable_error(attachment, read(GLAZE), "column 'matte'") == GLAZE.splitlines()[-1]


def test_a_version_with_a_doubtful_digit_is_not_the_reporters():
    def version(*doubts):
        issue = Issue(1, "Stops", attachments=(image(f"kiln 2.8.0\n{GLAZE}", *doubts),))
        return Report(issue, Project("hub:acme/kiln"), FrameRules()).version

    assert (version(), version(("8", 0))) == ("2.8.0", None)


@needs_ocr
def test_a_light_terminal_as_a_jpeg(dejabug):
    found = dejabug("traces", "-", "--json", input=screenshot(ink="#222", paper="#fff", kind="JPEG")).stdout
    assert json.loads(found)["fingerprint"] == read(TRACE).fingerprint


@needs_ocr
def test_a_chinese_error(dejabug):
    found = json.loads(dejabug("traces", Path(__file__).with_name("chinese.png"), "--json").stdout)
    assert found["fingerprint"] == read(f"{FRAMES}\nValueError: 找不到釉料配置文件，请检查路径").fingerprint
