import re
from importlib.resources import files
from typing import get_args

import click
import yaml
from jinja2 import Template
from pydantic import ValidationError

from bot.config import Config, ForgeConfig, RepoConfig
from bot.environment import Environment
from bot.errors import UserError

FORGES = get_args(ForgeConfig.model_fields["kind"].annotation)
MODES = get_args(RepoConfig.model_fields["mode"].annotation)
# https://github.com/octo/widgets/issues        git@gitcode.com:octo/widgets.git        gitcode:octo/widgets
REPO = re.compile(
    r"(?:https?://|git@)?(?:(?:www\.)?(?P<forge>[a-z]+)(?:\.com[/:]|:))?(?P<path>[\w-][\w.-]*/[\w./-]+?)(?:\.git|/issues)?/?"
)
EXAMPLE = "OWNER/NAME"


@click.command("init")
@click.argument("repo", required=False)
@click.option("--forge", type=click.Choice(FORGES), help="By default github, unless REPO names another.")
@click.option("--api-url", metavar="URL", help="For a forge that you host yourself.")
@click.option("--mode", type=click.Choice(MODES), default="comment", show_default=True)
@click.option("--force", is_flag=True, help="Replace the config file if there is one.")
def command(repo: str | None, forge: str | None, api_url: str | None, mode: str, force: bool) -> None:
    """Write a config file for REPO: OWNER/NAME, FORGE:OWNER/NAME or its address."""
    path = Environment.current().config_path
    if path.exists() and not force:
        raise UserError(f"{path} already exists. Edit it, or replace it with --force.")
    named = REPO.fullmatch((repo or EXAMPLE).strip())
    forge = forge or (named and named["forge"]) or "github"
    if not named or forge not in FORGES:
        raise UserError(f"Give the repository as OWNER/NAME, with --forge {' or '.join(FORGES)}.")
    template = Template(files("bot.config").joinpath("starter.yaml.j2").read_text("utf-8"), trim_blocks=True)
    text = template.render(forge=forge, path=named["path"], api_url=api_url, mode=mode) + "\n"
    try:
        settings = Config.model_validate(yaml.safe_load(text)).forges[forge]
    except (ValidationError, yaml.YAMLError):
        raise UserError("--api-url should be an address, such as https://forge.example.org/api/v3.") from None
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    steps = [] if repo else [f"Replace {EXAMPLE} in it with your repository."]
    steps += [
        f"Set {settings.token_variable} to a token that may read and write the repository's issues.",
        f"Set {settings.secret_variable} to a long random text, such as `openssl rand -hex 32` prints.",
        f"Add a webhook for issues and comments to https://YOUR-HOST/webhooks/{forge}, with that secret.",
        "Run `dejabug doctor`, then `dejabug serve`.",
    ]
    click.echo("\n".join([f"Wrote {path}. Next:", *(f"  {n}. {step}" for n, step in enumerate(steps, 1))]))
