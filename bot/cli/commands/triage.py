from dataclasses import replace

import click

from bot.base.clock import Clock
from bot.base.errors import UserError
from bot.base.repo_names import forge_of, resolve
from bot.cli.attached_files import attached_file, issues_or_attachment
from bot.cli.commands.common import ISSUE_FILE, json_option, print_heading, print_json
from bot.cli.output.answers import show_decision
from bot.cli.output.terminal import output
from bot.cli.ready_triager import ready_triager
from bot.cli.workspace import Workspace
from bot.forges.addresses import ISSUE_PAGE, parse_address
from bot.issues.conversion import as_issue
from bot.issues.records import IssueRecord
from bot.store import threads
from bot.store.repos import Repo
from classifier.issues import Attachment


@click.command("triage")
@click.argument("file")
@click.option("--repo", metavar="NAME", help="FORGE:OWNER/NAME, OWNER/NAME or any name. An address names its own.")
@click.option(
    "--attach",
    type=click.Path(exists=True, dir_okay=False),
    multiple=True,
    help="A log or a screenshot to read as a part of the issue.",
)
@json_option
def command(file: str, repo: str | None, attach: tuple[str, ...], as_json: bool) -> None:
    """Answer issues as the bot would, posting nothing.

    FILE is an issue file, one issue as plain text with its title on the first line, a screenshot, or the address of
    an issue.
    """
    workspace = Workspace()
    attached: tuple[Attachment, ...] = ()
    if file.startswith(("https://", "http://")):
        stored, record = _issue_at(workspace, file, repo)
        records = [record]
    else:
        path = ISSUE_FILE.convert(file, None, click.get_current_context())
        if repo is None:
            raise click.UsageError("Missing option '--repo'.")
        stored = workspace.stored_repo(repo)
        records, attached = issues_or_attachment(str(path))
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


def _issue_at(workspace: Workspace, address: str, typed: str | None) -> tuple[Repo, IssueRecord]:
    """Gives the issue without its labels, as it was filed: from its forge if that is in the config, else as stored."""
    if not (page := ISSUE_PAGE.fullmatch(address)):
        raise UserError("That is not the address of an issue, such as https://github.com/octo/widgets/issues/12.")
    # GitLab's paths have any depth, and so cover the others'.
    path, number = parse_address(address, "gitlab").path, int(page["number"])
    if not (name := typed or resolve(path, workspace.stored_names())):
        first = "" if resolve(path, workspace.config.synced_repos) else f"`dejabug init {address}`, "
        raise UserError(f"Nothing is stored for {path}. Run {first}`dejabug sync` and `dejabug train` first.")
    repo = workspace.stored_repo(name)
    if forge_of(repo.name) in workspace.config.forges:
        record = workspace.forge(forge_of(repo.name), Clock()).issue(repo.path, number)
        return repo, record.model_copy(update={"labels": None})
    with workspace.database.reading() as db:
        if not (issue := threads.outlines(db, repo, [number]).get(number)):
            raise UserError(f"Issue {number} of {repo.name} is not stored, and its forge is not in the config.")
    fields = ("number", "title", "body", "author", "author_association", "created_at", "url")
    return repo, IssueRecord.model_validate({field: getattr(issue, field) for field in fields})
