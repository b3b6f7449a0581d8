"""Every setting, with its default. `docs/configuration.md` explains them."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from bot.base.errors import did_you_mean
from bot.base.repo_names import forge_of, is_wildcard
from bot.base.text import TYPE_PREFIX
from bot.config.chat import ChannelConfig, ChatAppConfig
from bot.config.fields import (
    NIGHTLY,
    ForgeName,
    LeastConfidence,
    ModelName,
    Patterns,
    PatternsOrSwitch,
    RelativePath,
    RepoName,
    RepoPattern,
    RepoPatterns,
    Schedule,
    Section,
    Url,
    on_or_off,
)
from bot.config.forge import ForgeConfig
from classifier.patterns import matches_any
from classifier.settings import Bars, Encoder, FrameRules, LabelPolicy, Settings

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
SEARCHED_DOCS = ("readme*", *(f"doc*/{'*/' * depth}*.{end}" for depth in range(3) for end in ("md", "mdx", "rst")))


class LabelsConfig(Section):
    precision: float = Field(default=0.8, gt=0, lt=1)
    allow: Patterns = ()
    deny: Patterns = ()
    families: tuple[Patterns, ...] = ()
    apply: PatternsOrSwitch = ()
    comment_alone: bool | Literal["always"] = False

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
    related: LeastConfidence = Bars().related
    duplicate: float = Field(default=Bars().duplicate, gt=0, le=1)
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
    # These are searched too, but never quoted in a comment.
    searched_docs: Annotated[Patterns, on_or_off(SEARCHED_DOCS)] = SEARCHED_DOCS
    public_search: bool = False
    new_issue_url: Url | None = None
    mirror_of: RepoName | None = None
    upstream: RepoPatterns = ()
    private_upstream: RepoPatterns = ()
    owners: dict[str, Patterns] = Field(default={})
    assign: bool = False
    # Under a wildcard, the names that it leaves out.
    exclude: Patterns = ()
    semantic_model: ModelName | None = None

    @property
    def label_policy(self) -> LabelPolicy:
        labels = self.labels
        families = (*labels.families, (f"{TYPE_PREFIX}*",))
        return LabelPolicy(labels.precision, labels.allow, labels.deny, families, labels.comment_alone)

    def classifier_settings(self, encoder: Encoder | None = None) -> Settings:
        return Settings(self.label_policy, self.frame_rules, Bars(self.related, self.duplicate), encoder)

    @property
    def frame_rules(self) -> FrameRules:
        return FrameRules(self.frames.library, self.frames.standard, self.frames.tool)

    @property
    def all_docs(self) -> tuple[str, ...]:
        """The files to read from the forge, those that may be quoted first."""
        return (*self.docs, *self.searched_docs) if self.docs else ()

    @property
    def all_upstream(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, (self.mirror_of, *self.upstream, *self.private_upstream))))


class Config(Section):
    """`repos` is as it was written, wildcards included. `served` has the repositories that it stands for."""

    forges: dict[ForgeName, ForgeConfig] = Field(default={})
    repos: dict[RepoPattern, RepoConfig] = Field(default={})
    chat: dict[ForgeName, ChannelConfig] = Field(default={})
    chat_apps: dict[ForgeName, ChatAppConfig] = Field(default={})
    public_url: Url | None = None
    sync_minutes: int = Field(default=15, ge=1)
    retrain: Schedule = NIGHTLY
    model_memory_mb: int = Field(default=2048, ge=1)
    _found: tuple[str, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _exceptions_inherit(cls, value: Any) -> Any:
        if isinstance(value, dict) and isinstance(value.get("repos"), dict):
            return value | {"repos": _with_shared_settings(value["repos"])}
        return value

    @model_validator(mode="after")
    def _names_lead_somewhere(self) -> Self:
        listening: list[ChannelConfig | ChatAppConfig] = [*self.chat.values(), *self.chat_apps.values()]
        named = [name for it in listening for name in it.repos_named]
        for repo in (*self.repos, *(name for it in self.repos.values() for name in it.all_upstream), *named):
            if (forge := forge_of(repo)) not in self.forges:
                hint = did_you_mean(forge, self.forges)
                raise ValueError(f"{repo} names the forge '{forge}', which is not under 'forges'.{hint}")
        for name in named:
            if not (is_wildcard(name) or matches_any(name, self.repos)):
                raise ValueError(f"chat names {name}, which is not under 'repos'.{did_you_mean(name, self.repos)}")
        return self

    @property
    def wildcards(self) -> list[str]:
        return list(filter(is_wildcard, self.repos))

    @property
    def served(self) -> list[str]:
        """The repositories that the bot answers on."""
        return [*(name for name in self.repos if not is_wildcard(name)), *self._found]

    @property
    def synced_repos(self) -> list[str]:
        """The repositories that the bot answers on, then those that it only reads."""
        upstream = (name for repo in self.repos.values() for name in repo.all_upstream if not is_wildcard(name))
        return list(dict.fromkeys([*self.served, *upstream]))

    def take_found(self, names: Iterable[str]) -> None:
        """Serve those of these repositories that a wildcard covers, in place of the ones found before."""
        listed = {name.casefold() for name in self.repos}
        self._found = tuple(sorted(n for n in names if n.casefold() not in listed and self.wildcard_over(n)))

    def wildcard_over(self, name: str) -> str | None:
        """Of several, the longest counts."""
        covering = max((it for it in self.wildcards if matches_any(name, [it])), key=len, default=None)
        return None if covering and matches_any(name.rpartition("/")[2], self.repos[covering].exclude) else covering

    def mirrors_of(self, name: str) -> list[str]:
        """The other copies of the same project: its source, and that source's other mirrors."""
        source = self.repo(name).mirror_of or name
        copies = [source, *(other for other, repo in self.repos.items() if repo.mirror_of == source)]
        return [other for other in copies if other != name and not is_wildcard(other)]

    def mirror_accounts(self, name: str) -> list[str]:
        forge = self.forges.get(forge_of(name))
        return list(forge.mirror_accounts) if forge else []

    def repo(self, name: str) -> RepoConfig:
        """Give a repository's settings, with each wildcard among its upstream spelled out."""
        settings = self.repos.get(name) or self.repos.get(self.wildcard_over(name) or "") or RepoConfig()
        if not any(map(is_wildcard, settings.all_upstream)):
            return settings

        def spelled_out(patterns: tuple[str, ...]) -> tuple[str, ...]:
            covered = (other for other in self.served if other != name and matches_any(other, patterns))
            return tuple(dict.fromkeys([*(it for it in patterns if not is_wildcard(it)), *covered]))

        lists = {"upstream": settings.upstream, "private_upstream": settings.private_upstream}
        return settings.model_copy(update={key: spelled_out(patterns) for key, patterns in lists.items()})


def _with_shared_settings(entries: dict[Any, Any]) -> dict[Any, Any]:
    """Lets a repository's own entry hold only what differs from its wildcard. The values are not validated yet."""
    wildcards = sorted((name for name in entries if is_wildcard(str(name))), key=len)
    merged = {}
    for name, own in entries.items():
        for wildcard in reversed(wildcards):
            if wildcard != name and matches_any(str(name), [wildcard]):
                own = _merged(entries[wildcard], own)
        merged[name] = own
    return merged


def _merged(shared: Any, own: Any) -> Any:
    if isinstance(shared, dict) and isinstance(own, dict):
        return shared | {key: _merged(shared.get(key), value) for key, value in own.items()}
    return shared if own is None else own
