from pathlib import Path

import click

from bot.cli.common import repo_option
from bot.errors import UserError
from bot.evaluation.rehearsal import MOST_REPLAYED, rehearse
from bot.evaluation.terminal import show_report
from bot.evaluation.wording import describe
from bot.views.terminal import output, progress_bars
from bot.workspace import Workspace


@click.command("evaluate")
@repo_option
@click.option(
    "--last",
    type=click.IntRange(min=1),
    metavar="COUNT",
    help=f"How many of the newest issues to replay. By default a third, and {MOST_REPLAYED:,} at most.",
)
@click.option(
    "--report",
    "path",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    default="dejabug-report.html",
    show_default=True,
    help="Where to write the HTML report.",
)
def command(repo: str, last: int | None, path: Path) -> None:
    """Report how the bot would have done on your history.

    It replays the newest stored issues with the repository's settings, and stores and posts nothing.
    """
    # matplotlib is slow to import, and `dejabug --help` loads every command.
    from bot.evaluation.page import as_html

    if not path.parent.is_dir():
        raise UserError(f"The report cannot be written: there is no folder {path.parent}.")
    workspace = Workspace()
    stored = workspace.stored_repo(repo)
    with progress_bars() as progress:
        report = describe(rehearse(workspace.database, stored, workspace.config.repo(stored.name), last, progress))
    path.write_text(as_html(report), "utf-8")
    show_report(output, report)
    click.echo(f"\nThe report, with charts and more samples, is in {path}.")
