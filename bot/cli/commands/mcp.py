import click

from bot.base.errors import missing_extra
from bot.cli.workspace import Workspace


@click.command("mcp")
@click.option("--repo", metavar="NAME", help="The repository for a call that names none. By default, the only one.")
def command(repo: str | None) -> None:
    """Serve search and triage to an editor or agent, over standard input and output.

    It speaks the Model Context Protocol. Its tools read what is stored, and change and post nothing.
    """
    try:
        from bot.cli.mcp_server import create_server
    except ModuleNotFoundError:
        raise missing_extra("Serving MCP", "mcp") from None
    workspace = Workspace()
    workspace.require_database()
    create_server(workspace, repo and workspace.stored_repo(repo).name).run()
