"""Which part of a long list a page shows."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import TypeVar

from flask import request

Item = TypeVar("Item")


@dataclass(frozen=True)
class Paging:
    number: int
    last: int
    size: int
    total: int

    @classmethod
    def requested(cls, total: int, size: int) -> "Paging":
        """Reads `?page=`. One past the end gives the last, as a list shrinks while it is worked through."""
        last = max(ceil(total / size), 1)
        return cls(min(max(request.args.get("page", 1, int), 1), last), last, size, total)

    @property
    def start(self) -> int:
        return (self.number - 1) * self.size

    def of(self, items: Sequence[Item]) -> Sequence[Item]:
        return items[self.start : self.start + self.size]
