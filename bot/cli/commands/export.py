import gzip
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from bot.base.errors import UserError
from bot.base.text import counted
from bot.cli.workspace import Workspace
from bot.store.backup import write_backup


@click.command("export")
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True), default="-")
def command(file: str) -> None:
    """Write a backup of everything but the models.

    `dejabug import FILE` restores it into an empty SQLite or PostgreSQL database. A FILE that ends in .gz is gzipped,
    and with none the backup goes to standard output.
    """
    workspace = Workspace()
    if not workspace.stored_names():
        raise UserError("Nothing is stored, so there is nothing to back up. Check DEJABUG_HOME and DATABASE_URL.")
    if file == "-":
        write_backup(workspace.database, sys.stdout)
        return
    if not Path(file).parent.is_dir():
        raise UserError(f"There is no folder {Path(file).parent}.")
    # Written aside, so that an export that fails leaves an earlier backup as it was.
    with TemporaryDirectory(prefix=".dejabug-export-", dir=Path(file).parent) as folder:
        draft = Path(folder, Path(file).name)
        draft.touch(mode=0o600)
        with (gzip.open if file.endswith(".gz") else open)(draft, "wt", encoding="utf-8") as out:
            count = write_backup(workspace.database, out)
        with draft.open("ab") as written:
            os.fsync(written.fileno())
        draft.replace(file)
    click.echo(f"Wrote {counted(count, 'row')} to {file}.")
