"""The report's content, as plain text and numbers. Titles, label names and comments in it are untrusted."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Table:
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    # The columns that hold words. The rest hold figures.
    text_columns: Sequence[int] = (0,)


@dataclass(frozen=True)
class Columns:
    """A chart of stacked counts."""

    title: str
    names: Sequence[str]
    series: dict[str, Sequence[int]]


@dataclass(frozen=True)
class Bars:
    """A chart of each label's precision and coverage, as shares."""

    title: str
    names: Sequence[str]
    precision: Sequence[float]
    coverage: Sequence[float]
    target: float


@dataclass(frozen=True)
class Section:
    title: str
    lead: str
    table: Table | None = None
    notes: Sequence[str] = ()
    chart: Columns | Bars | None = None


@dataclass(frozen=True)
class Sample:
    heading: str
    url: str | None
    comment: str
    hindsight: str


@dataclass(frozen=True)
class Report:
    title: str
    scope: str
    sections: Sequence[Section]
    samples: Sequence[Sample]
    limits: Sequence[str]


def share(part: int, whole: int) -> str:
    """Such as "75% (3 of 4)"."""
    return f"{percent(part, whole)} ({part:,} of {whole:,})" if whole else "-"


def percent(part: int, whole: int) -> str:
    """Rounding never makes "all" or "none" of what is not."""
    rounded = round(100 * part / whole)
    return "<1%" if part and not rounded else ">99%" if rounded == 100 and part < whole else f"{rounded}%"
