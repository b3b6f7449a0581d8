"""Words an answer as the one comment. No database or network here."""

from bot.comment.compose import Composer

__all__ = ["Composer"]
