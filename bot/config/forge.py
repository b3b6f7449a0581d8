"""The settings of one forge."""

from typing import Literal, Self

from pydantic import Field, model_validator

from bot.config.fields import Patterns, Section, Url, VariableName


class ForgeConfig(Section):
    """What is left out comes from the kind of forge: see `bot.forges.kinds`."""

    kind: Literal["github", "gitcode", "gitlab", "gitea"]
    api_url: Url | None = None
    token_env: VariableName | None = None
    secret_env: VariableName | None = None
    requests_per_minute: int | None = Field(default=None, ge=1)
    # For a machine that webhooks cannot reach: ask the forge this often. The secret is then optional.
    poll_seconds: int | None = Field(default=None, ge=5)
    # A GitHub App signs in with these two, in place of a token.
    app_id: str | None = Field(default=None, min_length=1)
    private_key_env: VariableName | None = None
    # The account's name, for a GitHub token that may not ask for it, such as a workflow's.
    login: str | None = None
    # The accounts that copy issues here from elsewhere, and name each one's author on a "Created by:" line.
    mirror_accounts: Patterns = ()
    # An OAuth application, through which people sign in to the dashboard.
    oauth_client_id: str | None = Field(default=None, min_length=1)
    oauth_secret_env: VariableName | None = None

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        if self.kind == "gitea" and not self.api_url:
            raise ValueError("needs 'api_url', such as https://codeberg.org/api/v1")
        if self.kind != "github" and (self.app_id or self.login):
            raise ValueError("has 'app_id' or 'login', which are only for the kind github")
        if self.private_key_env and not self.app_id:
            raise ValueError("has 'private_key_env', and so needs 'app_id'")
        if self.app_id and self.token_env:
            raise ValueError("has both 'app_id' and 'token_env'. An app's key is named by 'private_key_env'")
        return self

    @property
    def token_variable(self) -> str:
        """Holds what the bot signs in with: a token, or an app's private key."""
        if self.app_id:
            return self.private_key_env or "GITHUB_APP_PRIVATE_KEY"
        return self.token_env or f"{self.kind.upper()}_TOKEN"

    @property
    def secret_variable(self) -> str:
        return self.secret_env or f"{self.kind.upper()}_WEBHOOK_SECRET"

    @property
    def oauth_secret_variable(self) -> str:
        return self.oauth_secret_env or f"{self.kind.upper()}_OAUTH_SECRET"
