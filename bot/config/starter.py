"""Words a first config file, for `dejabug init` and for the set-up page."""

from importlib.resources import files

import yaml
from jinja2 import Template

from bot.config.forge import ForgeConfig
from bot.config.schema import Config

POLL_SECONDS = 60


def starter_config(forge: ForgeConfig, path: str, mode: str, public_url: str | None = None) -> str:
    """The forge is named after its kind. Raises `ValidationError` if the result would not load."""
    template = Template(files("bot.config").joinpath("starter.yaml.j2").read_text("utf-8"), trim_blocks=True)
    token_key = "private_key_env" if forge.app_id else "token_env"
    settings = forge.model_dump(exclude_defaults=True)
    settings |= {token_key: forge.token_variable, "secret_env": forge.secret_variable}
    lines = yaml.safe_dump(settings, sort_keys=False).strip()
    text: str = template.render(forge=forge.kind, settings=lines, path=path, mode=mode, public_url=public_url)
    Config.model_validate(yaml.safe_load(text))
    return text
