"""The `dejabug` command."""

import importlib
import io
import sys
from typing import Any

import click
from sqlalchemy.exc import DBAPIError

from bot.base.errors import UserError, did_you_mean
from bot.base.logs import scrubbed, set_up_logging

# In the order that a new user meets them.
MODULES = {
    "demo": "demo",
    "init": "init",
    "doctor": "doctor",
    "sync": "sync",
    "import": "import_",
    "train": "train",
    "models": "models",
    "evaluate": "evaluate",
    "serve": "serve",
    "worker": "worker",
    "action": "action",
    "tokens": "tokens",
    "triage": "triage",
    "ask": "ask",
    "traces": "traces",
    "fixes": "fixes",
    "replay": "replay",
    "export": "export",
    "migrate": "migrate",
}


class Commands(click.Group):
    """Imports only the command that is run, as the service's libraries take a second or two to load."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in MODULES:
            ctx.fail(f"No such command '{cmd_name}'.{did_you_mean(cmd_name, MODULES)}")
        command: click.Command = importlib.import_module(f"{__name__}.commands.{MODULES[cmd_name]}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UserError as error:
            raise click.ClickException(scrubbed(str(error))) from None
        except DBAPIError as error:
            raise click.ClickException(f"The database failed: {error.orig}") from None
        except BrokenPipeError:
            raise
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}") from None


@click.group(cls=Commands, name="dejabug", context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="dejabug")
def main() -> None:
    """Triages new issues from a repository's past: labels, duplicates, and the fix that worked last time."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Issues hold any character, and not every console can show them all.
        sys.stdout.reconfigure(errors="replace")
    set_up_logging()
