"""Starts serving the repositories that are new under a wildcard."""

import logging

from bot.forges.errors import ForgeError
from bot.store import operations
from bot.sync.discovery import connect, discover
from bot.worker.context import Context

log = logging.getLogger(__name__)


def discover_repos(context: Context, forge: str) -> None:
    """The job takes a forge's name, where the others take a repository's."""
    before = set(context.config.served)
    try:
        discover(context.database, context.config, forge, context.forges[forge])
    except ForgeError as error:
        operations.count_forge_error(context.database, forge, error)
        log.warning("The repositories on %s could not be listed: %s. `dejabug doctor` may say why.", forge, error)
    for name in set(context.config.served) - before:
        log.info("%s is served from now on.", name)
        repo = context.repo(name)
        with context.database.writing() as db:
            connect(db, repo, context.clock.now())
        context.queue.enqueue("refresh", name)
