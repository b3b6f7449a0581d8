"""A suggested label, and the neighbours that vote on it."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Neighbour:
    """An earlier issue that reads alike, with its vote on labels."""

    number: int
    similarity: float
    labels: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class LabelSuggestion:
    name: str
    confidence: float
    shown: bool
    # The nearest issues that carry the label.
    seen_on: tuple[int, ...] = ()
    # Whether it is nearly certain, and tells a reader something that the page does not show already.
    is_news: bool = True
