from dataclasses import replace

import click

from bot.cli.attached_files import attached_file, issues_or_attachment
from bot.cli.commands.common import file_argument, json_option, print_heading, print_json, repo_option
from bot.cli.output.answers import show_decision
from bot.cli.output.terminal import output
from bot.cli.ready_triager import ready_triager
from bot.cli.workspace import Workspace
from bot.issues.conversion import as_issue


@click.command("triage")
@file_argument
@repo_option
@click.option(
    "--attach",
    type=click.Path(exists=True, dir_okay=False),
    multiple=True,
    help="A log or a screenshot to read as a part of the issue.",
)
@json_option
def command(file: str, repo: str, attach: tuple[str, ...], as_json: bool) -> None:
    """Answer issues as the bot would, posting nothing.

    FILE is an issue file, one issue as plain text with its title on the first line, or a screenshot.
    """
    workspace = Workspace()
    stored = workspace.stored_repo(repo)
    records, attached = issues_or_attachment(file)
    attached += tuple(map(attached_file, attach))
    with ready_triager(workspace, stored) as triager:
        for record in records:
            issue = replace(as_issue(record, stored.mirror_accounts or ()), attachments=attached)
            decision = triager.preview(stored, issue, filed_by_bot=record.by_bot)
            if as_json:
                print_json(issue, decision.as_json())
            else:
                print_heading(issue)
                show_decision(output, stored.name, decision)
