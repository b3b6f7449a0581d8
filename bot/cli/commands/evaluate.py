from pathlib import Path

import click

from bot.base.errors import UserError
from bot.cli.commands.common import repo_option
from bot.cli.output.report import show_report
from bot.cli.output.terminal import output, progress_bars
from bot.cli.workspace import Workspace
from bot.comment import Composer
from bot.evaluation.cases import MOST_REPLAYED, evaluate
from bot.evaluation.page import as_html
from bot.evaluation.sections import describe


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
    if not path.parent.is_dir():
        raise UserError(f"The report cannot be written: there is no folder {path.parent}.")
    workspace = Workspace()
    stored = workspace.stored_repo(repo)
    with progress_bars() as progress:
        report = describe(
            evaluate(workspace.database, stored, Composer.of(workspace.config, stored.name), last, progress)
        )
    path.write_text(as_html(report), "utf-8")
    show_report(output, report)
    click.echo(f"\nThe report, with charts and more samples, is in {path}.")
