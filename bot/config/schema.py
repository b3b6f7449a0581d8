"""Every setting, with its default. `docs/configuration.md` explains them."""

from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from bot.base.errors import did_you_mean
from bot.base.repo_names import forge_of
from bot.config.fields import (
    NIGHTLY,
    ForgeName,
    LeastConfidence,
    Patterns,
    PatternsOrSwitch,
    RelativePath,
    RepoName,
    RepoNames,
    Schedule,
    Section,
    on_or_off,
)
from bot.config.forge import ForgeConfig
from classifier.patterns import matches_any
from classifier.settings import FrameRules, LabelPolicy

LabelMode = Literal["off", "suggest", "apply"]
DOC_NAMES = (
    "faq*",
    "troubleshoot*",
    "known?issues*",
    "common?errors*",
    "常见问题*",
    "change*",
    "release?notes*",
    "news*",
)
DEFAULT_DOCS = tuple(folder + name for folder in ("", "doc*/", "doc*/*/") for name in DOC_NAMES)


class LabelsConfig(Section):
    precision: float = Field(default=0.8, gt=0, lt=1)
    allow: Patterns = ()
    deny: Patterns = ()
    families: tuple[Patterns, ...] = ()
    apply: PatternsOrSwitch = ()
    comment_alone: bool | Literal["always"] = True

    def mode_of(self, label: str, switches: Mapping[str, LabelMode]) -> LabelMode:
        return switches.get(label) or ("apply" if matches_any(label, self.apply) else "suggest")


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
    mode: Literal["comment", "approve", "shadow"] = "comment"
    hold: Literal["all", "unsure"] = "all"
    related: LeastConfidence = 0
    ask: bool = True
    ask_label: str | None = None
    paused: bool = False
    max_comments_per_hour: int = Field(default=60, ge=0)
    language: Literal["auto", "en", "zh"] = "auto"
    templates: RelativePath | None = None
    answers: RelativePath | None = None
    labels: LabelsConfig = LabelsConfig()
    skip: SkipConfig = SkipConfig()
    frames: FramesConfig = FramesConfig()
    docs: Annotated[Patterns, on_or_off(DEFAULT_DOCS)] = DEFAULT_DOCS
    mirror_of: RepoName | None = None
    upstream: RepoNames = ()
    private_upstream: RepoNames = ()
    semantic_model: str | None = None

    @property
    def label_policy(self) -> LabelPolicy:
        return LabelPolicy(self.labels.precision, self.labels.allow, self.labels.deny, self.labels.families)

    @property
    def frame_rules(self) -> FrameRules:
        return FrameRules(self.frames.library, self.frames.standard, self.frames.tool)

    @property
    def all_upstream(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, (self.mirror_of, *self.upstream, *self.private_upstream))))


class Config(Section):
    forges: dict[ForgeName, ForgeConfig] = Field(default={})
    repos: dict[RepoName, RepoConfig] = Field(default={})
    sync_minutes: int = Field(default=15, ge=1)
    retrain: Schedule = NIGHTLY
    model_memory_mb: int = Field(default=2048, ge=1)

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

    def mirrors_of(self, name: str) -> list[str]:
        """The other copies of the same project: its source, and that source's other mirrors."""
        source = self.repo(name).mirror_of or name
        copies = [source, *(other for other, repo in self.repos.items() if repo.mirror_of == source)]
        return [other for other in copies if other != name]

    def repo(self, name: str) -> RepoConfig:
        return self.repos.get(name, RepoConfig())
