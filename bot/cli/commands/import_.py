from itertools import chain
from typing import get_args

import click

from bot.base.errors import UserError
from bot.base.text import counted
from bot.cli.commands.common import ISSUE_FILE
from bot.cli.output.terminal import progress_bars
from bot.cli.workspace import Workspace
from bot.issues.dates import DateOrder
from bot.issues.files import issues_in
from bot.issues.lines import read_lines, shown_name
from bot.issues.records import IssueRecord
from bot.store.backup import is_backup, restore_backup
from bot.sync.file_import import import_issues


@click.command("import")
@click.argument("files", nargs=-1, required=True, type=ISSUE_FILE, metavar="FILE...")
@click.option("--repo", metavar="NAME", help="FORGE:OWNER/NAME, OWNER/NAME or any name. Not for a backup.")
@click.option("--dates", type=click.Choice(get_args(DateOrder)), help="How to read a date such as 01/02/2024.")
def command(files: tuple[str, ...], repo: str | None, dates: DateOrder | None) -> None:
    """Store past issues from files, or restore a backup.

    FILE is JSON Lines, GitHub's REST JSON, the output of `gh issue list --json` or a CSV export, gzipped or not.
    Importing again updates the fields that FILE holds, unless what is stored may be newer. If any line is bad, nothing
    is stored.
    """
    workspace = Workspace()
    records: list[IssueRecord] = []
    for file in files:
        rest = read_lines(file)
        first = next(rest, "")
        lines = chain([first], rest)
        if is_backup(first) != (repo is None) or (repo is None and len(files) > 1):
            raise click.UsageError("Issue files need --repo NAME. A backup is imported by itself, with no --repo.")
        if repo is None:
            count = restore_backup(workspace.database, lines, shown_name(file))
            click.echo(f"Restored {counted(count, 'row')}. `dejabug train` or `dejabug serve` rebuilds the models.")
            return
        in_file = issues_in(lines, shown_name(file), dates)
        _refuse_shared_numbers(in_file, shown_name(file))
        records += in_file
    if not records:
        raise UserError(f"There are no issues in {', '.join(map(shown_name, files))}.")
    name = workspace.full_name(repo or "")
    with progress_bars() as progress:
        report = import_issues(workspace.database, workspace.repo(name), records, progress)
    click.echo(f"Read {counted(len(records), 'issue')} into {name}; {report.changed:,} new or changed.")
    if report.outdated:
        kept = counted(report.outdated, "issue")
        click.echo(f"The stored text and state of {kept} were kept, as the file has no later 'updated_at'.", err=True)
    click.echo(f"Next: dejabug train --repo {name}", err=True)


def _refuse_shared_numbers(records: list[IssueRecord], shown: str) -> None:
    """Refuses a file that mixes repositories, as a search does. One issue may be in it twice."""
    addresses: dict[int, str] = {}
    for record in records:
        if record.url and (first := addresses.setdefault(record.number, record.url)) != record.url:
            raise UserError(
                f"{shown}: two issues share the number {record.number}, {first!r} and {record.url!r}. "
                "Give each repository a file and a --repo of its own."
            )
