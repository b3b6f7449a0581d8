import click

from bot.answer.public_json import solution_json
from bot.base.text import printable
from bot.cli.commands.common import file_argument, json_option, print_heading, print_json
from bot.cli.output.terminal import output
from bot.issues.conversion import as_issue
from bot.issues.files import read_issues
from classifier.fixes import find_solution


@click.command("fixes")
@file_argument
@json_option
def command(file: str, as_json: bool) -> None:
    """Show the comment that fixes each thread of an issue file."""
    for record in read_issues(file):
        thread = as_issue(record)
        solution = find_solution(thread)
        # The bot's own comments are never candidates, but they do hold a position in the file.
        positions = [place for place, comment in enumerate(record.comments or ()) if not comment.has_marker]
        position = positions[solution.comment] if solution else None
        if as_json:
            print_json(thread, solution_json(solution, position))
            continue
        print_heading(thread)
        if solution is None:
            output.print("No comments.\n")
        else:
            lead = "The fix" if solution.shown else "No clear fix. The best guess"
            output.print(f"{lead} is comment {position}, counting from 0 ({solution.confidence:.0%}):", style="bold")
            output.print(printable(solution.excerpt + "\n"), soft_wrap=True)
