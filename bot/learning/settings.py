"""A repository's config, in the classifier's terms."""

from functools import cache

from bot.config import RepoConfig
from classifier.settings import Encoder, FrameRules, LabelPolicy, Settings


def label_policy(config: RepoConfig) -> LabelPolicy:
    labels = config.labels
    return LabelPolicy(labels.precision, labels.allow, labels.deny, labels.families)


def frame_rules(config: RepoConfig) -> FrameRules:
    return FrameRules(config.frames.library, config.frames.standard, config.frames.tool)


def classifier_settings(config: RepoConfig) -> Settings:
    encoder = _encoder(config.semantic_model) if config.semantic_model else None
    return Settings(label_policy(config), frame_rules(config), encoder)


@cache
def _encoder(model: str) -> Encoder:
    from bot.semantic import load_encoder

    return load_encoder(model)
