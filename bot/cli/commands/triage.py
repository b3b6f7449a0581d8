from dataclasses import replace

import click

from bot.base.clock import Clock
from bot.base.errors import UserError
from bot.cli.commands.common import file_argument, json_option, print_heading, print_json, repo_option
from bot.cli.output.answers import show_answer
from bot.cli.output.terminal import output, progress_bars
from bot.cli.workspace import Workspace
from bot.issues.conversion import as_issue
from bot.issues.files import read_issues
from bot.models.retrain import model_format, retrain
from bot.store import models
from bot.store.repos import Repo
from bot.triage.as_json import triage_json
from bot.triage.triager import Answer, NoModelError, Triager
from classifier.issues import Issue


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
    _rebuild_if_outdated(workspace, stored)
    triager = Triager(workspace.database, workspace.config)
    for record in records:
        issue = replace(as_issue(record), comments=())
        answer = _answer(triager, stored, issue)
        comment = answer.draft.markdown if answer.draft else None
        if as_json:
            print_json(issue, triage_json(answer.triage, comment))
        else:
            print_heading(issue)
            show_answer(output, stored.name, answer.triage, comment)


def _rebuild_if_outdated(workspace: Workspace, repo: Repo) -> None:
    config = workspace.config.repo(repo.name)
    with workspace.database.reading() as db:
        live = models.live(db, repo)
    if live and live.format != model_format(config):
        click.echo(f"The model of {repo.name} is from another version or other settings. Rebuilding it.", err=True)
        with progress_bars() as progress:
            retrain(workspace.database, repo, config, Clock(), progress)


def _answer(triager: Triager, repo: Repo, issue: Issue) -> Answer:
    try:
        return triager.answer(repo.name, issue)
    except NoModelError:
        raise UserError(f"{repo.name} has no model yet. Run `dejabug train --repo {repo.name}`.") from None
