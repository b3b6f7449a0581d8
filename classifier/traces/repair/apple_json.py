"""Rewrite Apple's JSON crash report (an `.ips` file) as the text report that it stands for.

A pasted report is often cut short, so its fields are decoded one by one, and what is whole is kept.
"""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

MOST_THREADS = 100
MOST_FRAMES = 512
MOST_IDLE_FRAMES = 16
MOST_IMAGES = 2000

# A line of JSON about the report, and then the report
_START = re.compile(r'\{"(?:app_name|bug_type)"|^[ \t]*+\{\s*+"', re.MULTILINE)
_FRAMES = re.compile(r'"frames"\s*+:\s*+\[')
_SEPARATOR = re.compile(r"[\s,>]*+")
# macOS shows the text report above the JSON.
_TRANSLATED = re.compile(r"Thread \d+ Crashed")
_DECODER = json.JSONDecoder(strict=False)


def as_text_report(text: str) -> str:
    """The text with the JSON report in it replaced. Any other text is given back as it is."""
    first_frame = text.find('"imageOffset"')
    if first_frame < 0:
        return text
    block_start = text.rfind("```", 0, first_frame) + 1
    opening = _START.search(text, block_start, first_frame)
    start = opening.start() if opening else text.rfind("\n", 0, first_frame) + 1
    end = _end_of_report(text, start, first_frame)
    if _TRANSLATED.search(text, 0, start):
        return text[:start] + text[end:]
    report = text[start:end]
    stacks = list(_stacks(report))
    return "\n".join([text[:start], *_summary(report), *stacks, text[end:]]) if stacks else text


def _end_of_report(text: str, start: int, first_frame: int) -> int:
    end = start
    for _ in ("header", "body"):
        _, end = _decoded(text, end)
        if end > first_frame:
            return end
    fence = text.find("```", first_frame)
    return len(text) if fence < 0 else fence


def _summary(report: str) -> Iterator[str]:
    for title, key in (("Process", "app_name"), ("Version", "app_version"), ("OS Version", "os_version")):
        if value := _field(report, key, str):
            yield f"{title}: {value}"
    exception = _field(report, "exception", dict)
    if "type" in exception:
        yield f"Exception Type: {exception['type']}" + (f" ({exception['signal']})" if "signal" in exception else "")
    if reason := _field(report, "exceptionReason", dict).get("composed_message"):
        yield f"Exception Reason: {reason}"
    # Application-specific information, such as the message of Swift's fatalError()
    for lines in _field(report, "asi", dict).values():
        yield from map(str, lines if isinstance(lines, list) else [lines])


def _stacks(report: str) -> Iterator[str]:
    images = [image.get("name") for image in _objects(report, _after_key(report, "usedImages") + 1, MOST_IMAGES)]
    crashed = _field(report, "faultingThread", int)
    thrown = _after_key(report, "lastExceptionBacktrace")
    places = [("Last Exception Backtrace:", thrown + 1, MOST_FRAMES)]
    for thread, frames in enumerate(islice(_FRAMES.finditer(report), MOST_THREADS)):
        title, most = (" Crashed", MOST_FRAMES) if thread == crashed else ("", MOST_IDLE_FRAMES)
        places.append((f"Thread {thread}{title}:", frames.end(), most))
    for title, start, most in places:
        if lines := [_frame_line(depth, frame, images) for depth, frame in enumerate(_objects(report, start, most))]:
            yield "\n".join(["", title, *lines])


def _frame_line(depth: int, frame: dict[str, Any], images: list[Any]) -> str:
    index = frame.get("imageIndex")
    binary = (images[index] if isinstance(index, int) and 0 <= index < len(images) else None) or "unknown"
    symbol = f"{frame.get('symbol')} + {frame.get('symbolLocation', 0)}"
    if "symbol" not in frame:
        symbol = f"0x0000 + {frame.get('imageOffset', 0)}"
    source = f" ({frame['sourceFile']}:{frame['sourceLine']})" if {"sourceFile", "sourceLine"} <= frame.keys() else ""
    return f"{depth}   {binary}   0x0000 {symbol}{source}"


def _field(report: str, key: str, kind: type) -> Any:
    """The key's value, or an empty one of its kind."""
    value, _ = _decoded(report, _after_key(report, key))
    return value if isinstance(value, kind) else kind()


def _after_key(report: str, key: str) -> int:
    found = re.search(rf'"{key}"\s*+:\s*+', report)
    return found.end() if found else len(report)


def _objects(report: str, start: int, most: int) -> Iterator[dict[str, Any]]:
    """The objects of the list whose first item starts here."""
    for _ in range(most):
        value, start = _decoded(report, start)
        if not isinstance(value, dict):
            return
        yield value


def _decoded(text: str, start: int) -> tuple[Any, int]:
    """The next value and where it ends, or None and `start` if it is not whole."""
    separator = _SEPARATOR.match(text, start)
    try:
        return _DECODER.raw_decode(text, separator.end() if separator else start)
    except (ValueError, RecursionError):
        return None, start
