"""The kinds of forge. A new kind is one package beside this file, one entry here, and its name in the config."""

import os
from collections.abc import Callable
from dataclasses import dataclass

from bot.base.clock import Clock
from bot.base.errors import UserError
from bot.config import ForgeConfig
from bot.forges.connection import ForgeConnection
from bot.forges.gitcode import webhooks as gitcode_webhooks
from bot.forges.gitcode.client import GitCode
from bot.forges.gitea import webhooks as gitea_webhooks
from bot.forges.gitea.client import Gitea
from bot.forges.github import webhooks as github_webhooks
from bot.forges.github.client import GitHub
from bot.forges.gitlab import webhooks as gitlab_webhooks
from bot.forges.gitlab.client import GitLab
from bot.forges.interface import Forge, Webhooks
from bot.forges.rate_limiter import Ledger, RateLimiter


@dataclass(frozen=True)
class Kind:
    client: Callable[[ForgeConnection], Forge]
    webhooks: Webhooks
    # Empty where there is no one main host, and the config must name one.
    api_url: str
    requests_per_minute: int


KINDS = {
    "github": Kind(GitHub, github_webhooks, "https://api.github.com", 600),
    # GitCode documents 50 a minute, but users report being stopped at 25.
    "gitcode": Kind(GitCode, gitcode_webhooks, "https://api.gitcode.com/api/v5", 25),
    "gitlab": Kind(GitLab, gitlab_webhooks, "https://gitlab.com/api/v4", 300),
    "gitea": Kind(Gitea, gitea_webhooks, "", 300),
}


def connect(config: ForgeConfig, clock: Clock, ledger: Ledger) -> Forge:
    return KINDS[config.kind].client(connection_to(config, clock, ledger))


def connection_to(config: ForgeConfig, clock: Clock, ledger: Ledger) -> ForgeConnection:
    kind = KINDS[config.kind]
    rate_limiter = RateLimiter(config.requests_per_minute or kind.requests_per_minute, clock, ledger)
    api_url = (config.api_url or kind.api_url).rstrip("/")
    return ForgeConnection(api_url, token_of(config), rate_limiter, clock, config.app_id, config.login)


def token_of(config: ForgeConfig) -> str | None:
    token = os.environ.get(config.token_variable, "").strip()
    if not token.isascii():
        raise UserError(f"{config.token_variable} holds a character that no token has, such as a curly quote.")
    return token or None


def secret_of(config: ForgeConfig) -> str | None:
    return os.environ.get(config.secret_variable, "").strip() or None
