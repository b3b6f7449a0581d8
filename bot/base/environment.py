"""Where the config and the state are, by the environment variables that name them."""

import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Environment:
    home: Path
    config_path: Path
    database_url: str | None = None

    @classmethod
    def current(cls) -> "Environment":
        return cls(
            home=Path(os.environ.get("DEJABUG_HOME") or ".dejabug").expanduser(),
            config_path=Path(os.environ.get("DEJABUG_CONFIG") or "config.yaml").expanduser(),
            database_url=os.environ.get("DATABASE_URL") or None,
        )

    def variables(self) -> dict[str, str]:
        """The variables that give a child process this same environment."""
        return {
            "DEJABUG_HOME": str(self.home),
            "DEJABUG_CONFIG": str(self.config_path),
            "DATABASE_URL": self.database_url or "",
        }
