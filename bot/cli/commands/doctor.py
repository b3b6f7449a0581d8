from itertools import chain

import click

from bot.base.text import counted, printable
from bot.cli.doctor_chat import check_chat
from bot.cli.doctor_checks import run_checks
from bot.cli.output.terminal import output
from bot.cli.workspace import Workspace

STYLES = {"ok": "green", "note": "yellow", "problem": "bold red"}


@click.command("doctor")
@click.option("--send-test", is_flag=True, help="Send a test message to each chat channel.")
def command(send_test: bool) -> None:
    """Check the config, tokens, secrets and models.

    It says what to do about each problem, and exits with 1 if there is any.
    """
    problems, subject = 0, None
    workspace = Workspace(needs_config=True)
    for finding in chain(run_checks(workspace), check_chat(workspace.config, send_test=send_test)):
        if finding.subject != subject:
            subject = finding.subject
            output.print(printable(subject, "bold"))
        output.print(printable(f"  {finding.level:<7}", STYLES[finding.level]), printable(finding.text), soft_wrap=True)
        problems += finding.level == "problem"
    output.print(f"\n{counted(problems, 'problem')} to mend." if problems else "\nReady for `dejabug serve`.")
    if problems:
        raise SystemExit(1)
