"""A triager for a command that answers at once, with no service to train for it."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

from bot.base.clock import Clock
from bot.base.errors import UserError
from bot.cli.output.terminal import progress_bars
from bot.cli.workspace import Workspace
from bot.models.retrain import model_format, retrain
from bot.store import models
from bot.store.repos import Repo
from bot.triage.triager import NoModelError, Triager


@contextmanager
def ready_triager(workspace: Workspace, repo: Repo) -> Iterator[Triager]:
    """Rebuild a model that is out of date, and explain a missing one."""
    config = workspace.config.repo(repo.name)
    with workspace.database.reading() as db:
        live = models.live(db, repo)
    if live and live.format != model_format(config):
        click.echo(f"The model of {repo.name} is from another version or other settings. Rebuilding it.", err=True)
        with progress_bars() as progress:
            retrain(workspace.database, repo, config, Clock(), progress, cores=None, embed=False)
    try:
        yield Triager(workspace.database, workspace.config, [repo.name])
    except NoModelError:
        raise UserError(f"{repo.name} has no model yet. Run `dejabug train --repo {repo.name}`.") from None
