"""The answers file: set replies to errors that every project of a kind sees."""

from pathlib import Path
from typing import Self

from pydantic import Field, RootModel, model_validator

from bot.config.fields import Section
from bot.config.loading import load_yaml


class SetAnswer(Section):
    type: str = ""
    message: str = ""
    reply: str = Field(min_length=1, max_length=4000)
    reply_zh: str | None = Field(default=None, max_length=4000)

    @model_validator(mode="after")
    def _names_an_error(self) -> Self:
        if not (self.type or self.message.strip()):
            raise ValueError("needs a 'type', a 'message', or both")
        return self

    def fits(self, error_type: str | None, message: str | None) -> bool:
        """Whether the answer is for this error. Either's type may lack its module."""
        shorter, longer = sorted((f".{error_type}", f".{self.type}"), key=len)
        is_same_type = not self.type or longer.endswith(shorter)
        return is_same_type and self.message.casefold() in (message or "").casefold()


class _AnswersFile(RootModel[list[SetAnswer]]):
    @model_validator(mode="before")
    @classmethod
    def _empty_means_no_answers(cls, value: object) -> object:
        return [] if value is None else value


def load_answers(path: Path | None) -> list[SetAnswer]:
    return load_yaml(path, _AnswersFile, prose_keys=("message", "reply", "reply_zh")).root if path else []
