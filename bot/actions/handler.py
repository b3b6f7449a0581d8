"""The base class of every kind of action."""

from abc import abstractmethod
from typing import ClassVar, NamedTuple, Self

from pydantic import BaseModel
from sqlalchemy import Connection

from bot.actions.context import ActionContext
from bot.store.actions import Action
from bot.store.repos import Repo


class RuledOutError(Exception):
    """The action is dropped, as things have changed since it was decided."""


class NotYetError(Exception):
    """The action is retried no sooner than this."""

    def __init__(self, reason: str, wait_seconds: float = 0) -> None:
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

    def abandon(self, db: Connection, repo: Repo, action: Action) -> None:
        """Undoes what was stored in advance, when the action failed or was ruled out."""
