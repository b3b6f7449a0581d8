"""Dates as people and spreadsheets spell them. One that can be read two ways is not guessed."""

import re
import warnings
from datetime import UTC, datetime
from typing import Literal

from dateutil.parser import UnknownTimezoneWarning, parse

DateOrder = Literal["day-first", "month-first"]
ISO_OR_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?|\d{9,13}")
YEAR_FIRST = re.compile(r"\d{4}")
# 2024年5月1日
CHINESE_UNITS = str.maketrans("年月日", "-- ")
# What dateutil would fill a missing year, month or day from. The two differ, which shows the gap up.
FILLERS = (datetime(2001, 1, 1, tzinfo=UTC), datetime(2002, 3, 3, tzinfo=UTC))


def read_date(text: str, order: DateOrder | None) -> datetime | str:
    """The usual spellings come back as they are, for pydantic to read. A date with no zone is in UTC."""
    text = text.strip().translate(CHINESE_UNITS)
    if ISO_OR_TIMESTAMP.fullmatch(text):
        return text
    day_first = [False] if YEAR_FIRST.match(text) else [order == "day-first"] if order else [False, True]
    try:
        with warnings.catch_warnings(action="error", category=UnknownTimezoneWarning):
            readings = [{parse(text, dayfirst=first, default=filler) for filler in FILLERS} for first in day_first]
    except UnknownTimezoneWarning:
        raise ValueError("its time zone should be an offset, such as +08:00") from None
    except (ValueError, OverflowError):
        readings = []
    if not readings or len(readings[0]) > 1:
        raise ValueError("should be a date, such as 2024-05-01T10:00:00Z")
    if readings[0] != readings[-1]:
        raise ValueError("its day and month could be either way round; say which with `import --dates`")
    return readings[0].pop()
