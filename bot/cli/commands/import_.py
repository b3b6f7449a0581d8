from itertools import chain
from typing import get_args

import click

from bot.base.errors import UserError
from bot.base.text import counted
from bot.cli.commands.common import ISSUE_FILE, changes_option, releases_option
from bot.cli.output.terminal import progress_bars
from bot.cli.workspace import Workspace
from bot.issues.dates import DateOrder
from bot.issues.files import issues_in
from bot.issues.lines import read_lines, shown_name
from bot.issues.project_files import read_changes, read_pages, read_releases
from bot.issues.records import IssueRecord
from bot.store import pages
from bot.store.backup import is_backup, restore_backup
from bot.sync.file_import import import_changes, import_issues, import_releases


@click.command("import")
@click.argument("files", nargs=-1, type=ISSUE_FILE, metavar="FILE...")
@click.option("--repo", metavar="NAME", help="FORGE:OWNER/NAME, OWNER/NAME or any name. Not for a backup.")
@click.option("--dates", type=click.Choice(get_args(DateOrder)), help="How to read a date such as 01/02/2024.")
@changes_option
@releases_option
@click.option("--docs", type=click.Path(exists=True, file_okay=False), help="Docs: Markdown or reStructuredText.")
def command(
    files: tuple[str, ...],
    repo: str | None,
    dates: DateOrder | None,
    changes: str | None,
    releases: str | None,
    docs: str | None,
) -> None:
    """Store past issues, pull requests, releases and docs from files, or restore a backup.

    FILE is JSON Lines, GitHub's REST JSON, the output of `gh issue list --json` or a CSV export, gzipped or not.
    Importing again updates the fields that FILE holds, unless what is stored may be newer. If any line is bad, nothing
    is stored.
    """
    if not (files or changes or releases or docs):
        raise click.UsageError("Missing argument 'FILE...'.")
    if (changes or releases or docs) and repo is None:
        raise click.UsageError("--changes, --releases and --docs need --repo NAME.")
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
    if files and not records:
        raise UserError(f"There are no issues in {', '.join(map(shown_name, files))}.")
    change_records = read_changes(changes) if changes else []
    release_records = read_releases(releases) if releases else []
    page_records = read_pages(docs) if docs else []
    name = workspace.full_name(repo or "")
    database, stored = workspace.database, workspace.repo(name)
    with database.writing() as db:
        changed_pages = pages.replace_imported(db, stored, page_records) if docs else set()
    with progress_bars() as progress:
        report = import_issues(database, stored, records, progress)
        counts = [
            (files, "issue", len(records), report.changed),
            (changes, "pull request", len(change_records), import_changes(database, stored, change_records, progress)),
            (releases, "release", len(release_records), import_releases(database, stored, release_records)),
            (docs, "docs page", len(page_records), len(changed_pages)),
        ]
    for was_given, noun, read, changed in counts:
        if was_given:
            click.echo(f"Read {counted(read, noun)} into {name}; {changed:,} new or changed.")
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
