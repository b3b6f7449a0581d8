import logging
import os

import click

from bot.base.environment import Environment
from bot.base.errors import UserError
from bot.cli.service import StopSignal, running_service
from bot.cli.workspace import Workspace
from bot.forges.kinds import token_of
from bot.web.access.tokens import way_in
from bot.web.server import Server
from bot.worker.context import Context

log = logging.getLogger(__name__)


@click.command("serve")
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 takes requests from other machines.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, envvar="PORT")
@click.option("--no-worker", is_flag=True, help="Leave the jobs to `dejabug worker` processes.")
def command(host: str, port: int, no_worker: bool) -> None:
    """Run the bot: webhooks, dashboard, worker and schedule.

    With no config file, it prints a link to a page that connects a repository and writes one.
    """
    stop = StopSignal()
    if not Environment.current().config_path.exists():
        if (taken := _set_up(host, port, stop)) is None:
            return
        port = taken
    workspace = Workspace(needs_config=True)
    with running_service(workspace, host, port, takes_jobs=not no_worker) as (context, server):
        for name, forge in workspace.config.forges.items():
            log.info("Webhooks from %s go to %s/webhooks/%s", name, server.url, name)
            if not token_of(forge):
                log.warning("%s is not set, so nothing can be posted to %s.", forge.token_variable, name)
        click.echo(_way_in(context, server, "Dashboard"))
        stop.wait()


def _set_up(host: str, port: int, stop: StopSignal) -> int | None:
    """Serves the set-up page until there is a config, and gives the port that it had. None if it was stopped."""
    workspace = Workspace()
    path = workspace.environment.config_path
    if not os.access(path.parent, os.W_OK):
        raise UserError(f"There is no config file at {path}, and none can be written there. Set DEJABUG_CONFIG.")
    # With no config, a worker would drop the jobs of other processes that share the database.
    with running_service(workspace, host, port, takes_jobs=False) as (context, server):
        click.echo(f"There is no config file at {path}.\n{_way_in(context, server, 'Set up')}")
        is_stopped = stop.wait(until=path.exists)
    workspace.database.close()
    return None if is_stopped else server.port


def _way_in(context: Context, server: Server, title: str) -> str:
    return way_in(context.database, server.url.replace("//0.0.0.0:", "//127.0.0.1:"), context.clock.now(), title)
