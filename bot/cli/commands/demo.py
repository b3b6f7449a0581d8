import logging

import click
from rich.markdown import Markdown
from rich.panel import Panel

from bot.base.printable import printable
from bot.cli.demo.samples import PATH, sample
from bot.cli.demo.stage import staged
from bot.cli.demo.story import play
from bot.cli.output.terminal import notices, output
from bot.cli.service import StopSignal
from bot.web.access.tokens import printable_link


@click.command("demo")
@click.option("--once", is_flag=True, help="Exit after the first comment, and do not keep serving.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, any free port.")
def command(once: bool, port: int) -> None:
    """Watch the bot answer made-up issues, and open its dashboard. Needs no token and no network."""
    logging.getLogger("bot").setLevel(logging.WARNING)
    notices.print(f"Syncing and learning {PATH}, a made-up tracker, from a stand-in forge on this machine...")
    issue = sample("arrivals")[0]
    with staged(port) as stage:
        output.print(f"\nThe service is up. {issue.author} opens an issue, and the forge sends a signed webhook.\n")
        output.print(
            Panel(printable(issue.body), title=printable(f"#{issue.number} {issue.title}"), title_align="left")
        )
        comment = stage.file_issue(issue)
        if comment is None:
            output.print("The bot stayed silent.")
        elif output.is_terminal:
            output.print(
                Panel(Markdown(comment), title="The comment that the bot posted", title_align="left", style="green")
            )
        else:
            click.echo(f"\nThe comment that the bot posted:\n\n{comment}")
        if not once:
            notices.print("\nFiling the rest of the day's issues...")
            play(stage)
            if alert := stage.first_alert():
                output.print(Panel(printable(alert), title="The alert in the team's chat", title_align="left"))
            stop = StopSignal()
            link = printable_link(stage.context.database, stage.url, stage.context.clock.now())
            click.echo(f"\nThe dashboard (this link signs you in):\n\n    {link}\n\nPress Ctrl+C to stop.")
            stop.wait()
