import click

from bot.cli.commands.common import file_argument, json_option, print_heading, print_json, repo_option
from bot.cli.output.answers import show_search_result
from bot.cli.output.terminal import output
from bot.cli.ready_triager import ready_triager
from bot.cli.workspace import Workspace
from bot.issues.conversion import as_issue
from bot.issues.files import read_issues


@click.command("ask")
@file_argument
@repo_option
@json_option
def command(file: str, repo: str, as_json: bool) -> None:
    """Search past issues for a question, an error or a trace.

    It gives the best issues with their fixes, whatever their age. FILE is one question as plain text, or an issue
    file in which each title is one. `-` reads the question from standard input.
    """
    workspace = Workspace()
    stored = workspace.stored_repo(repo)
    questions = [as_issue(record) for record in read_issues(file, text_too=True)]
    with ready_triager(workspace, stored) as triager:
        for question in questions:
            decision = triager.ask(stored, f"{question.title}\n{question.body}".strip())
            if as_json:
                print_json(question, decision.as_json())
            else:
                if len(questions) > 1:
                    print_heading(question)
                show_search_result(output, stored.name, decision.answer)
