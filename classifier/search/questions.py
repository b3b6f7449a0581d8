"""Answer a free-text question with the issues that match it, and their fixes."""

from collections.abc import Sequence
from dataclasses import replace

from classifier.duplicates.index import NO_ISSUE
from classifier.issues import Issue
from classifier.model import DEFAULTS
from classifier.settings import Settings
from classifier.triage import Source, Triage, triage


def ask(question: str, home: Source, upstream: Sequence[Source] = (), settings: Settings = DEFAULTS) -> Triage:
    """Find the issues that answer a question, best first. If none has a verdict, nothing was found."""
    asked = Issue(NO_ISSUE, question.strip().partition("\n")[0], question)
    return replace(triage(asked, home, upstream, settings), labels=())
