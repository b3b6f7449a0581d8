"""The `dejabug` command."""

import importlib
import io
import os
import sys
from keyword import iskeyword
from typing import Any

import click

from bot.base.errors import UserError, did_you_mean
from bot.base.logs import scrubbed, set_up_logging

# In the order that a new user meets them.
COMMANDS = {
    "demo": "Watch the bot answer made-up issues, with no token or network.",
    "init": "Write a config file for a repository.",
    "doctor": "Check the config, tokens, secrets and models.",
    "sync": "Fetch issues, pull requests, releases and docs from the forge.",
    "import": "Store past issues from files, or restore a backup.",
    "train": "Build a model from the stored issues.",
    "embed": "Embed the stored texts that have no embedding yet.",
    "models": "List the models, or roll back to an earlier one.",
    "evaluate": "Report how the bot would have done on your history.",
    "serve": "Run the bot: webhooks, dashboard, worker and schedule.",
    "worker": "Run jobs, and serve no HTTP.",
    "action": "Handle one event of a GitHub Actions workflow.",
    "tokens": "Give teammates and scripts their own access.",
    "triage": "Answer issues as the bot would, posting nothing.",
    "ask": "Answer a question as the bot would in chat.",
    "search": "List the nearest issues, pull requests and docs pages.",
    "mcp": "Serve search and triage to an editor or agent.",
    "traces": "Show the stack traces in a text file, a screenshot or issues.",
    "fixes": "Show the comment that fixes each thread.",
    "replay": "Show what the bot would have said, from one issue on.",
    "export": "Write a backup of everything but the models.",
    "migrate": "Check the config, and bring the database up to date.",
}


class Commands(click.Group):
    """Imports only the command that is run, as the service's libraries take a second or two to load."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in COMMANDS:
            ctx.fail(f"No such command '{cmd_name}'.{did_you_mean(cmd_name, COMMANDS)}")
        module = f"{cmd_name}_" if iskeyword(cmd_name) else cmd_name
        command: click.Command = importlib.import_module(f"{__name__}.commands.{module}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UserError as error:
            raise click.ClickException(scrubbed(str(error))) from None
        except BrokenPipeError:
            raise
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}") from None
        except (click.ClickException, click.exceptions.Exit):
            raise
        except Exception as error:
            from sqlalchemy.exc import DBAPIError

            if isinstance(error, DBAPIError):
                raise click.ClickException(f"The database failed: {error.orig}") from None
            raise


@click.group(cls=Commands, name="dejabug", context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="dejabug")
def main() -> None:
    """Triages new issues from a repository's past: labels, duplicates, and the fix that worked last time."""
    # A search multiplies small matrices, for which a pool of threads only waits whenever the machine is busy.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Issues hold any character, and not every console can show them all.
        sys.stdout.reconfigure(errors="replace")
    set_up_logging()
