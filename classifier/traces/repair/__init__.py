"""Undo what happened to a trace between the terminal and the tracker, knowing little of any one format.

Lost line breaks and lost indentation cannot be put back. The formats are read without relying on either.
"""

import re
from itertools import islice

from classifier.traces.repair.apple_json import as_text_report
from classifier.traces.repair.escapes import unescape
from classifier.traces.repair.line_order import order_by_heading, order_by_time
from classifier.traces.repair.margins import (
    log_prefix,
    split_run_together,
    strip_borders,
    strip_line_numbers,
    strip_log_prefixes,
)
from classifier.traces.repair.wrapping import join_broken_frames, single_space, unwrap

__all__ = ["MAX_CHARACTERS", "as_text_report", "restore_lines", "shorten", "unescape"]

# In characters
HEAD, TAIL = 40_000, 64_000
BEFORE_SIGN, AFTER_SIGN = 8_000, 16_000
MOST_SIGNS = 4
MAX_CHARACTERS = HEAD + TAIL + MOST_SIGNS * (BEFORE_SIGN + AFTER_SIGN)

# The surest first
_CRASH_SIGNS = (
    *(
        "Traceback (most",
        "anicked at",
        "panic: ",
        "FATAL EXCEPTION",
        "Fatal Python error",
        "fatal error: ",
        " Crashed:",
    ),
    *("Unhandled ", "was thrown", "Exception in thread", "SIGSEGV", "SIGABRT", "Caused by", "Exception:", "rror:"),
)

_WIDEST_GAP = " " * 24
_WIDE_GAP = re.compile(_WIDEST_GAP + " +")
_FENCE = re.compile("````*")


def shorten(text: str) -> str:
    """Of a long log, keep the head, the tail, and what surrounds the last sign of each kind of crash between them."""
    if len(text) <= MAX_CHARACTERS:
        return text
    tail = len(text) - TAIL
    signs = (place for sign in _CRASH_SIGNS if HEAD <= (place := text.rfind(sign)) < tail + BEFORE_SIGN)
    spans = sorted((place - BEFORE_SIGN, place + AFTER_SIGN) for place in islice(signs, MOST_SIGNS))
    pieces, start, end = [], 0, HEAD
    for next_start, next_end in [*spans, (tail, len(text))]:
        if next_start > end:
            pieces.append(text[start:end])
            start = next_start
        end = max(end, next_end)
    # An empty code block keeps a trace from running on into the next piece.
    return "\n```\n```\n".join([*pieces, text[start:]])


def restore_lines(text: str) -> str:
    """Give back the lines that the program printed, with every code fence on a line of its own."""
    lines = single_space(strip_line_numbers(strip_borders(split_run_together(text.split("\n")))))
    prefix = log_prefix(lines)
    # A terminal wraps lines that have their prefix already; a log collector prefixes lines that are wrapped already.
    lines = unwrap(lines, prefix)
    unprefixed = strip_log_prefixes(order_by_time(lines), prefix)
    if unprefixed != lines:
        lines = unwrap(single_space(strip_borders(unprefixed)), prefix)
    text = "\n".join(join_broken_frames(order_by_heading([line.rstrip() for line in lines])))
    return _FENCE.sub("\n```\n", _WIDE_GAP.sub(_WIDEST_GAP, text.replace("\t", "    ")))
