import logging

import click

from bot.cli.service import StopSignal, running_service
from bot.cli.workspace import Workspace
from bot.forges.kinds import token_of
from bot.web.access.tokens import way_in

log = logging.getLogger(__name__)


@click.command("serve")
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 takes requests from other machines.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, envvar="PORT")
@click.option("--no-worker", is_flag=True, help="Leave the jobs to `dejabug worker` processes.")
def command(host: str, port: int, no_worker: bool) -> None:
    """Run the bot: webhooks, dashboard, worker and schedule."""
    workspace, stop = Workspace(needs_config=True), StopSignal()
    with running_service(workspace, host, port, takes_jobs=not no_worker) as (context, server):
        for name, forge in workspace.config.forges.items():
            log.info("Webhooks from %s go to %s/webhooks/%s", name, server.url, name)
            if not token_of(forge):
                log.warning("%s is not set, so nothing can be posted to %s.", forge.token_variable, name)
        click.echo(way_in(context.database, server.url.replace("//0.0.0.0:", "//127.0.0.1:"), context.clock.now()))
        stop.wait()
