"""The report, for a person at a terminal."""

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table as RichTable

from bot.base.text import printable
from bot.evaluation.report import Report, Table

SAMPLES_PRINTED = 3
LONGEST_CELL = 240


def show_report(console: Console, report: Report) -> None:
    def heading(title: str) -> None:
        console.print()
        console.rule(printable(title, "bold"), align="left")

    console.print(printable(report.title, "bold"))
    console.print(report.scope)
    for section in report.sections:
        heading(section.title)
        console.print(section.lead)
        if section.table:
            console.print(_table(section.table))
        for note in section.notes:
            console.print(note, style="dim")
    if printed := report.samples[:SAMPLES_PRINTED]:
        heading(f"Sample comments ({len(printed)} of the report's {len(report.samples)})")
    for sample in printed:
        console.print(printable(sample.heading, "bold"))
        console.print(printable(sample.hindsight, "dim"))
        console.print(Padding(printable(sample.comment), (1, 0, 1, 4), expand=False))
    heading("What a replay cannot show")
    for limit in report.limits:
        console.print(f"- {limit}")


def _table(table: Table) -> RichTable:
    shown = RichTable(box=box.SIMPLE_HEAD, pad_edge=False)
    for column, heading in enumerate(table.headings):
        shown.add_column(heading, justify="left" if column in table.text_columns else "right", overflow="fold")
    for row in table.rows:
        shown.add_row(*(printable(_shortened(cell)) for cell in row))
    return shown


def _shortened(cell: str) -> str:
    """Only a list of labels is ever this long."""
    return cell if len(cell) <= LONGEST_CELL else f"{cell[:LONGEST_CELL].rpartition(', ')[0]} and more (see the report)"
