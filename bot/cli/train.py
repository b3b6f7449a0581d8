import click

from bot.clock import Clock
from bot.errors import UserError
from bot.learning.settings import label_policy
from bot.learning.training import train_and_store
from bot.views.terminal import counted, progress_bars
from bot.workspace import Workspace


@click.command("train")
@click.option("--repo", metavar="NAME", help="One repository. By default, all that are stored.")
def command(repo: str | None) -> None:
    """Build a model from the stored issues.

    A running service picks the new model up by itself.
    """
    workspace = Workspace()
    names = [repo] if repo else workspace.stored_names()
    if not names:
        raise UserError("No issues are stored yet. Run `dejabug sync`, or `dejabug import FILE --repo NAME`.")
    for stored in map(workspace.stored_repo, names):
        config = workspace.config.repo(stored.name)
        with progress_bars() as progress:
            model = train_and_store(workspace.database, stored, config, progress, Clock().now())
        reports = model.labels.report(label_policy(config))
        reliable = sum(report.threshold is not None for report in reports)
        click.echo(
            f"Trained {stored.name} on {counted(len(model), 'issue')}. "
            f"Labels precise enough to suggest ({config.labels.precision:.0%}): {reliable} of {len(reports)}."
        )
