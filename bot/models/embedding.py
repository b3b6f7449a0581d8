"""Embeds what a repository's live model has no vector for yet, newest first, and keeps the vectors."""

from collections.abc import Callable, Collection, Iterator, Mapping

from sqlalchemy import Connection

from bot.base.clock import Clock
from bot.config import RepoConfig
from bot.models.encoder import encoder_for, model_name, why_unavailable
from bot.store import changes, embeddings, repos, suggestions, threads
from bot.store.database import Database
from bot.store.repos import Repo
from classifier.matching.index import Item
from classifier.model import Model
from classifier.settings import Progress

Read = Callable[[Connection, Repo, Collection[int]], Mapping[int, Item]]

READ_AT_ONCE = 1000


def put_stored_embeddings(db: Connection, repo: Repo, config: RepoConfig, model: Model, after: int = 0) -> int:
    """Give the model the vectors that were stored after the one with that id, and return the last id."""
    if name := model_name(config):
        for stored_id, embedding in embeddings.after(db, repo, name, after):
            model.put_embeddings([embedding])
            after = stored_id
    return after


def embedded_share(db: Connection, repo: Repo, config: RepoConfig) -> tuple[int, int] | None:
    """How many issues and pull requests have a vector, and how many there are. None where embeddings are off."""
    name = model_name(config)
    return (embeddings.count(db, repo, name), threads.count(db, repo) + changes.count(db, repo)) if name else None


def take_stored_embeddings(database: Database, repo: Repo, config: RepoConfig, model: Model) -> None:
    """Give a model that is being trained its vectors, and delete those whose texts have changed since."""
    with database.reading() as db:
        put_stored_embeddings(db, repo, config, model)
    for kind in ("issue", "change") if model.is_embedded else ():
        for numbers in _in_parts(model.index_of(kind).unembedded()):
            with database.writing() as db:
                embeddings.purge(db, repo, kind, numbers)


def fill_embeddings(
    database: Database, repo: Repo, config: RepoConfig, model: Model, clock: Clock, progress: Progress, cores: int
) -> int:
    """Returns how many were made. Each batch is stored at once, so a running service uses it and a stop loses none."""
    lacking: dict[Read, list[int]] = {
        threads.by_number: model.issues.unembedded(),
        changes.by_number: model.changes.unembedded(),
    }
    total, done = sum(map(len, lacking.values())), 0
    with database.writing() as db:
        repos.change(db, repo, embedding_trouble=why_unavailable(config) if total else None)
    if not (total and (encoder := encoder_for(config, cores))):
        return 0
    for read, numbers in lacking.items():
        for part in _in_parts(numbers):
            with database.reading() as db:
                found = read(db, repo, part)
            for batch in model.embed((found[n] for n in part if n in found), config.classifier_settings(encoder)):
                with database.writing() as db:
                    embeddings.save(db, repo, encoder.name, batch)
                progress("Embedding", done := done + len(batch), total)
    if 2 * done > len(model):
        # Most of what its answers were drawn from had no embedding.
        with database.writing() as db:
            suggestions.want_backlog_again(db, repo, clock.now())
    return done


def _in_parts(numbers: list[int]) -> Iterator[list[int]]:
    return (numbers[start : start + READ_AT_ONCE] for start in range(0, len(numbers), READ_AT_ONCE))
