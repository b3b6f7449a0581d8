import click

from bot.base.clock import Clock
from bot.base.errors import UserError
from bot.base.text import counted
from bot.cli.output.terminal import progress_bars
from bot.cli.workspace import Workspace
from bot.models.retrain import retrain


@click.command("train")
@click.option("--repo", metavar="NAME", help="One repository. By default, all that are stored.")
@click.option("--force", is_flag=True, help="Promote the new model even if it is clearly worse.")
def command(repo: str | None, force: bool) -> None:
    """Build a model from the stored issues.

    It goes live unless it is clearly worse than the live one, and a running service picks it up by itself.
    """
    workspace = Workspace()
    names = [repo] if repo else workspace.stored_names()
    if not names:
        raise UserError("No issues are stored yet. Run `dejabug sync`, or `dejabug import FILE --repo NAME`.")
    for stored in map(workspace.stored_repo, names):
        config = workspace.config.repo(stored.name)
        with progress_bars() as progress:
            outcome = retrain(workspace.database, stored, config, Clock(), progress, force=force)
        suggestible = f"{outcome.labels.suggestible} of {counted(outcome.labels.labels, 'label')}"
        click.echo(
            f"Trained model {outcome.version} of {stored.name} on {counted(outcome.issue_count, 'issue')}; "
            f"{suggestible} can be suggested at {outcome.labels.target:.0%} precision."
        )
        click.echo(outcome.summary + ("" if outcome.promoted or force else " --force promotes it all the same."))
