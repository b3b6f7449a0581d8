"""What to say and do about an issue, or why to keep silent. Pure: no database, network or clock."""

from bot.decision.decide import Decision, decide
from bot.decision.history import History
from bot.decision.silence import Silence

__all__ = ["Decision", "History", "Silence", "decide"]
