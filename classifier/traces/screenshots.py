"""Put the pieces of text that were recognised in a screenshot back into the lines that the program printed."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median, median_low
from typing import NamedTuple

from classifier.traces.repair.landmarks import HEADING_START, starts_with_frame

# A character that was recognised with less confidence is doubtful.
SURE = 0.9
# The pane with the output starts where, from the left, this share of the text has begun.
SIDEBAR_SHARE = 0.15
# In characters
DEEPEST_INDENT, NARROWEST_TERMINAL = 12, 40

# Each Chinese character counts as one.
WORD = re.compile(r"[A-Za-z0-9]+|[^\W_]")
# "$ make", ">>> load()", "(venv) ann@box:~$", "PS C:\work>", "In [7]:"
_PROMPT = re.compile(r"[$%❯➜] |>>>|\([\w.-]+\) \S*[@:~]|[\w.-]+@[\w.-]+[: ]|PS \w:|\w:\\\S*>|In ?\[|Process finished")
_CUT_WORD = re.compile(r"(?<![A-Za-z0-9])([A-Za-z0-9]++)\n([A-Za-z0-9]+)")
_BAR = re.compile(r"(?<!\S)[Il](?=[ :]|$)")
_LOOK_ALIKES = str.maketrans("Ii1O0", "llloo")
# What the parsers look for, as it is commonly misread
_LANDMARKS = [
    (re.compile(misread), right)
    for misread, right in (
        (r"\bF[il1I]{2}e ?[\"'“]+(?=.*line)", 'File "'),
        (r"[\"'”]+ ?[,.，]? ?[l1I][il1]ne ?(\d+) ?[,.，]? ?in\b ?", r'", line \1, in '),
        (r"Traceback ?.most ?recent ?ca[l1I]+ ?[l1I]ast.", "Traceback (most recent call last)"),
        (
            r"(s[il1]te|d[il1]st)-pac[a-z]{3,4}s(?=[/\\])",
            lambda found: f"{'site' if found[0][0] == 's' else 'dist'}-packages",
        ),
        (r"(?<=\d, in )\w+(?: \w+)+$", lambda found: found[0].replace(" ", "_")),
        (r"^( *\d+:|.*\[Errno \d+\])(?=[A-Za-z_<])", r"\1 "),
        (r"^( *\d+: +0x[0-9a-f]+)(?![0-9a-z])[ -]+", r"\1 - "),
        (r"(?<=\S): :(?=\S)", "::"),
        (r"^[ ~^]*[AΛ^]{2}[ ~^AΛ]*$", ""),
        (r"panicked[ _]at[ _]", "panicked at "),
        (r"(?<=['\"])(?=panicked at)|¯", " "),
        (r"(?<=, in )1", "l"),
        (r"(?<=, in )0", "o"),
        (r"(?<=[a-z])Err[0O]r\b", "Error"),
        (r"^([\w.]+(?:Error|Exception):)(?=[^\s:])", r"\1 "),
        (r"^ *[-—–一=]* ?[>→]+ ?(?=\d)", "---> "),
    )
]


class Piece(NamedTuple):
    """A run of text on one line, with its box in pixels and the confidence of each character."""

    left: int
    top: int
    right: int
    bottom: int
    text: str
    confidences: tuple[float, ...]


class _Line(NamedTuple):
    # In characters from the pane's margin
    start: float
    end: float
    text: str


_BLANK = _Line(0, 0, "")


def text_of(pieces: Sequence[Piece], width: int) -> tuple[str, list[tuple[str, int]]]:
    """The text, and each word with a doubtful character, with the place of that in the word."""
    if not pieces:
        return "", []
    pieces = _spelled_alike(list(map(_in_plain_letters, pieces)))
    longest = sorted(pieces, key=lambda piece: -_columns(piece.text))[:5]
    pitch = max(1, median((piece.right - piece.left) / _columns(piece.text) for piece in longest))
    pane, beside = _panes(pieces, pitch)
    margin = min(piece.left for piece in pane)
    lines = [_line(row, margin, pitch) if row else _BLANK for row in _with_blanks(_rows(pane))]
    aside = [" ".join(piece.text for piece in row) for row in _rows(beside)]
    # Where the picture has far more room after the longest line than before it, that did not reach the edge.
    printed, guessed = _unwrapped(
        lines, is_roomy=width - max(it.right for it in pane) > margin + DEEPEST_INDENT * pitch
    )
    text = "\n".join([*aside, *map(_with_landmarks, printed.split("\n"))]).strip("\n")
    return text, sorted({*guessed, *(doubt for piece in pieces for doubt in _doubts(piece))})


def _columns(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in text)


def _in_plain_letters(piece: Piece) -> Piece:
    """A speck of the line above reads as an accent, its underscore as a macron, and a bar as a letter."""

    def plain(character: str, confidence: float) -> str:
        parts = unicodedata.normalize("NFD", character)
        return parts[0] if parts[0].isascii() and (confidence < SURE or "\N{COMBINING MACRON}" in parts) else character

    text = "".join(map(plain, piece.text, piece.confidences))
    return piece._replace(text=_BAR.sub(lambda it: "|" if piece.confidences[it.start()] < SURE else it[0], text))


def _spelled_alike(pieces: Sequence[Piece]) -> list[Piece]:
    """Where a word stands several times, and differs only in look-alikes, its surest reading holds for all."""
    surest: dict[str, tuple[float, str]] = {}
    for piece in pieces:
        for word in WORD.finditer(piece.text):
            key, confidence = word[0].translate(_LOOK_ALIKES), min(piece.confidences[word.start() : word.end()])
            surest[key] = max(surest.get(key, (0, "")), (confidence, word[0]))

    def respelled(piece: Piece) -> Piece:
        text, confidences = list(piece.text), list(piece.confidences)
        for word in WORD.finditer(piece.text):
            span, (confidence, spelling) = slice(*word.span()), surest[word[0].translate(_LOOK_ALIKES)]
            if len(spelling) > 2 and min(confidences[span]) < min(confidence, SURE):
                text[span], confidences[span] = spelling, [max(confidence, it) for it in confidences[span]]
        return piece._replace(text="".join(text), confidences=tuple(confidences))

    return list(map(respelled, pieces))


def _doubts(piece: Piece) -> Iterator[tuple[str, int]]:
    for word in WORD.finditer(piece.text):
        confidences = piece.confidences[word.start() : word.end()]
        yield from ((word[0], place) for place, confidence in enumerate(confidences) if confidence < SURE)


def _panes(pieces: Sequence[Piece], pitch: float) -> tuple[list[Piece], list[Piece]]:
    """Those of the pane with the most text, and those of the bars to its left and right."""
    lefts = sorted(piece.left for piece in pieces for _ in range(len(piece.text) ** 2 // 20 + 1))
    left = lefts[int(SIDEBAR_SHARE * len(lefts))]
    right = max(piece.right for piece in pieces if piece.left <= left + DEEPEST_INDENT * pitch)

    def is_in_pane(piece: Piece) -> bool:
        if piece.left > right + DEEPEST_INDENT * pitch:
            return "Traceback" in piece.text
        return piece.right > left or piece.left > left - 4.5 * pitch

    return list(filter(is_in_pane, pieces)), [piece for piece in pieces if not is_in_pane(piece)]


def _rows(pieces: Sequence[Piece]) -> list[list[Piece]]:
    rows: list[list[Piece]] = []
    for piece in sorted(pieces, key=lambda piece: piece.top + piece.bottom):
        if rows and abs(_middle(piece) - _middle(rows[-1][0])) < 0.4 * (piece.bottom - piece.top):
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return list(map(sorted, rows))


def _with_blanks(rows: Sequence[list[Piece]]) -> Iterator[list[Piece]]:
    steps = [_middle(below[0]) - _middle(above[0]) for above, below in pairwise(rows)]
    usual = median_low(steps) if steps else 0
    for row, step in zip(rows, [0, *steps], strict=True):
        yield from ([], row) if step > 1.7 * usual else (row,)


def _middle(piece: Piece) -> float:
    return (piece.top + piece.bottom) / 2


def _line(row: Sequence[Piece], margin: int, pitch: float) -> _Line:
    text, end = row[0].text.strip(), row[0].right
    for piece in row[1:]:
        text += " " * max(1, round((piece.left - end) / pitch)) + piece.text.strip()
        end = piece.right
    return _Line((row[0].left - margin) / pitch, (end - margin) / pitch, text)


def _unwrapped(lines: Sequence[_Line], *, is_roomy: bool) -> tuple[str, list[tuple[str, int]]]:
    """The lines as they were before wrapping, and the words that were joined by a guess."""
    edge = max(NARROWEST_TERMINAL, *(line.end for line in lines))
    # In any text, some line is the longest.
    is_edge_clear = sum(edge - line.end < 1.5 for line in lines) > 1
    text, guessed, above = "", [], _BLANK
    for line in lines:
        room, first_word = edge - above.end, line.text.partition(" ")[0]
        is_new = (
            not line.text or _PROMPT.match(line.text) or HEADING_START.match(line.text) or starts_with_frame(line.text)
        )
        is_new = is_new or (
            not is_edge_clear
            and (is_roomy or first_word.istitle() or (above.text.endswith(":") and first_word.isalpha()))
        )
        if line.start > 1.5 or room > len(first_word) + 1 or above.end < NARROWEST_TERMINAL / 2 or is_new:
            text += "\n" + " " * round(line.start)
        elif (room > 0.7 or line.start > 0.7) and not above.text.endswith(("-", "/", "\\")):
            text += " "
        elif not is_edge_clear and (cut := _CUT_WORD.search(f"{above.text}\n{first_word}")):
            guessed.append((cut[1] + cut[2], len(cut[1])))
        text, above = text + line.text, line
    return text, guessed


def _with_landmarks(line: str) -> str:
    for misread, right in _LANDMARKS:
        line = misread.sub(right, line)
    return line
