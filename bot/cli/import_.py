import click

from bot.cli.common import ISSUE_FILE, repo_option
from bot.errors import UserError
from bot.history.files import read_issues
from bot.history.importing import import_issues
from bot.views.terminal import counted, progress_bars
from bot.workspace import Workspace


@click.command("import")
@click.argument("files", nargs=-1, required=True, type=ISSUE_FILE, metavar="FILE...")
@repo_option
def command(files: tuple[str, ...], repo: str) -> None:
    """Store past issues from files.

    FILE is JSON Lines, GitHub's REST JSON or the output of `gh issue list --json`, gzipped or not. Importing again
    updates the issues. If any line is bad, nothing is stored.
    """
    workspace = Workspace()
    name = workspace.full_name(repo)
    records = [record for file in files for record in read_issues(file)]
    if not records:
        raise UserError(f"There are no issues in {', '.join(files)}.")
    with progress_bars() as progress:
        changed = import_issues(workspace.database, workspace.repo(name), records, progress)
    click.echo(f"Read {counted(len(records), 'issue')} into {name}; {changed:,} new or changed.")
    click.echo(f"Next: dejabug train --repo {name}", err=True)
