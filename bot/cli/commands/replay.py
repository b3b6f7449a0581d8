import click

from bot.base import repo_names
from bot.base.errors import UserError
from bot.cli.commands.common import (
    changes_option,
    file_argument,
    json_option,
    print_heading,
    print_json,
    releases_option,
)
from bot.cli.output.answers import show_comment
from bot.cli.output.terminal import output, progress_bars
from bot.cli.workspace import Workspace
from bot.comment import Composer
from bot.decision.replay import Past, replay
from bot.issues.conversion import as_issue
from bot.issues.files import read_issues
from bot.issues.project_files import read_changes, read_releases
from bot.issues.project_records import as_change, as_release
from bot.models.cores import core_count, on_cores
from bot.models.encoder import encoder_for
from classifier.issues import in_filing_order


@click.command("replay")
@file_argument
@click.option("--from", "first", type=int, required=True, metavar="NUMBER", help="The first issue to answer.")
@click.option("--repo", default="replay", metavar="NAME", help="OWNER/NAME, by which its own links are known.")
@changes_option
@releases_option
@json_option
def command(file: str, first: int, repo: str, changes: str | None, releases: str | None, as_json: bool) -> None:
    """Show what the bot would have said, from one issue on.

    It trains on what was known when that issue was filed, and leaves stored data alone.
    """
    whole_config = Workspace().config
    repo = repo_names.resolve(repo, whole_config.synced_repos) or repo
    config = whole_config.repo(repo)
    records = [record for record in read_issues(file) if not record.confidential]
    issues = {record.number: as_issue(record, whole_config.mirror_accounts(repo)) for record in records}
    if first not in issues:
        numbers = f" Its numbers run from {min(issues)} to {max(issues)}." if issues else ""
        raise UserError(f"{file} has no issue {first}.{numbers}")
    past = Past(
        repo,
        in_filing_order(issues.values()),
        filed_by_bots={record.number for record in records if record.by_bot},
        changes=[as_change(record, repo_names.path_of(repo)) for record in read_changes(changes)] if changes else (),
        releases=[as_release(record) for record in read_releases(releases)] if releases else (),
    )
    with progress_bars() as progress:
        decisions = replay(
            past,
            first,
            Composer.of(whole_config, repo),
            encoder_for(config, core_count(None)),
            progress,
            on_cores(None),
        )
        answers = {issue.number: decision.as_json() for issue, decision in decisions}
    for issue in (issues[number] for number in issues if number in answers):
        answer = answers[issue.number]
        if as_json:
            print_json(issue, answer)
        else:
            print_heading(issue)
            show_comment(output, answer["comment"], answer["silence"])
