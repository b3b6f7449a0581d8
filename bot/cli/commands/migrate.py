import click

from bot.cli.workspace import Workspace
from bot.comment import Composer


@click.command("migrate")
def command() -> None:
    """Check the config, set answers and templates, and bring the database up to date.

    The service does this by itself. The command is for a deployment's release step, so that a mistake stops it early.
    """
    workspace = Workspace()
    for name, config in workspace.config.repos.items():
        Composer(name, config)
    workspace.database.close()
    click.echo("The database is up to date.")
