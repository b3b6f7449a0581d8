import click

from bot.cli.commands.common import file_argument, json_option, print_heading, print_json, repo_option
from bot.cli.output.answers import show_decision
from bot.cli.output.terminal import output
from bot.cli.ready_triager import ready_triager
from bot.cli.workspace import Workspace
from bot.issues.conversion import as_issue
from bot.issues.files import read_issues


@click.command("triage")
@file_argument
@repo_option
@json_option
def command(file: str, repo: str, as_json: bool) -> None:
    """Answer issues as the bot would, posting nothing.

    FILE is an issue file, or one issue as plain text with its title on the first line.
    """
    workspace = Workspace()
    stored = workspace.stored_repo(repo)
    records = read_issues(file, text_too=True)
    with ready_triager(workspace, stored) as triager:
        for record in records:
            issue = as_issue(record, stored.mirror_accounts or ())
            decision = triager.preview(stored, issue, filed_by_bot=record.by_bot)
            if as_json:
                print_json(issue, decision.as_json())
            else:
                print_heading(issue)
                show_decision(output, stored.name, decision)
