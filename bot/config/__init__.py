"""`config.yaml`: its settings, and reading it with errors that say what to mend."""

from bot.config.forge import ForgeConfig
from bot.config.loading import load_config
from bot.config.schema import Config, RepoConfig

__all__ = ["Config", "ForgeConfig", "RepoConfig", "load_config"]
