import json
import sys
from typing import Literal, get_args

import click

from bot.answer.public_json import found_json
from bot.base.decoding import as_text
from bot.cli.commands.common import json_option, repo_option
from bot.cli.output.answers import show_found
from bot.cli.output.terminal import output
from bot.cli.ready_triager import ready_triager
from bot.cli.workspace import Workspace
from bot.store.filters import Filters
from classifier.matching.pointers import Kind


@click.command("search")
@click.argument("words", nargs=-1, required=True)
@repo_option
@click.option("--state", type=click.Choice(["open", "closed"]), help="A merged pull request counts as closed.")
@click.option("--label", "labels", multiple=True, metavar="NAME", help="Only issues with this label, and each further.")
@click.option("--kind", "kinds", multiple=True, type=click.Choice(get_args(Kind)), help="A change is a pull request.")
@json_option
def command(
    words: tuple[str, ...],
    repo: str,
    state: Literal["open", "closed"] | None,
    labels: tuple[str, ...],
    kinds: tuple[Kind, ...],
    as_json: bool,
) -> None:
    """List the nearest issues, pull requests and docs pages, however weak.

    WORDS are a few words, a question or an error. `-` reads them from standard input.
    """
    text = as_text(sys.stdin.buffer.read(), "Standard input").read() if words == ("-",) else " ".join(words)
    if not text.strip():
        raise click.UsageError("There are no WORDS to search for.")
    workspace = Workspace()
    stored = workspace.stored_repo(repo)
    with ready_triager(workspace, stored) as triager:
        found = triager.search(stored, text, Filters(state, labels, kinds))
    if as_json:
        for it in found:
            click.echo(json.dumps(found_json(it)))
    else:
        show_found(output, stored.name, found)
