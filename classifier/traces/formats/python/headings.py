"""The lines that start a Python stack, or tie it to the one before."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from classifier.traces.formats.native import paddle

Kind = Literal["traceback", "original", "inner", "thread", "current thread", "chain", "member", "group end"]

# Traceback (most recent call last):   |   Current thread 0x00001b3c (most recent call first):
_ORDER = re.compile(r"\(most\s{1,8}recent\s{1,8}call\s{1,8}(?P<order>last|first)\)(?P<colon>:)?")
# What stands before it. IPython announces the type: "KeyError      Traceback".
_TRACEBACK = re.compile(
    r"(?:(?P<original>Original)\s|(?P<inner>Compile)\s|Exception\sGroup\s"
    r"|(?P<type>[\w.]++(?:\(\w+\))?)\s++)?Traceback\s*$"
)
_THREAD = re.compile(r"(?:(?P<current>Current\sthread|Stack)|Thread)(?:\s0x\w+)?(?:\s\[[^\]]*\])?\s*$")
_EARLIER_MESSAGE = r"(?: \((?P<message>(?s:.){0,400}?)\))?"
_OTHERS: dict[Kind, tuple[re.Pattern[str], ...]] = {
    "chain": (
        re.compile(rf"During\shandling\sof\sthe\sabove\sexception{_EARLIER_MESSAGE},\sanother\sexception\soccurred:?"),
        re.compile(rf"The\sabove\sexception{_EARLIER_MESSAGE}\swas\sthe\sdirect\scause[\sa-z]{{0,30}}exception:?"),
    ),
    # +---------------- 2 ----------------
    "member": (re.compile(r"\+(?:-\+)?-{8,20} (?:\d+|\.\.\.) -{8,20}"),),
    "group end": (re.compile(r"\+-{36}(?![-+])"),),
    # The stack at which an operation was defined, in Paddle and in TensorFlow
    "inner": (
        re.compile(paddle.DEFINITION_TITLE),
        re.compile(r"defined at(?::| \(most recent call last\):)"),
        re.compile("Original stack trace for"),
    ),
}
_LONGEST_TITLE = 120


@dataclass(frozen=True, slots=True)
class Heading:
    start: int
    end: int
    kind: Kind
    announced_type: str | None = None
    # Django's page gives an earlier exception's message here, and its type nowhere.
    earlier_message: str | None = None


def headings(text: str) -> Iterator[Heading]:
    for kind, patterns in _OTHERS.items():
        for pattern in patterns:
            for match in pattern.finditer(text):
                yield Heading(match.start(), match.end(), kind, earlier_message=match.groupdict().get("message"))
    for order in _ORDER.finditer(text):
        if heading := _heading_before(text, order):
            yield heading


def _heading_before(text: str, order: re.Match[str]) -> Heading | None:
    window = (max(0, order.start() - _LONGEST_TITLE), order.start())
    if order["order"] == "first":
        thread = _THREAD.search(text, *window)
        return (
            Heading(thread.start(), order.end(), "current thread" if thread["current"] else "thread")
            if thread
            else None
        )
    title = _TRACEBACK.search(text, *window)
    if title is None or text.endswith("C++ ", 0, title.start()):
        return None
    if title["type"] and not order["colon"] and "\n" not in title[0]:
        return Heading(title.start(), order.end(), "traceback", title["type"])
    start = text.rfind("Traceback", *window) if title["type"] else title.start()
    return Heading(start, order.end(), "original" if title["original"] else "inner" if title["inner"] else "traceback")
