"""The consoles, and progress bars. Issue text goes through `printable`."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn, TimeRemainingColumn

from classifier import settings

SECONDS_BETWEEN_LINES = 5

output = Console(markup=False, emoji=False, highlight=False)
notices = Console(markup=False, emoji=False, highlight=False, stderr=True)


@contextmanager
def progress_bars() -> Iterator[settings.Progress]:
    """One bar a stage on a terminal. In a log or a pipe, a line now and then. A total of 0 is unknown."""
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(elapsed_when_finished=True),
    )
    bars = Progress(*columns, console=notices, transient=True, disable=not notices.is_terminal, redirect_stdout=False)
    tasks: dict[str, TaskID] = {}
    last_line = bars.get_time()

    def report(stage: str, done: int, total: int) -> None:
        nonlocal last_line
        if stage not in tasks:
            tasks[stage] = bars.add_task(stage, total=total or None)
        bars.update(tasks[stage], completed=done, total=total or None)
        if bars.disable and bars.get_time() - last_line > SECONDS_BETWEEN_LINES:
            last_line = bars.get_time()
            seconds = next(task.time_remaining for task in bars.tasks if task.id == tasks[stage])
            left = f", about {timedelta(seconds=round(seconds))} left" if seconds else ""
            notices.print(f"{stage}: {done:,}" + (f" of {total:,}{left}" if total else ""), soft_wrap=True)

    with bars:
        yield report
