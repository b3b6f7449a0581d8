"""The settings of a channel that gets alerts, and of an app that answers questions."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from bot.config.fields import Listed, Patterns, RepoPatterns, Section, Url, VariableName
from classifier.patterns import matches_any

Topic = Literal["surge", "regression", "area", "approval", "trouble"]


def _off_as_text(value: Any) -> Any:
    # YAML reads a bare `off` as false.
    return "off" if value is False else value


def hears_of(patterns: tuple[str, ...] | None, repo: str, *, private: bool | None) -> bool:
    """A repository that is not known to be public has to be named in full. With no list, all public ones count."""
    if private is False:
        return patterns is None or matches_any(repo, patterns)
    return repo.casefold() in map(str.casefold, patterns or ())


class ChannelConfig(Section):
    kind: Literal["slack", "discord", "feishu", "dingtalk", "wecom", "json"]
    url_env: VariableName
    secret_env: VariableName | None = None
    alerts: Annotated[tuple[Topic, ...], Listed] = ("surge", "regression", "area", "approval", "trouble")
    repos: RepoPatterns | None = None
    # The labels of the areas that it follows.
    labels: Patterns = ()
    digest: Annotated[Literal["daily", "weekly", "off"], BeforeValidator(_off_as_text)] = "off"
    digest_hour: int = Field(default=8, ge=0, le=23)
    language: Literal["en", "zh"] = "en"

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        if self.secret_env and self.kind not in ("feishu", "dingtalk", "json"):
            raise ValueError(f"has 'secret_env', but {self.kind} signs nothing: its address is the secret")
        if self.labels and "area" not in self.alerts:
            raise ValueError("has 'labels', and so needs area among its 'alerts'")
        return self

    @property
    def repos_named(self) -> tuple[str, ...]:
        return self.repos or ()


class ChatAppConfig(Section):
    kind: Literal["slack", "feishu"]
    # Slack's bot token, or Feishu's app secret.
    token_env: VariableName
    # Feishu's id of the app.
    app_id: str | None = None
    # With Slack's signing secret or Feishu's encrypt key, events come to /chat/NAME. Without, over a socket.
    secret_env: VariableName | None = None
    app_token_env: VariableName | None = None
    verification_token_env: VariableName | None = None
    api_url: Url | None = None
    # By channel id. Any other channel is answered from the public repositories.
    channels: dict[str, RepoPatterns] = Field(default={})

    @model_validator(mode="after")
    def _can_be_reached(self) -> Self:
        if self.kind == "slack" and bool(self.secret_env) == bool(self.app_token_env):
            raise ValueError("needs either 'app_token_env' (Socket Mode) or 'secret_env' (a public address)")
        if self.kind == "feishu" and not self.app_id:
            raise ValueError("needs 'app_id'")
        if self.kind == "feishu" and bool(self.secret_env) != bool(self.verification_token_env):
            raise ValueError("needs both 'secret_env' and 'verification_token_env', or neither")
        return self

    @property
    def repos_named(self) -> tuple[str, ...]:
        return tuple(name for names in self.channels.values() for name in names)
