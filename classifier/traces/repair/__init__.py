"""Undo what happened to a trace between the terminal and the tracker, knowing little of any one format.

Lost line breaks and lost indentation cannot be put back. The formats are read without relying on either.
"""

import re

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

__all__ = ["MAX_CHARACTERS", "cut", "restore_lines", "unescape"]

MAX_CHARACTERS = 1_000_000

_WIDEST_GAP = " " * 24
_WIDE_GAP = re.compile(_WIDEST_GAP + " +")
_FENCE = re.compile("````*")


def cut(text: str) -> str:
    """Keep the head and the tail of an overlong text: the question comes first, and the crash last."""
    if len(text) <= MAX_CHARACTERS:
        return text
    return f"{text[: MAX_CHARACTERS // 2]}\n\n{text[-MAX_CHARACTERS // 2 :]}"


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
