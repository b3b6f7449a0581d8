"""What is learned from one repository's issues."""

import io
import json
import math
import re
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from classifier.answers import Neighbour
from classifier.issues import Issue
from classifier.labels import LABELS_FORMAT, LabelModel, train_labels
from classifier.settings import Progress, Settings, no_progress
from classifier.traces import FINGERPRINT_VERSION, read

MODEL_FORMAT = f"0.{FINGERPRINT_VERSION}.{LABELS_FORMAT}"
LONGEST_POSTINGS = 300


def _terms(issue: Issue) -> list[int]:
    return sorted({zlib.crc32(word.encode()) for word in re.findall(r"\w+", f"{issue.title} {issue.body}".lower())})


class Model:
    labels: LabelModel

    def __init__(self) -> None:
        self._rows: dict[int, tuple[int, list[int], Sequence[str], str | None]] = {}
        self._postings: dict[int, set[int]] = defaultdict(set)

    def __len__(self) -> int:
        return len(self._rows)

    def add(self, issue: Issue, settings: Settings) -> None:
        place = self._rows[issue.number][0] if issue.number in self._rows else len(self._rows)
        self.remove(issue.number)
        self._rows[issue.number] = (place, _terms(issue), issue.labels, read(issue.body, settings.frames).fingerprint)
        for term in self._rows[issue.number][1]:
            self._postings[term].add(issue.number)

    def remove(self, number: int) -> None:
        if number in self._rows:
            for term in self._rows.pop(number)[1]:
                self._postings[term].discard(number)

    def crashes(self) -> Mapping[int, str]:
        return {number: row[3] for number, row in self._rows.items() if row[3]}

    def neighbours(self, issue: Issue) -> list[Neighbour]:
        before = self._rows[issue.number][0] if issue.number in self._rows else math.inf
        terms = _terms(issue)
        shared = Counter(n for t in terms if len(self._postings[t]) < LONGEST_POSTINGS for n in self._postings[t])
        found = [
            Neighbour(n, count / math.sqrt(len(terms) * len(self._rows[n][1])), tuple(self._rows[n][2]))
            for n, count in shared.items()
            if self._rows[n][0] < before
        ]
        return sorted(found, key=lambda neighbour: (-neighbour.similarity, neighbour.number))[:30]

    def to_bytes(self) -> bytes:
        header = json.dumps({"format": MODEL_FORMAT, "rows": list(self._rows.items())}).encode()
        buffer = io.BytesIO()
        np.savez(buffer, allow_pickle=False, header=np.frombuffer(header, np.uint8), **self.labels.to_arrays())
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Model":
        try:
            arrays = dict(np.load(io.BytesIO(data)))
            header = json.loads(arrays.pop("header").tobytes())
        except (zipfile.BadZipFile, KeyError, EOFError) as error:
            raise ValueError("the model is corrupt") from error
        if header["format"] != MODEL_FORMAT:
            raise ValueError("the model is of another format")
        model = cls()
        model.labels = LabelModel.from_arrays(arrays)
        for number, row in header["rows"]:
            model._rows[number] = row
            for term in row[1]:
                model._postings[term].add(number)
        return model


def train(issues: Sequence[Issue], settings: Settings = Settings(), progress: Progress = no_progress) -> Model:  # noqa: B008
    model = Model()
    for done, issue in enumerate(issues, 1):
        model.add(issue, settings)
        progress("Indexing", done, len(issues))
    model.labels = train_labels(
        issues, lambda issue: [n for n in model.neighbours(issue) if n.labels], settings.labels, progress
    )
    return model
