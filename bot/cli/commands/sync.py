import click

from bot.base.clock import Clock
from bot.base.errors import UserError
from bot.base.repo_names import forge_of
from bot.base.text import counted
from bot.cli.output.terminal import progress_bars
from bot.cli.workspace import Workspace
from bot.forges import kinds
from bot.forges.errors import ForgeError
from bot.sync.changes_and_docs import ProjectSync
from bot.sync.discovery import discover
from bot.sync.history import Sync
from bot.sync.renames import follow_rename


@click.command("sync")
@click.option("--repo", metavar="NAME", help="One repository. By default, all in the config, upstream ones too.")
@click.option("--full", is_flag=True, help="Read everything again, and purge what was deleted on the forge.")
def command(repo: str | None, full: bool) -> None:
    """Fetch issues, pull requests, releases and docs from the forge.

    The first run reads everything, and later ones only what changed. If it is interrupted, run it again to go on.
    """
    workspace, clock = Workspace(needs_config=True), Clock()
    forges = {name: workspace.forge(name, clock) for name in workspace.config.forges}
    failures = []
    for name, client in forges.items():
        try:
            discover(workspace.database, workspace.config, name, client)
        except ForgeError as error:
            failures.append(f"The repositories on {name} could not be listed: {error}")
    for name in [workspace.configured_name(repo)] if repo else workspace.config.synced_repos:
        forge = workspace.config.forges[forge_of(name)]
        if not kinds.token_of(forge):
            click.echo(f"{forge.token_variable} is not set. With no token, a forge allows few requests.", err=True)
        follow_rename(workspace.database, forges[forge_of(name)], name, workspace.config.synced_repos)
        try:
            with progress_bars() as progress:
                sync = Sync(workspace.database, forges[forge_of(name)], workspace.repo(name), clock, progress)
                report = sync.run(full=full)
                project = forges[forge_of(name)].project
                project_sync = ProjectSync(workspace.database, project, workspace.repo(name), clock, progress)
                denied = project_sync.run(workspace.config.repo(name).all_docs, full=full)
        except ForgeError as error:
            failures.append(f"{name}: {error}")
            continue
        read = f"{counted(len(report.issues_seen), 'issue')} and {counted(len(report.comments_seen), 'comment')}"
        purged = f", {report.purged:,} purged" if full else ""
        click.echo(f"Synced {name}: read {read}; {counted(len(report.changed), 'issue')} new or changed{purged}.")
        if denied:
            click.echo(f"Could not read its {', '.join(denied)}. `dejabug doctor` says what to grant.", err=True)
        if report.set_aside:
            click.echo(f"Set aside {counted(report.set_aside, 'item')}. The Activity page says why.", err=True)
    if failures:
        raise UserError("\n".join([*failures, "What was read is kept. `dejabug doctor` checks the set-up."]))
