import click

from bot.cli.workspace import Workspace


@click.command("migrate")
def command() -> None:
    """Check the config and bring the database up to date.

    Every command does both by itself. This one is for a deployment's release step, so that a mistake stops it early.
    """
    Workspace().database.close()
    click.echo("The database is up to date.")
