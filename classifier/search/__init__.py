"""Search a tracker by text alone, for a question, a fragment of an error or a pasted trace."""

from classifier.search.questions import ask

__all__ = ["ask"]
