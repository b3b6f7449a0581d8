import logging

import click

from bot.cli.service import running_worker, wait_for_stop_signal
from bot.cli.workspace import Workspace

log = logging.getLogger(__name__)


@click.command("worker")
def command() -> None:
    """Run jobs, and serve no HTTP. Any number can share one PostgreSQL."""
    with running_worker(Workspace(needs_config=True)):
        log.info("Taking jobs.")
        wait_for_stop_signal()
