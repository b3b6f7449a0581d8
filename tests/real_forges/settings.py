"""The config for a forge that is not one of our fakes."""

import yaml

from bot.base.clock import Clock
from bot.base.environment import Environment
from bot.cli.workspace import Workspace

SECRET = "made-up-secret-for-tests"


def configure(monkeypatch, forge_settings, path, token=None, **repo_settings):
    """Returns the client that the bot would use."""
    kind = forge_settings["kind"]
    monkeypatch.setenv(f"{kind.upper()}_TOKEN", token or "")
    monkeypatch.setenv(f"{kind.upper()}_WEBHOOK_SECRET", SECRET)
    forges = {kind: forge_settings | {"requests_per_minute": 100_000}}
    config = {"forges": forges, "repos": {f"{kind}:{path}": repo_settings}}
    Environment.current().config_path.write_text(yaml.safe_dump(config))
    return Workspace().forge(kind, Clock())


def every_page(read, path, since=None):
    page = read(path, since, None)
    items = page.items
    while page.next_cursor:
        page = read(path, since, page.next_cursor)
        items += page.items
    return items
