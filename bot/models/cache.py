"""Loads each live model when it is first needed, keeps it current with the store, and lets go of idle ones."""

import logging
from collections import OrderedDict, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from threading import Lock

from bot.config import Config
from bot.models.retrain import usable_model
from bot.models.settings import classifier_settings
from bot.store import label_renames, model_parts, models, threads
from bot.store.database import Database
from bot.store.models import StoredModel
from bot.store.repos import Repo
from classifier.issues import in_filing_order
from classifier.labels.renaming import with_label_renamed
from classifier.model import Model

log = logging.getLogger(__name__)
# A loaded model takes about this many times its stored size.
MEMORY_PER_STORED_BYTE = 3


@dataclass
class _Loaded:
    id: int
    model: Model
    revision: int
    megabytes: float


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

    def _current(self, repo: Repo) -> Model | None:
        stored = usable_model(self._database, repo, self._config.repo(repo.name))
        with self._bookkeeping:
            loaded = self._loaded.pop(repo.id, None)
        if stored and not (loaded and loaded.id == stored.id):
            loaded = self._load(repo, stored)
        if not stored or not loaded:
            return None
        if loaded.revision < repo.revision:
            self._catch_up(repo, loaded)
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
        return _Loaded(stored.id, model, stored.revision, len(content) * MEMORY_PER_STORED_BYTE / 2**20)

    def _catch_up(self, repo: Repo, loaded: _Loaded) -> None:
        with self._database.reading() as db:
            changed = threads.changed_since(db, repo, loaded.revision)
            current = threads.by_number(db, repo, changed)
            for old, new in label_renames.since(db, repo, loaded.revision):
                loaded.model.labels = with_label_renamed(loaded.model.labels, old, new)
        settings = classifier_settings(self._config.repo(repo.name))
        for number in set(changed) - current.keys():
            loaded.model.remove(number)
        for issue in in_filing_order(current.values()):
            loaded.model.add(issue, settings)
        loaded.revision = repo.revision
