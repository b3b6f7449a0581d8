"""The labels on each issue, which it passes on as its vote when it is a neighbour."""

import json
from collections.abc import Iterable
from itertools import islice

import numpy as np

from classifier.duplicates.storage import Arrays, Flags, Lists, Rows


class LabelSets:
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
