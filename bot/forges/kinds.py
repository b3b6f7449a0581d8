"""The kinds of forge. A new kind is one package beside this file, one entry here, and its name in the config."""

import os
from collections.abc import Callable
from dataclasses import dataclass

from bot.clock import Clock
from bot.config import ForgeConfig
from bot.forges.connection import ForgeConnection
from bot.forges.gitcode import webhooks as gitcode_webhooks
from bot.forges.gitcode.client import GitCode
from bot.forges.github import webhooks as github_webhooks
from bot.forges.github.client import GitHub
from bot.forges.interface import Forge, Webhooks
from bot.forges.pace import Ledger, Pace


@dataclass(frozen=True)
class Kind:
    client: Callable[[ForgeConnection], Forge]
    webhooks: Webhooks
    api_url: str
    requests_per_minute: int


KINDS = {
    "github": Kind(GitHub, github_webhooks, "https://api.github.com", 600),
    # GitCode documents 50 a minute, but users report being stopped at 25.
    "gitcode": Kind(GitCode, gitcode_webhooks, "https://api.gitcode.com/api/v5", 25),
}


def connect(config: ForgeConfig, clock: Clock, ledger: Ledger) -> Forge:
    kind = KINDS[config.kind]
    pace = Pace(config.requests_per_minute or kind.requests_per_minute, clock, ledger)
    return kind.client(ForgeConnection((config.api_url or kind.api_url).rstrip("/"), token_of(config), pace, clock))


def token_of(config: ForgeConfig) -> str | None:
    return os.environ.get(config.token_variable, "").strip() or None


def secret_of(config: ForgeConfig) -> str | None:
    return os.environ.get(config.secret_variable, "").strip() or None
