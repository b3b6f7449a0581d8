"""Options and output that several commands share."""

import json
from typing import Any

import click

from bot.base.text import printable
from bot.cli.output.terminal import output
from bot.issues.text_report import NO_NUMBER
from classifier.issues import Issue

ISSUE_FILE = click.Path(exists=True, dir_okay=False, allow_dash=True)

file_argument = click.argument("file", type=ISSUE_FILE)
changes_option = click.option(
    "--changes", type=ISSUE_FILE, help="Pull requests: JSON Lines, or the output of `gh pr list --json`."
)
releases_option = click.option(
    "--releases", type=ISSUE_FILE, help="Releases: JSON Lines, or the output of `gh release list --json`."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
repo_option = click.option("--repo", required=True, metavar="NAME", help="FORGE:OWNER/NAME, OWNER/NAME or any name.")


def print_json(issue: Issue, answer: dict[str, Any]) -> None:
    click.echo(json.dumps({"number": issue.number, **answer}))


def print_heading(issue: Issue) -> None:
    heading = issue.title if issue.number == NO_NUMBER else f"#{issue.number} {issue.title}"
    output.rule(printable(heading, "bold"), align="left")
