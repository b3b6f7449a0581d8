"""The answer to one issue: the model, its stored form, and its public JSON."""

from bot.answer.model import Answer

__all__ = ["Answer"]
