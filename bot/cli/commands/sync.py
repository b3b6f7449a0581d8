import click

from bot.base.clock import Clock
from bot.base.errors import UserError
from bot.base.repo_names import forge_of
from bot.base.text import counted
from bot.cli.output.terminal import progress_bars
from bot.cli.workspace import Workspace
from bot.forges import kinds
from bot.forges.errors import ForgeError
from bot.forges.interface import Forge
from bot.sync.changes_and_docs import ProjectSync
from bot.sync.discovery import discover
from bot.sync.history import Sync
from bot.sync.passes import Allowance, always
from bot.sync.renames import follow_rename

LEFT_OUT_WITH_NO_TOKEN = (
    " GitHub also leaves out discussions, pull requests' links that were made by hand, and what a duplicate was closed "
    "for. Once there is a token, `dejabug sync --full` reads them."
)
RESERVE_WITH_NO_TOKEN = 0.15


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
        try:
            _sync(workspace, forges[forge_of(name)], name, full=full)
        except ForgeError as error:
            failures.append(f"{name}: {error}")
    if failures:
        raise UserError("\n".join([*failures, "What was read is kept. `dejabug doctor` checks the set-up."]))


def _sync(workspace: Workspace, forge: Forge, name: str, *, full: bool) -> None:
    database, config, clock = workspace.database, workspace.config, Clock()
    settings = config.forges[forge_of(name)]
    follow_rename(database, forge, name, config.synced_repos)
    repo = workspace.repo(name)
    allowance = Allowance(database, repo, clock, RESERVE_WITH_NO_TOKEN)
    # With a token, the wait for the quota is worth it. With none, it would take days.
    may_go_on = always if (has_token := kinds.token_of(settings)) else allowance
    if not has_token:
        left_out = LEFT_OUT_WITH_NO_TOKEN if settings.kind == "github" else ""
        click.echo(f"{settings.token_variable} is not set, so the forge allows few requests.{left_out}", err=True)
    marks = forge.project.marks(repo.path, clock.now())
    with progress_bars() as progress:
        report = Sync(database, forge, repo, clock, progress).run(full=full, marks=marks, may_go_on=may_go_on)
        project = ProjectSync(database, forge.project, workspace.repo(name), clock, progress)
        denied = project.run(config.repo(name).all_docs, full=full, marks=marks, may_go_on=may_go_on)
    read = f"{counted(len(report.issues_seen), 'issue')} and {counted(len(report.comments_seen), 'comment')}"
    purged = f", {report.purged:,} purged" if full else ""
    click.echo(f"Synced {name}: read {read}; {counted(len(report.changed), 'issue')} new or changed{purged}.")
    if allowance.resume_at:
        click.echo(f"Older history is left: run this again after {allowance.resume_at:%H:%M} UTC.", err=True)
    if denied:
        click.echo(f"Could not read its {', '.join(denied)}. `dejabug doctor` says what to grant.", err=True)
    if report.set_aside:
        click.echo(f"Set aside {counted(report.set_aside, 'item')}. The Activity page says why.", err=True)
    for part, error in project.failures.items():
        raise ForgeError(f"its {part} could not be read: {error}")
