import click

from bot.answer.public_json import reading_json
from bot.cli.attached_files import issues_or_attachment
from bot.cli.commands.common import file_argument, json_option, print_heading, print_json
from bot.cli.output.terminal import output
from bot.cli.output.traces import show_reading
from bot.cli.workspace import Workspace
from bot.issues.conversion import as_issue
from bot.issues.text_report import NO_NUMBER
from classifier.settings import FrameRules
from classifier.traces import read


@click.command("traces")
@file_argument
@click.option("--repo", metavar="NAME", help="Use this repository's `frames` settings from the config.")
@json_option
def command(file: str, repo: str | None, as_json: bool) -> None:
    """Show the stack traces in a text file, a screenshot or issues.

    Each is shown cleaned, with the frame that is to blame and the parts that make its fingerprint.
    """
    rules = FrameRules()
    if repo:
        workspace = Workspace(needs_config=True)
        rules = workspace.config.repo(workspace.configured_name(repo)).frame_rules
    records, attached = issues_or_attachment(file)
    for issue in map(as_issue, records):
        # A text file may open with the trace's own first line, which then passed for a title.
        text = f"{issue.title}\n{issue.body}" if issue.number == NO_NUMBER else issue.body
        reading = read(attached[0].text if attached else text, rules, issue.title)
        if as_json:
            print_json(issue, reading_json(reading))
        else:
            print_heading(issue)
            show_reading(output, reading)
