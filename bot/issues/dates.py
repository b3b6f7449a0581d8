"""Parses dates as people and spreadsheets spell them. One that can be read two ways is refused."""

import re
import unicodedata
import warnings
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

from dateutil.parser import UnknownTimezoneWarning, parse

DateOrder = Literal["day-first", "month-first"]
# 2024-05-01T10:00:00Z        1714557600        1714557600000        but not 202405011000, nor 2024050110
ISO_OR_TIMESTAMP = re.compile(
    r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?|(?:1\d{9}|9\d{8})(?:\d{3}|\.\d+)?"
)
YEAR_FIRST = re.compile(r"\d{4}")
# 20240501        202405011000        20240501100000
DIGITS_ONLY = re.compile(r"(?:19|20)\d\d(?:0[1-9]|1[0-2])\d\d(?:\d{4}|\d{6})?")
CHINESE_SPELLINGS = [
    # 2024年5月1日
    (re.compile(r"(\d{4}) ?年 ?(\d\d?) ?月 ?(\d\d?) ?[日号]?"), r"\1-\2-\3 "),
    # 星期三        周三
    (re.compile(r"(?:星期|周)[一二三四五六日天]"), " "),
    # 15时20分30秒        15时20分        3点
    (re.compile(r"(\d\d?)[时時点](\d\d?)分(\d\d?)秒"), r"\1:\2:\3"),
    (re.compile(r"(\d\d?)[时時点](\d\d?)分?"), r"\1:\2"),
    (re.compile(r"(\d\d?)[时時点]"), r"\1:00"),
    # 下午3:20        3:20 下午
    (re.compile(r"(?:上午|早上|凌晨) ?([\d:]{0,8})"), r" \1 AM"),
    (re.compile(r"(?:下午|晚上) ?([\d:]{0,8})"), r" \1 PM"),
]
# GMT+8        UTC+08:00        dateutil would turn the sign round, as POSIX does.
ZONE_BEFORE_OFFSET = re.compile(r"(?:GMT|UTC)(?=[+-]\d)")
# dateutil fills a missing year, month or day from a default. Two defaults that give two dates show that one is missing.
DEFAULTS = (datetime(2001, 1, 1, tzinfo=UTC), datetime(2002, 3, 3, tzinfo=UTC))
LONGEST_DATE = 100
NOT_A_DATE = "should be a date, such as 2024-05-01T10:00:00Z"
EITHER_WAY_ROUND = "its day and month could be either way round; say which with `import --dates`"
# 25/12/2024        12.25.24
DAY_AND_MONTH = re.compile(r"(\d\d?)[./-](\d\d?)[./-]\d\d")


@dataclass
class FileDates:
    """The order of day and month in one file: as the user gave it, or as its other dates have shown it."""

    given: DateOrder | None = None
    shown: set[DateOrder] = field(default_factory=set)

    @property
    def order(self) -> DateOrder | None:
        return next(iter(self.shown)) if len(self.shown) == 1 else None


def read_date(text: str, dates: FileDates | None) -> datetime | str:
    """Parses a date, which is in UTC if it has no zone. ISO dates and timestamps are left for pydantic to parse."""
    order = dates.given if dates else None
    text = text.strip()
    if ISO_OR_TIMESTAMP.fullmatch(text):
        return text
    if len(text) > LONGEST_DATE:
        raise ValueError(NOT_A_DATE)
    text = ZONE_BEFORE_OFFSET.sub("", unicodedata.normalize("NFKC", text))
    for pattern, replacement in CHINESE_SPELLINGS:
        text = pattern.sub(replacement, text)
    day_first = [False] if YEAR_FIRST.match(text) else [order == "day-first"] if order else [False, True]
    try:
        with warnings.catch_warnings(action="error", category=UnknownTimezoneWarning):
            readings = [{parse(text, dayfirst=first, default=default) for default in DEFAULTS} for first in day_first]
    except UnknownTimezoneWarning:
        raise ValueError("its time zone should be an offset, such as +08:00") from None
    except (ValueError, OverflowError):
        readings = []
    if not readings or len(readings[0]) > 1 or (text.isdigit() and not DIGITS_ONLY.fullmatch(text)):
        raise ValueError(NOT_A_DATE)
    if readings[0] != readings[-1]:
        raise ValueError(EITHER_WAY_ROUND)
    if dates and (numbers := DAY_AND_MONTH.match(text)) and max(int(numbers[1]), int(numbers[2])) > 12:
        dates.shown.add("day-first" if int(numbers[1]) > 12 else "month-first")
    return readings[0].pop()
