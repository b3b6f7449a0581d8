"""Draws the report's charts as SVG whose words stay text, so that the reader's own fonts show any script."""

import io
import warnings
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from bot.base.text import printable
from bot.evaluation.report import Bars, Columns

STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "dejabug",
    "text.parse_math": False,
    "text.usetex": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#8c959f",
    "axes.axisbelow": True,
    "legend.frameon": False,
}
NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))
# From the strongest claim to silence.
COLOURS = ("#0a3069", "#218bff", "#1a7f37", "#8250df", "#d4a72c", "#9ecbff", "#d8dee4", "#8c959f")
PRECISION_COLOUR, COVERAGE_COLOUR = "#0a3069", "#9ecbff"
TARGET_COLOUR = "#bc4c00"
GRID_COLOUR = "#eaeef2"
WIDTH_INCHES = 9
# Names get a fixed margin, because matplotlib cannot measure a script that it has no font for.
NAME_MARGIN = 0.24
NAME_CELLS = 26


def as_svg(chart: Columns | Bars) -> str:
    drawn = io.StringIO()
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        figure = _columns(chart) if isinstance(chart, Columns) else _bars(chart)
        figure.savefig(drawn, format="svg", metadata=NO_METADATA)
    svg = drawn.getvalue()
    return svg[svg.index("<svg") :]


def _columns(chart: Columns) -> Figure:
    figure, axes = _canvas(height=3, left=0.06)
    places, below = np.arange(len(chart.names)), np.zeros(len(chart.names))
    for (name, counts), colour in zip(chart.series.items(), COLOURS, strict=True):
        if any(counts):
            axes.bar(places, counts, 0.7, bottom=below, label=name, color=colour)
        below += counts
    axes.set_xticks(places, chart.names)
    axes.set_ylabel("Issues")
    axes.yaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4)
    return figure


def _bars(chart: Bars) -> Figure:
    figure, axes = _canvas(height=1 + 0.32 * len(chart.names), left=NAME_MARGIN)
    places = np.arange(len(chart.names))
    axes.barh(places - 0.19, chart.precision, 0.36, label="Precision", color=PRECISION_COLOUR)
    axes.barh(places + 0.19, chart.coverage, 0.36, label="Coverage", color=COVERAGE_COLOUR)
    axes.axvline(chart.target, label="Precision target", color=TARGET_COLOUR, linestyle="--")
    axes.set_yticks(places, [_shortened(name) for name in chart.names])
    axes.set(xlim=(0, 1), ylim=(len(places) - 0.4, -0.6))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="x", color=GRID_COLOUR)
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)
    return figure


def _canvas(height: float, left: float) -> tuple[Figure, Axes]:
    """Leaves half an inch above for the legend, and as much below for the axis."""
    figure = Figure(figsize=(WIDTH_INCHES, height))
    figure.subplots_adjust(left=left, right=0.97, bottom=0.45 / height, top=1 - 0.5 / height)
    return figure, figure.add_subplot()


def _shortened(name: str) -> str:
    text = printable(" ".join(name.split()))
    text.truncate(NAME_CELLS, overflow="ellipsis")
    return text.plain
