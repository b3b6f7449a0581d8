from typing import get_args

import click
import yaml
from pydantic import ValidationError

from bot.base.environment import Environment
from bot.base.errors import UserError
from bot.config import ForgeConfig, RepoConfig
from bot.config.starter import POLL_SECONDS, starter_config
from bot.forges.addresses import parse_address

FORGES = get_args(ForgeConfig.model_fields["kind"].annotation)
MODES = get_args(RepoConfig.model_fields["mode"].annotation)
EXAMPLE = "OWNER/NAME"


@click.command("init")
@click.argument("repo", required=False)
@click.option("--forge", type=click.Choice(FORGES), help="By default github, unless REPO names another.")
@click.option("--api-url", metavar="URL", help="By default, worked out from REPO.")
@click.option("--app-id", metavar="ID", help="Sign in as this GitHub App, not with a token.")
@click.option("--poll", is_flag=True, help="Ask the forge every minute, for a machine that webhooks cannot reach.")
@click.option("--mode", type=click.Choice(MODES), default="approve", show_default=True)
@click.option("--force", is_flag=True, help="Replace the config file if there is one.")
def command(
    repo: str | None, forge: str | None, api_url: str | None, app_id: str | None, poll: bool, mode: str, force: bool
) -> None:
    """Write a config file for REPO: OWNER/NAME, FORGE:OWNER/NAME or its address."""
    path = Environment.current().config_path
    if path.exists() and not force:
        raise UserError(f"{path} already exists. Edit it, or replace it with --force.")
    address = parse_address((repo or EXAMPLE).strip(), forge, api_url)
    api_url = address.api_url
    if address.kind == "gitea" and not api_url:
        raise UserError("Gitea has no main host. Give the repository's whole address, or --api-url.")
    if address.kind != "github" and app_id:
        raise UserError("--app-id is only for GitHub.")
    given = {"kind": address.kind, "api_url": api_url, "app_id": app_id, "poll_seconds": POLL_SECONDS if poll else None}
    try:
        settings = ForgeConfig.model_validate(given)
        text = starter_config(settings, address.path, mode)
    except (ValidationError, yaml.YAMLError):
        raise UserError("--api-url should be an address, such as https://forge.example.org/api/v3.") from None
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text + "\n", "utf-8")
    steps = ([] if repo else [f"Replace {EXAMPLE} in it with your repository."]) + _next_steps(settings)
    if mode == "approve":
        steps.append("Each comment waits for your approval in the dashboard. To post at once, set `mode: comment`.")
    click.echo("\n".join([f"Wrote {path}. Next:", *(f"  {n}. {step}" for n, step in enumerate(steps, 1))]))


def _next_steps(settings: ForgeConfig) -> list[str]:
    token = "a token that may read and write the repository's issues"
    steps = [f"Set {settings.token_variable} to {'the private key of the app' if settings.app_id else token}."]
    if not settings.poll_seconds:
        steps += [
            f"Set {settings.secret_variable} to a long random text, such as `openssl rand -hex 32` prints.",
            f"Add a webhook for issues and comments to https://YOUR-HOST/webhooks/{settings.kind}, with that secret.",
        ]
    return [*steps, "Run `dejabug doctor`, then `dejabug serve`."]
