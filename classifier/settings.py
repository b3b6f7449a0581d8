"""What a maintainer may tune. Patterns are those of `patterns.py`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

# Called with the stage's name, the steps done and the steps in all.
Progress = Callable[[str, int, int], None]


def no_progress(stage: str, done: int, total: int) -> None:
    pass


@dataclass(frozen=True, slots=True)
class LabelPolicy:
    precision: float = 0.8
    # When given, only these are suggested, workflow labels included.
    allow: tuple[str, ...] = ()
    # Never suggested, on top of the built-in list of workflow labels.
    deny: tuple[str, ...] = ()
    # Of the labels that match any pattern of one family, at most one applies to an issue.
    families: tuple[tuple[str, ...], ...] = ()
    # Whether labels that are not obvious get a comment of their own. With "always", any that is sure enough does.
    comment_alone: bool | Literal["always"] = False


@dataclass(frozen=True, slots=True)
class Bars:
    """How sure the bot must be that a match is worth linking, and that it is the same problem, to say so."""

    related: float = 0.5
    duplicate: float = 0.7


@dataclass(frozen=True, slots=True)
class FrameRules:
    """Patterns for a frame's path or function, added to the built-in lists."""

    library: tuple[str, ...] = ()
    standard: tuple[str, ...] = ()
    tool: tuple[str, ...] = ()


class Encoder(Protocol):
    """A sentence-embedding model."""

    @property
    def name(self) -> str: ...

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One unit-length row for each text."""


@dataclass(frozen=True, slots=True)
class Settings:
    labels: LabelPolicy = LabelPolicy()
    frames: FrameRules = FrameRules()
    bars: Bars = Bars()
    encoder: Encoder | None = None
