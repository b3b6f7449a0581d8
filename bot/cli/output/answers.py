"""An answer, for a person at a terminal."""

from rich.console import Console
from rich.table import Table

from bot.base.printable import printable
from bot.base.repo_names import path_of
from bot.cli.output.traces import show_reading
from classifier.triage import Triage

MATCHES_LISTED = 5


def show_answer(console: Console, repo: str, triage: Triage, comment: str | None) -> None:
    if triage.reading.traces:
        show_reading(console, triage.reading)
    if triage.duplicates:
        table = Table("Nearest", "Title", "Confidence", "Verdict", box=None, pad_edge=False)
        for match in triage.duplicates[:MATCHES_LISTED]:
            name = f"{'' if match.repo == repo else path_of(match.repo)}#{match.issue.number}"
            table.add_row(name, printable(match.issue.title), f"{match.confidence:.0%}", match.verdict or "")
        console.print(table, "")
    if triage.labels:
        cells = (f"{label.name} {label.confidence:.0%}{' (suggested)' * label.shown}" for label in triage.labels)
        console.print(printable("Labels: " + ", ".join(cells)), "")
    show_comment(console, comment)


def show_comment(console: Console, comment: str | None) -> None:
    if comment:
        console.print("The bot would comment:\n", style="bold")
        console.print(printable(comment), soft_wrap=True)
    else:
        console.print("The bot would stay silent: nothing is likely enough to be worth a comment.", style="bold")
    console.print()
