import click

from bot.base.clock import Clock
from bot.base.errors import UserError
from bot.base.text import counted
from bot.cli.commands.common import repo_option
from bot.cli.output.terminal import progress_bars
from bot.cli.ready_triager import ready_triager
from bot.cli.workspace import Workspace
from bot.models.cores import core_count
from bot.models.embedding import fill_embeddings
from bot.models.encoder import model_name, why_unavailable


@click.command("embed")
@repo_option
@click.option("--cores", type=click.IntRange(min=1), help="How many to use. By default, all.")
def command(repo: str, cores: int | None) -> None:
    """Embed the stored texts that have no embedding yet, newest first.

    `train` and `serve` do this by themselves. It can be stopped at any time, and loses nothing.
    """
    workspace = Workspace()
    stored = workspace.stored_repo(repo)
    config = workspace.config.repo(stored.name)
    if not model_name(config):
        raise UserError(f"Embeddings are switched off for {stored.name}.")
    with ready_triager(workspace, stored) as triager, progress_bars() as progress:
        with triager.model(stored.name) as model:
            made = fill_embeddings(workspace.database, stored, config, model, Clock(), progress, core_count(cores))
        triager.models.save_embeddings(stored)
    if trouble := why_unavailable(config):
        raise UserError(trouble)
    click.echo(f"Embedded {counted(made, 'text')} of {stored.name}.")
