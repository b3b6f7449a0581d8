import logging

import click

from bot.cli.service import StopSignal, running_worker
from bot.cli.workspace import Workspace

log = logging.getLogger(__name__)


@click.command("worker")
def command() -> None:
    """Run jobs, and serve no HTTP. Any number can share one PostgreSQL."""
    workspace, stop = Workspace(needs_config=True), StopSignal()
    with running_worker(workspace):
        log.info("Taking jobs.")
        stop.wait()
