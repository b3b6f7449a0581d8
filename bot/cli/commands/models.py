import click
from rich.table import Table

from bot.base.clock import Clock
from bot.base.text import printable
from bot.cli.output.terminal import output
from bot.cli.workspace import Workspace
from bot.models.orders import roll_back
from bot.store import feedback, models


@click.group("models", invoke_without_command=True)
@click.option("--repo", metavar="NAME", help="One repository. By default, all that are stored.")
@click.pass_context
def command(ctx: click.Context, repo: str | None) -> None:
    """List the models, or roll back to an earlier one."""
    ctx.obj = repo
    if ctx.invoked_subcommand:
        return
    workspace = Workspace()
    table = Table("Repository", "Model", "Trained (UTC)", "Issues", "Outcome", box=None, pad_edge=False)
    for stored in map(workspace.stored_repo, [repo] if repo else workspace.stored_names()):
        with workspace.database.reading() as db:
            for model in models.versions(db, stored):
                version, trained = f"{model.version}{' (live)' * model.live}", f"{model.trained_at:%Y-%m-%d %H:%M}"
                table.add_row(printable(stored.name), version, trained, f"{model.issue_count:,}", model.summary)
    output.print(table if table.rows else "There is no model yet. `dejabug train` builds one.")


@command.command("rollback")
@click.argument("version", type=int, required=False)
@click.option("--repo", metavar="NAME", help="Needed when several are stored.")
@click.pass_obj
def rollback(repo_before: str | None, version: int | None, repo: str | None) -> None:
    """Make model VERSION live. By default, the one that was live before."""
    workspace = Workspace()
    names = [name] if (name := repo or repo_before) else workspace.stored_names()
    if len(names) != 1:
        raise click.UsageError("Say which repository, with --repo.")
    stored = workspace.stored_repo(names[0])
    config, now = workspace.config.repo(stored.name), Clock().now()
    with workspace.database.writing() as db:
        model = roll_back(db, stored, config, version, now)
        feedback.add_audit_entry(db, stored, None, "command line", f"made model {model.version} live", now)
    click.echo(f"Model {model.version} of {stored.name}, trained on {model.trained_at:%Y-%m-%d}, is live.")
