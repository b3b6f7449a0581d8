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
    deserves_comment: bool = True
    # Whether the page names it or gives it away, so that no comment repeats it.
    is_implied: bool = False
    # It is sure enough, but a maintainer has switched it off.
    is_switched_off: bool = False
