import logging
from urllib.parse import urlencode

import click
from rich.markdown import Markdown
from rich.panel import Panel

from bot.base.text import printable
from bot.cli.demo.samples import PATH, sample
from bot.cli.demo.stage import staged
from bot.cli.demo.story import issue_with_log, play
from bot.cli.output.terminal import notices, output
from bot.cli.service import StopSignal
from bot.issues.records import IssueRecord
from bot.web.access.tokens import printable_link

# A flattened traceback with a known workaround, and a crash that a later release fixed.
SHOWN = (519, 525)
SEARCHED = "no such column: shard_digest"


@click.command("demo")
@click.option("--once", is_flag=True, help="Exit after the first comments, and do not keep serving.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, any free port.")
def command(once: bool, port: int) -> None:
    """Watch the bot answer made-up issues, and open its dashboard. Needs no token and no network."""
    logging.getLogger("bot").setLevel(logging.WARNING)
    notices.print(f"Syncing and learning {PATH}, a made-up tracker, from a stand-in forge on this machine...")
    with staged(port) as stage:
        output.print("\nThe service is up. The forge sends it a signed webhook for each new issue.")
        for issue in [*(it for it in sample("arrivals") if it.number in SHOWN), issue_with_log(stage)]:
            _show(issue, stage.file_issue(issue))
        if not once:
            notices.print("\nFiling the rest of the day's issues...")
            play(stage)
            if alert := stage.first_alert():
                output.print(Panel(printable(alert), title="The alert in the team's chat", title_align="left"))
            stop = StopSignal()
            link = printable_link(stage.context.database, stage.url, stage.context.clock.now())
            search = f"{stage.url}/search?{urlencode({'repo': PATH, 'q': SEARCHED}, safe='/')}"
            click.echo(f"\nThe search that reporters can use before they file:\n\n    {search}")
            click.echo(f"\nThe dashboard (this link signs you in):\n\n    {link}\n\nPress Ctrl+C to stop.")
            stop.wait()


def _show(issue: IssueRecord, comment: str | None) -> None:
    title = printable(f"#{issue.number} {issue.title}")
    output.print("", Panel(printable(issue.body), title=title, title_align="left"))
    if comment is None:
        output.print("The bot stayed silent.")
    elif output.is_terminal:
        output.print(Panel(Markdown(comment), title="The bot's comment", title_align="left", style="green"))
    else:
        click.echo(f"\nThe comment that the bot posted:\n\n{comment}")
