"""The answer to one issue or question: the shortlist, and what may be said. Nothing changes it afterwards."""

from classifier.answer.building import answer
from classifier.answer.model import Answer, Known, Listed, Match, Silence

__all__ = ["Answer", "Known", "Listed", "Match", "Silence", "answer"]
