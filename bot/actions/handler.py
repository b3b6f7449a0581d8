"""The base class of every kind of action, and what an action needs in order to run."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

from pydantic import BaseModel
from sqlalchemy import Connection

from bot.base.clock import Clock
from bot.base.queue import Queue
from bot.base.repo_names import forge_of
from bot.config import Config
from bot.forges.interface import Forge
from bot.store import repos
from bot.store.actions import Action
from bot.store.database import Database
from bot.store.repos import Repo
from bot.triage.triager import Triager


@dataclass(frozen=True)
class ActionContext:
    config: Config
    database: Database
    forges: dict[str, Forge]
    queue: Queue
    clock: Clock
    triager: Triager

    def repo(self, name: str) -> Repo:
        with self.database.reading() as db:
            repo = repos.find(db, name)
        if repo is None:
            raise LookupError(f"{name} is not in the database")
        return repo

    def forge(self, repo: Repo) -> Forge:
        return self.forges[forge_of(repo.name)]


class RuledOutError(Exception):
    """The action is dropped, as things have changed since it was decided."""


class NotYetError(Exception):
    """Nothing has failed, but the action has to wait this long."""

    def __init__(self, reason: str, wait_seconds: float) -> None:
        super().__init__(reason)
        self.wait_seconds = wait_seconds


class Wording(NamedTuple):
    """How Activity describes an action: a verb in two forms, and the label or the comment to show with it."""

    done: str
    to_do: str
    label: str | None = None
    markdown: str | None = None


class Handler(BaseModel):
    """A subclass's fields are its payload. A single field is stored as plain text, and several as JSON."""

    kind: ClassVar[str]
    # How Activity names what `take_back` takes back. None for a kind that has no such step.
    to_take_back: ClassVar[str | None] = None

    @property
    def content(self) -> str:
        first, *others = self.model_dump().values()
        return self.model_dump_json() if others else str(first)

    @classmethod
    def from_content(cls, content: str) -> Self:
        first, *others = cls.model_fields
        return cls.model_validate_json(content) if others else cls.model_validate({first: content})

    @abstractmethod
    def wording(self) -> Wording: ...

    @abstractmethod
    def perform(self, context: ActionContext, repo: Repo, action: Action) -> None:
        """Writes to the forge. It may run again after a fault, and must then do no harm."""

    def record(self, db: Connection, repo: Repo, action: Action) -> None:
        """Stores what the forge has now, in the transaction that logs the action as done."""

    def take_back(self, context: ActionContext, repo: Repo, action: Action) -> None:
        """Undoes on the forge whatever the action did there, which may be nothing. It too may run again."""
