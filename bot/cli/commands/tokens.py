import click
from rich.table import Table

from bot.base.clock import Clock
from bot.base.printable import printable
from bot.cli.output.terminal import output
from bot.cli.workspace import Workspace
from bot.store import access
from bot.web.access.tokens import add_token, revoke_token


@click.group("tokens", invoke_without_command=True)
@click.pass_context
def command(ctx: click.Context) -> None:
    """Give teammates and scripts their own access to the dashboard."""
    if not ctx.invoked_subcommand:
        ctx.invoke(list_tokens)


@command.command("add")
@click.argument("name")
def add(name: str) -> None:
    """Print a new token for NAME. The activity page shows that name."""
    workspace = Workspace()
    database = workspace.database if workspace.home_is_deliberate else workspace.require_database()
    click.echo(add_token(database, name, Clock().now()))
    click.echo(f"That is the token of {name}. It is stored hashed, and cannot be shown again.", err=True)


@command.command("list")
def list_tokens() -> None:
    """List the tokens that are valid."""
    table = Table("Name", "Made (UTC)", "Expires", box=None, pad_edge=False)
    with Workspace().require_database().reading() as db:
        for token in access.valid_tokens(db, Clock().now()):
            expires = f"{token.expires_at:%Y-%m-%d %H:%M}" if token.expires_at else "never"
            table.add_row(printable(token.name), f"{token.created_at:%Y-%m-%d %H:%M}", expires)
    output.print(table if table.rows else "There are no tokens. `dejabug tokens add NAME` makes one.")


@command.command("revoke")
@click.argument("name")
def revoke(name: str) -> None:
    """Revoke NAME's token, and end the sign-ins made with it."""
    revoke_token(Workspace().require_database(), name, Clock().now())
    click.echo(f"Revoked the token of {name}.")
