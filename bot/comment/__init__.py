"""Turns a triage into the one comment, or into nothing. No database or network here."""

from bot.comment.compose import Composer, Draft, Steering

__all__ = ["Composer", "Draft", "Steering"]
