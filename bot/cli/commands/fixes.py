import click

from bot.answer.public_json import rounded
from bot.base.text import printable
from bot.cli.commands.common import file_argument, json_option, print_heading, print_json
from bot.cli.output.terminal import output
from bot.issues.conversion import as_issue
from bot.issues.files import read_issues
from classifier.fixes.threads.excerpt import excerpt_of
from classifier.fixes.threads.parsing import parse_thread
from classifier.fixes.threads.solution import find_solution


@click.command("fixes")
@file_argument
@json_option
def command(file: str, as_json: bool) -> None:
    """Show the comment that fixes each thread of an issue file."""
    for record in read_issues(file):
        thread = as_issue(record)
        solution = find_solution(thread, parse_thread(thread))
        # The bot's own comments are never candidates, but they do hold a position in the file.
        positions = [place for place, comment in enumerate(record.comments or ()) if not comment.has_marker]
        position = positions[solution.comment.position] if solution else None
        if as_json:
            confidence, shown = (rounded(solution.confidence), solution.is_likely) if solution else (0.0, False)
            print_json(thread, {"comment": position, "confidence": confidence, "shown": shown})
            continue
        print_heading(thread)
        if solution is None:
            output.print("No comments.\n")
        else:
            lead = "The fix" if solution.is_likely else "No clear fix. The best guess"
            output.print(f"{lead} is comment {position}, counting from 0 ({solution.confidence:.0%}):", style="bold")
            output.print(printable(excerpt_of(solution.comment.raw.body) + "\n"), soft_wrap=True)
