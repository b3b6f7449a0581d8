"""Decides whether an answer is posted, and words it. Pure: it reads no store, forge or clock."""

from bot.decision.decide import Decision, History, Skip, decide

__all__ = ["Decision", "History", "Skip", "decide"]
