"""Every setting, with its default. `docs/configuration.md` explains them."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo, model_validator

from bot.errors import did_you_mean
from bot.names import forge_of, matches_any


def _shaped(pattern: str, advice: str) -> AfterValidator:
    # The value stays out of the message: it may be a secret, pasted in the wrong place.
    def check(value: str) -> str:
        if not re.fullmatch(pattern, value):
            raise ValueError(advice)
        return value

    return AfterValidator(check)


def _beside_config(path: Path, info: ValidationInfo) -> Path:
    return Path((info.context or {}).get("folder", "."), path.expanduser())


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _everything_or_nothing(value: Any) -> Any:
    return (["*"] if value else []) if isinstance(value, bool) else value


Patterns = Annotated[tuple[str, ...], BeforeValidator(_listed)]
ForgeName = Annotated[str, _shaped(r"[A-Za-z0-9_.-]+", "may hold only letters, digits, '.', '_' and '-'")]
RepoName = Annotated[
    str, _shaped(r"[A-Za-z0-9_.-]+:[\w.-]+(/[\w.-]+)+", "should read FORGE:OWNER/NAME, as in github:octo/widgets")
]
RepoNames = Annotated[tuple[RepoName, ...], BeforeValidator(_listed)]
VariableName = Annotated[
    str,
    _shaped(
        r"(?!gh[pousr]_|github_pat_)[A-Za-z_][A-Za-z0-9_]*",
        "should be the name of an environment variable, such as GITHUB_TOKEN, and not the secret itself",
    ),
]
Url = Annotated[str, _shaped(r"https?://[^\s/]+\S*", "should be an address that starts with https:// or http://")]
RelativePath = Annotated[Path, AfterValidator(_beside_config)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _empty_means_default(cls, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: item for key, item in value.items() if item is not None or key not in cls.model_fields}
        return {} if value is None else value


class ForgeConfig(Section):
    """What is left out comes from the kind of forge: see `bot.forges.kinds`."""

    kind: Literal["github", "gitcode"]
    api_url: Url | None = None
    token_env: VariableName | None = None
    secret_env: VariableName | None = None
    requests_per_minute: int | None = Field(default=None, ge=1)

    @property
    def token_variable(self) -> str:
        return self.token_env or f"{self.kind.upper()}_TOKEN"

    @property
    def secret_variable(self) -> str:
        return self.secret_env or f"{self.kind.upper()}_WEBHOOK_SECRET"


class LabelsConfig(Section):
    precision: float = Field(default=0.8, gt=0, lt=1)
    allow: Patterns = ()
    deny: Patterns = ()
    families: tuple[Patterns, ...] = ()
    apply: Annotated[Patterns, BeforeValidator(_everything_or_nothing)] = ()
    comment_alone: bool = True

    def applies(self, label: str) -> bool:
        return matches_any(label, self.apply)


class SkipConfig(Section):
    authors: Patterns = ()
    bots: bool = True
    labels: Patterns = ()
    titles: Patterns = ()


class FramesConfig(Section):
    library: Patterns = ()
    standard: Patterns = ()
    tool: Patterns = ()


class RepoConfig(Section):
    mode: Literal["comment", "shadow"] = "comment"
    paused: bool = False
    max_comments_per_hour: int = Field(default=60, ge=0)
    language: Literal["auto", "en", "zh"] = "auto"
    templates: RelativePath | None = None
    labels: LabelsConfig = LabelsConfig()
    skip: SkipConfig = SkipConfig()
    frames: FramesConfig = FramesConfig()
    upstream: RepoNames = ()
    private_upstream: RepoNames = ()
    semantic_model: str | None = None

    @property
    def all_upstream(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.upstream + self.private_upstream))


class Config(Section):
    forges: dict[ForgeName, ForgeConfig] = {}
    repos: dict[RepoName, RepoConfig] = {}
    sync_minutes: int = Field(default=15, ge=1)

    @model_validator(mode="after")
    def _forges_exist(self) -> Self:
        for repo in self.synced_repos:
            if (forge := forge_of(repo)) not in self.forges:
                hint = did_you_mean(forge, self.forges)
                raise ValueError(f"{repo} names the forge '{forge}', which is not under 'forges'.{hint}")
        return self

    @property
    def synced_repos(self) -> list[str]:
        """The repositories that the bot answers on, then those that it only reads."""
        upstream = (name for repo in self.repos.values() for name in repo.all_upstream)
        return list(dict.fromkeys([*self.repos, *upstream]))

    def repo(self, name: str) -> RepoConfig:
        return self.repos.get(name, RepoConfig())
