import os
from dataclasses import replace
from pathlib import Path

import click

from bot.base.environment import Environment
from bot.cli.github_action import WorkflowRun
from bot.cli.workspace import Workspace

A_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command("action")
@click.option("--repo", envvar="GITHUB_REPOSITORY", metavar="OWNER/NAME", required=True, show_envvar=True)
@click.option("--event-name", envvar="GITHUB_EVENT_NAME", metavar="NAME", required=True, show_envvar=True)
@click.option("--event-file", envvar="GITHUB_EVENT_PATH", type=A_FILE, required=True, show_envvar=True)
@click.option("--api-url", envvar="GITHUB_API_URL", metavar="URL", show_envvar=True)
@click.option("--login", default="github-actions[bot]", show_default=True, help="For a token that cannot tell its own.")
@click.option("--config", type=A_FILE, help="A config file that lists the repository. By default, none is read.")
def command(repo: str, event_name: str, event_file: Path, api_url: str | None, login: str, config: Path | None) -> None:
    """Handle one event of a GitHub Actions workflow, with no server.

    It syncs, trains when that is due, and answers the event's issue. The token is read from GITHUB_TOKEN.
    """
    # A config.yaml in the checkout is most likely the project's own, and not dejabug's.
    workspace = Workspace(replace(Environment.current(), config_path=config or Path(os.devnull)))
    run = WorkflowRun(repo, event_name, event_file.read_bytes(), api_url, login)
    try:
        click.echo(run.carry_out(workspace))
    finally:
        # The state folder is archived next.
        workspace.database.close()
