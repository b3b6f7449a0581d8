"""A repository's config, in the classifier's terms."""

from functools import cache

from bot.config import RepoConfig
from classifier.settings import Encoder, Settings


def classifier_settings(config: RepoConfig) -> Settings:
    encoder = _encoder(config.semantic_model) if config.semantic_model else None
    return Settings(config.label_policy, config.frame_rules, encoder)


@cache
def _encoder(model: str) -> Encoder:
    from bot.models.encoder import load_encoder

    return load_encoder(model)
