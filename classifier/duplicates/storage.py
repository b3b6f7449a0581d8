"""Arrays that grow a row at a time, and that save without pickle."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Rows = NDArray[np.intp]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]
Arrays = dict[str, NDArray[Any]]


class Table:
    """Columns of equal length, read by name."""

    def __init__(self, columns: Mapping[str, NDArray[Any]]) -> None:
        self._columns = dict(columns)
        (self._length,) = {len(column) for column in columns.values()}

    @classmethod
    def empty(cls, **types: DTypeLike) -> "Table":
        return cls({name: np.zeros(0, kind) for name, kind in types.items()})

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self._columns[name][: self._length]

    def put(self, row: int, **values: Any) -> None:
        self.grow_to(row + 1)
        for name, value in values.items():
            self._columns[name][row] = value

    def extend(self, **values: NDArray[Any]) -> None:
        start = self._length
        for name, added in values.items():
            self.grow_to(start + len(added))
            self._columns[name][start : self._length] = added

    def grow_to(self, length: int) -> None:
        """New rows are zero."""
        if length <= self._length:
            return
        for name, column in self._columns.items():
            if length > len(column):
                self._columns[name] = np.zeros((length + length // 4 + 16, *column.shape[1:]), column.dtype)
                self._columns[name][: self._length] = column[: self._length]
        self._length = length

    def to_arrays(self) -> Arrays:
        return {name: self[name] for name in self._columns}


class Lists:
    """A list of entries for each row. Replacing a list leaves its old entries unused until the next save."""

    def __init__(self, lengths: NDArray[np.int32], entries: Table) -> None:
        if lengths.sum() != len(entries):
            raise ValueError("the lists' lengths do not add up to their entries")
        self._spans = Table({"start": np.cumsum(lengths, dtype=np.int64) - lengths, "length": lengths})
        self.entries = entries

    @classmethod
    def empty(cls, **types: DTypeLike) -> "Lists":
        return cls(np.zeros(0, np.int32), Table.empty(**types))

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Lists":
        return cls(arrays["lengths"], Table(unnested("entries", arrays)))

    def __len__(self) -> int:
        return len(self._spans)

    @property
    def lengths(self) -> NDArray[np.int32]:
        return self._spans["length"]

    def put(self, row: int, **values: NDArray[Any]) -> None:
        start = len(self.entries)
        self.entries.extend(**values)
        self._spans.put(row, start=start, length=len(self.entries) - start)

    def extend(self, lengths: NDArray[np.int32], **values: NDArray[Any]) -> None:
        """Add rows. `values` hold their entries end to end."""
        self._spans.extend(start=len(self.entries) + np.cumsum(lengths, dtype=np.int64) - lengths, length=lengths)
        self.entries.extend(**values)

    def clear(self, row: int) -> None:
        self._spans.put(row, length=0)

    def get(self, row: int, name: str) -> NDArray[Any]:
        if row >= len(self):
            return self.entries[name][:0]
        start = self._spans["start"][row]
        return self.entries[name][start : start + self.lengths[row]]

    def locate(self, rows: Rows) -> tuple[Rows, Rows]:
        """Where the entries of `rows` are, and to which of `rows` each belongs."""
        lengths = self.lengths[rows]
        return spans(self._spans["start"][rows], lengths), np.arange(len(rows)).repeat(lengths)

    def in_row_order(self) -> Arrays:
        """The entries in use."""
        starts, lengths = self._spans["start"], self.lengths
        if lengths.sum() == len(self.entries) and np.all(np.diff(starts[lengths > 0]) > 0):
            return self.entries.to_arrays()
        places = spans(starts, lengths)
        return {name: column[places] for name, column in self.entries.to_arrays().items()}

    def to_arrays(self) -> Arrays:
        return {"lengths": self.lengths} | nested("entries", self.in_row_order())


def spans(starts: NDArray[Any], lengths: NDArray[Any]) -> Rows:
    """Several ranges, one after another."""
    places: Rows = (starts - lengths.cumsum() + lengths).repeat(lengths)
    places += np.arange(len(places))
    return places


def nested(prefix: str, arrays: Mapping[str, NDArray[Any]]) -> Arrays:
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def unnested(prefix: str, arrays: Arrays) -> Arrays:
    return {name.removeprefix(f"{prefix}/"): array for name, array in arrays.items() if name.startswith(f"{prefix}/")}
