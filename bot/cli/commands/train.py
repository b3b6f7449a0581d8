import click

from bot.base.clock import Clock
from bot.base.errors import UserError
from bot.base.text import counted
from bot.cli.output.terminal import progress_bars
from bot.cli.workspace import Workspace
from bot.models.retrain import NOTHING_NEW, retrain


@click.command("train")
@click.option("--repo", metavar="NAME", help="One repository. By default, all that are stored.")
@click.option("--force", is_flag=True, help="Read everything afresh, and promote the model even if it is worse.")
@click.option("--cores", type=click.IntRange(min=1), help="How many to use. By default, all.")
@click.option("--no-embeddings", is_flag=True, help="Leave new texts for `dejabug embed`. This is much quicker.")
def command(repo: str | None, force: bool, cores: int | None, no_embeddings: bool) -> None:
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
            outcome = retrain(
                workspace.database, stored, config, Clock(), progress, force=force, cores=cores, embed=not no_embeddings
            )
        if outcome is None:
            click.echo(f"{stored.name}: {NOTHING_NEW} --force trains all the same.")
            continue
        suggestible = f"{outcome.labels.suggestible} of {counted(outcome.labels.labels, 'label')}"
        click.echo(
            f"Trained model {outcome.version} of {stored.name} on {counted(outcome.issue_count, 'issue')}; "
            f"{suggestible} can be suggested at {outcome.labels.target:.0%} precision."
        )
        click.echo(outcome.summary + ("" if outcome.promoted or force else " --force promotes it all the same."))
