"""Draws charts as SVG. They hold numbers and dates alone: names and titles stay in the page, as text."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from functools import lru_cache
from threading import Lock

import matplotlib
from dateutil.relativedelta import relativedelta
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

# Each shows on a light page and on a dark one.
BLUE, ORANGE, GREY = "#6374f0", "#d9730d", "#8a91a0"
PAGE_STYLE = (
    "text{font-family:system-ui,sans-serif!important;fill:#596072!important}"
    "@media(prefers-color-scheme:dark){text{fill:#a3abbd!important}}"
)
MOST_MONTHS_NAMED = 4
# Matplotlib's settings and fonts are shared by all threads.
_lock = Lock()


@lru_cache(maxsize=1024)
def sparkline(counts: tuple[int, ...]) -> bytes:
    with _chart(1.2, 0.3, (0, 0, 1, 1)) as (axes, svg):
        top = max(*counts, 2)
        heights, colors = [count or top / 16 for count in counts], [BLUE if count else f"{GREY}66" for count in counts]
        axes.vlines(range(len(counts)), 0, heights, colors=colors, linewidth=60 / len(counts))
        axes.set(xlim=(-0.6, len(counts) - 0.4), ylim=(0, top))
        axes.set_axis_off()
    return svg.getvalue()


@lru_cache(maxsize=128)
def monthly_bars(counts: tuple[int, ...], last_month: date) -> bytes:
    with _chart() as (axes, svg):
        axes.bar(range(len(counts)), counts, color=BLUE, width=0.72)
        last = len(counts) - 1
        named = range(last, -1, -max(len(counts) // MOST_MONTHS_NAMED, 1))
        axes.set_xticks(named, [f"{last_month - relativedelta(months=last - place):%b %Y}" for place in named])
        axes.set(xlim=(-0.8, last + 0.8), ylim=(0, max(*counts, 2) * 1.08))
        axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    return svg.getvalue()


@lru_cache(maxsize=128)
def trade_off(targets: tuple[int, ...], precisions: tuple[int, ...], coverages: tuple[int, ...]) -> bytes:
    """Plots precision and coverage by target, in percent. Precision is left out where nothing is suggested."""
    with _chart(area=(0.1, 0.23, 0.86, 0.62)) as (axes, svg):
        measured = [share if covered else float("nan") for share, covered in zip(precisions, coverages, strict=True)]
        axes.plot(targets, measured, "o-", color=BLUE, label="Precision", markersize=4, clip_on=False)
        axes.plot(targets, coverages, "s--", color=ORANGE, label="Coverage", markersize=4, clip_on=False)
        axes.set(ylim=(0, 104), xticks=targets, yticks=(0, 50, 100))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(PercentFormatter(decimals=0))
        axes.set_xlabel("Target", fontsize=9, labelpad=2)
        axes.legend(frameon=False, ncols=2, loc="lower left", bbox_to_anchor=(0, 0.98), borderpad=0, fontsize=9)
    return svg.getvalue()


@contextmanager
def _chart(
    width: float = 4.8, height: float = 1.9, area: tuple[float, float, float, float] = (0.09, 0.15, 0.84, 0.82)
) -> Iterator[tuple[Axes, io.BytesIO]]:
    """Yields axes to draw on, and renders the SVG when the block ends."""
    svg, drawn = io.BytesIO(), io.StringIO()
    with _lock, matplotlib.rc_context({"svg.fonttype": "none", "text.parse_math": False, "text.usetex": False}):
        figure = Figure(figsize=(width, height))
        axes = figure.add_axes(area)
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0, labelsize=9, pad=6)
        axes.grid(axis="y", color=GREY, alpha=0.25, linewidth=0.7)
        axes.set_axisbelow(True)
        yield axes, svg
        figure.savefig(drawn, format="svg", transparent=True, metadata={"Date": None, "Creator": None})
    svg.write(drawn.getvalue().replace("</style>", f"{PAGE_STYLE}</style>", 1).encode())
