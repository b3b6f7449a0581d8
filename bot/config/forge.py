"""The settings of one forge."""

from typing import Literal

from pydantic import Field

from bot.config.fields import Section, Url, VariableName


class ForgeConfig(Section):
    """What is left out comes from the kind of forge: see `bot.forges.kinds`."""

    kind: Literal["github", "gitcode"]
    api_url: Url | None = None
    token_env: VariableName | None = None
    secret_env: VariableName | None = None
    requests_per_minute: int | None = Field(default=None, ge=1)
    # For a machine that webhooks cannot reach: ask the forge this often. The secret is then optional.
    poll_seconds: int | None = Field(default=None, ge=5)

    @property
    def token_variable(self) -> str:
        return self.token_env or f"{self.kind.upper()}_TOKEN"

    @property
    def secret_variable(self) -> str:
        return self.secret_env or f"{self.kind.upper()}_WEBHOOK_SECRET"
