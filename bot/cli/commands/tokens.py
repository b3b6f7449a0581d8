import click
from rich.table import Table

from bot.base.clock import Clock
from bot.base.errors import UserError
from bot.base.repo_names import forge_of, is_wildcard
from bot.base.text import printable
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
@click.option("--read-only", is_flag=True, help="It can look, and change nothing.")
@click.option("--repo", "repos", multiple=True, metavar="NAME", help="Limit it to this repository or wildcard.")
@click.option("--team", "teams", multiple=True, metavar="ORG/TEAM", help="A team whose issues are NAME's own too.")
def add(name: str, read_only: bool, repos: tuple[str, ...], teams: tuple[str, ...]) -> None:
    """Print a new token for NAME. The activity page shows that name."""
    workspace = Workspace()
    database = workspace.database if workspace.home_is_deliberate else workspace.require_database()
    names = [_repo_or_wildcard(workspace, typed) for typed in repos]
    member_of = [team.removeprefix("@") for team in teams]
    click.echo(add_token(database, name, Clock().now(), read_only=read_only, repos=names, teams=member_of))
    click.echo(f"That is the token of {name}. It is stored hashed, and cannot be shown again.", err=True)


@command.command("list")
def list_tokens() -> None:
    """List the tokens that are valid."""
    table = Table("Name", "Made (UTC)", "Expires", "Rights", box=None, pad_edge=False)
    with Workspace().require_database().reading() as db:
        for token in access.valid_tokens(db, Clock().now()):
            expires = f"{token.expires_at:%Y-%m-%d %H:%M}" if token.expires_at else "never"
            rights = f"{'read' if token.read_only else 'triage'} {', '.join(token.repos or ['everything'])}"
            table.add_row(printable(token.name), f"{token.created_at:%Y-%m-%d %H:%M}", expires, rights)
    output.print(table if table.rows else "There are no tokens. `dejabug tokens add NAME` makes one.")


@command.command("revoke")
@click.argument("name")
def revoke(name: str) -> None:
    """Revoke NAME's token, and end the sign-ins made with it."""
    revoke_token(Workspace().require_database(), name, Clock().now())
    click.echo(f"Revoked the token of {name}.")


def _repo_or_wildcard(workspace: Workspace, typed: str) -> str:
    if not is_wildcard(typed):
        return workspace.configured_name(typed)
    if forge_of(typed) not in workspace.config.forges:
        raise UserError(f"'{typed}' should start with a forge's name from the config, as in github:octo/*.")
    return typed
