"""The file in which the set-up page keeps secrets. They are used as if they had been set in the environment."""

import json
import os
from pathlib import Path

from bot.base.environment import Environment
from bot.base.errors import UserError

SECRETS_FILE = "secrets.json"
# Names of their own, so that a GITHUB_TOKEN which is set for other programs does not take their place.
TOKEN, SECRET, OAUTH_SECRET = "DEJABUG_FORGE_TOKEN", "DEJABUG_WEBHOOK_SECRET", "DEJABUG_OAUTH_SECRET"


def save_secrets(environment: Environment, values: dict[str, str]) -> None:
    write_whole(environment.home / SECRETS_FILE, json.dumps(values, indent=2), mode=0o600)


def load_secrets(environment: Environment) -> None:
    """A variable that is set already wins. No other is set, as the folder may have come with a stranger's project."""
    if (path := environment.home / SECRETS_FILE).exists():
        try:
            for name, value in json.loads(path.read_bytes()).items():
                if name in (TOKEN, SECRET, OAUTH_SECRET):
                    os.environ.setdefault(name, value)
        except (ValueError, TypeError, AttributeError):
            raise UserError(f"{path} should be a JSON object of variables' names and their texts.") from None


def write_whole(path: Path, text: str, mode: int = 0o644) -> None:
    """Nobody sees the file half written, or with wider permissions."""
    draft = path.with_name(f"{path.name}.new")
    draft.unlink(missing_ok=True)
    draft.touch(mode, exist_ok=False)
    draft.write_text(text + "\n", "utf-8")
    draft.replace(path)
