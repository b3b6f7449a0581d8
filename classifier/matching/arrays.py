"""Arrays that grow a row at a time, and that save without pickle."""

import json
from collections.abc import Iterable, Mapping
from itertools import islice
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
        return {"lengths": self.lengths} | nested(entries=self.in_row_order())


class LabelSets:
    """A list of names for each row."""

    def __init__(self, names: list[str], lists: Lists) -> None:
        self._names = names
        self._ids = {name: place for place, name in enumerate(names)}
        self._lists = lists

    @classmethod
    def empty(cls) -> "LabelSets":
        return cls([], Lists.empty(label=np.int32))

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "LabelSets":
        return cls(json.loads(arrays["names"].tobytes()), Lists.from_arrays(arrays))

    def to_arrays(self) -> Arrays:
        return self._lists.to_arrays() | {"names": np.array(json.dumps(self._names).encode())}

    def put(self, row: int, labels: Iterable[str]) -> None:
        self._lists.put(row, label=np.array([self._id_of(name) for name in labels], np.int32))

    def on(self, rows: Rows) -> list[tuple[str, ...]]:
        names = map(self._names.__getitem__, self._lists.entries["label"][self._lists.locate(rows)[0]].tolist())
        return [tuple(islice(names, count)) for count in self._lists.lengths[rows].tolist()]

    def any_on(self, rows: Rows) -> Flags:
        return self._lists.lengths[rows] > 0

    def _id_of(self, name: str) -> int:
        if name not in self._ids:
            self._ids[name] = len(self._names)
            self._names.append(name)
        return self._ids[name]


def spans(starts: NDArray[Any], lengths: NDArray[Any]) -> Rows:
    """Several ranges, one after another."""
    places: Rows = (starts - lengths.cumsum() + lengths).repeat(lengths)
    places += np.arange(len(places))
    return places


def nested(**parts: Mapping[str, NDArray[Any]]) -> Arrays:
    return {f"{prefix}/{name}": array for prefix, arrays in parts.items() for name, array in arrays.items()}


def best(rows: Rows, scores: Floats, count: int) -> Rows:
    """The `count` highest-scoring rows, in no order."""
    return rows if len(rows) <= count else rows[scores.argpartition(-count)[-count:]]


def unnested(prefix: str, arrays: Arrays) -> Arrays:
    return {name.removeprefix(f"{prefix}/"): array for name, array in arrays.items() if name.startswith(f"{prefix}/")}
