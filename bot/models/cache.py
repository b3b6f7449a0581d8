"""Loads each live model when it is first needed, keeps it current with the store, and lets go of idle ones."""

import logging
from collections import OrderedDict, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from threading import Lock

from bot.config import Config
from bot.models.embedding import put_stored_embeddings
from bot.models.encoder import encoder_for, model_name
from bot.models.retrain import usable_model
from bot.store import changes, embeddings, label_renames, model_parts, models, threads
from bot.store.database import Database
from bot.store.models import StoredModel
from bot.store.repos import Repo
from classifier.issues import in_filing_order
from classifier.labels.renaming import with_label_renamed
from classifier.matching.index import Item
from classifier.model import Embedding, Model

log = logging.getLogger(__name__)
# A loaded model takes about this many times its stored size.
MEMORY_PER_STORED_BYTE = 3
# More would hold up an answer, and are left to `dejabug embed`.
MOST_EMBEDDED_AT_ONCE = 20


@dataclass
class _Loaded:
    id: int
    model: Model
    revision: int
    stored_bytes: int
    last_embedding_id: int = 0
    unsaved: list[Embedding] = field(default_factory=list)

    @property
    def megabytes(self) -> float:
        vectors = filter(None, (self.model.issues.embeddings(), self.model.changes.embeddings()))
        return (self.stored_bytes * MEMORY_PER_STORED_BYTE + sum(each.nbytes for each, _ in vectors)) / 2**20


class ModelCache:
    """Each repository has a lock of its own, so loading or searching one model holds up no other."""

    def __init__(self, database: Database, config: Config) -> None:
        self._database, self._config = database, config
        # Least recently used first.
        self._loaded: OrderedDict[int, _Loaded] = OrderedDict()
        self._locks: defaultdict[int, Lock] = defaultdict(Lock)
        self._bookkeeping = Lock()

    def __len__(self) -> int:
        return len(self._loaded)

    @contextmanager
    def locked(self, repos: Sequence[Repo]) -> Iterator[list[Model | None]]:
        """Give the repositories' live models to this thread alone. A repository with no usable model gives None."""
        with self._bookkeeping:
            # Always in one order, or two repositories that search each other would deadlock.
            locks = [self._locks[repo_id] for repo_id in sorted({repo.id for repo in repos})]
        with ExitStack() as held:
            for lock in locks:
                held.enter_context(lock)
            yield [self._current(repo) for repo in repos]

    def save_embeddings(self, repo: Repo) -> None:
        """Store the vectors that were made for new texts. Only the worker does, as a preview stores nothing."""
        with self._bookkeeping:
            lock = self._locks[repo.id]
        with lock:
            loaded, name = self._loaded.get(repo.id), model_name(self._config.repo(repo.name))
            if not (loaded and loaded.unsaved and name):
                return
            made, loaded.unsaved = loaded.unsaved, []
        with self._database.writing() as db:
            embeddings.save(db, repo, name, list({it[:2]: it for it in made}.values()))

    def _current(self, repo: Repo) -> Model | None:
        stored = usable_model(self._database, repo, self._config.repo(repo.name))
        with self._bookkeeping:
            loaded = self._loaded.pop(repo.id, None)
        if stored and not (loaded and loaded.id == stored.id):
            loaded = self._load(repo, stored)
        if not stored or not loaded:
            return None
        self._embed(repo, loaded, self._catch_up(repo, loaded) if loaded.revision < repo.revision else [])
        with self._bookkeeping:
            while self._loaded and loaded.megabytes + self._megabytes() > self._config.model_memory_mb:
                self._loaded.popitem(last=False)
            self._loaded[repo.id] = loaded
        return loaded.model

    def _megabytes(self) -> float:
        return sum(loaded.megabytes for loaded in self._loaded.values())

    def _load(self, repo: Repo, stored: StoredModel) -> _Loaded | None:
        with self._database.reading() as db:
            content = model_parts.read(db, stored.content_key)
        try:
            model = Model.from_bytes(content)
        except ValueError as error:
            log.warning("The model of %s cannot be read (%s), and will be rebuilt.", repo.name, error)
            with self._database.writing() as db:
                models.discard(db, stored)
            return None
        return _Loaded(stored.id, model, stored.revision, len(content))

    def _catch_up(self, repo: Repo, loaded: _Loaded) -> list[Item]:
        """Returns the issues and pull requests that are new or have changed, the newest issue last."""
        model = loaded.model
        with self._database.reading() as db:
            changed = threads.changed_since(db, repo, loaded.revision)
            issues = threads.by_number(db, repo, changed)
            pulls = changes.by_number(db, repo, changes.changed_since(db, repo, loaded.revision))
            for old, new in label_renames.since(db, repo, loaded.revision):
                model.labels = with_label_renamed(model.labels, old, new)
        for number in set(changed) - issues.keys():
            model.issues.remove(number)
        items: list[Item] = [*in_filing_order(pulls.values()), *in_filing_order(issues.values())]
        for item in items:
            model.add(item, self._config.repo(repo.name).classifier_settings())
        loaded.revision = repo.revision
        return items

    def _embed(self, repo: Repo, loaded: _Loaded, changed: Sequence[Item]) -> None:
        config, model = self._config.repo(repo.name), loaded.model
        with self._database.reading() as db:
            loaded.last_embedding_id = put_stored_embeddings(db, repo, config, model, loaded.last_embedding_id)
        if changed and model.is_embedded:
            for batch in model.embed(changed[-MOST_EMBEDDED_AT_ONCE:], config.classifier_settings(encoder_for(config))):
                loaded.unsaved += batch
