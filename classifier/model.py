"""What is learned from one repository's issues. It holds hashes and numbers, and none of their text."""

import io
import json
import zipfile
from collections.abc import Container, Mapping, Sequence

import numpy as np

from classifier.answers import Neighbour
from classifier.batches import Batches, Map
from classifier.duplicates.candidates import best
from classifier.duplicates.index import Index, Query
from classifier.duplicates.learning import Ranker, adapt_ranker, build_index
from classifier.duplicates.storage import Floats, Rows, nested, unnested
from classifier.duplicates.weights import Linear, shipped_weights
from classifier.issues import Issue
from classifier.labels import LABELS_FORMAT, LabelModel, train_labels
from classifier.settings import Progress, Settings, no_progress
from classifier.text.terms import Bag
from classifier.traces import FINGERPRINT_VERSION

# Raise this whenever terms, views, features or the shipped weights change.
INDEX_FORMAT = 6
MODEL_FORMAT = f"{INDEX_FORMAT}.{FINGERPRINT_VERSION}.{LABELS_FORMAT}"
NEIGHBOURS = 30
DEFAULTS = Settings()


class Model:
    """Not safe to share between threads without a lock, even to read: a search may rebuild its postings."""

    labels: LabelModel

    def __init__(self, index: Index, ranker: Ranker) -> None:
        self.index = index
        self.ranker = ranker

    def __len__(self) -> int:
        return len(self.index.rows)

    def add(self, issue: Issue, settings: Settings) -> None:
        """Insert or update an issue. Only the text that has changed is read again."""
        self.index.add(issue, settings)

    def remove(self, number: int) -> None:
        self.index.remove(number)

    def crashes(self) -> Mapping[int, str]:
        """The fingerprint of each issue that has a trace, by number."""
        table = self.index.table
        rows = np.flatnonzero(table["fingerprint"] != b"")
        return dict(zip(table["number"][rows].tolist(), table["fingerprint"][rows].astype(str).tolist(), strict=True))

    def ranker_for(self, query: Query) -> Linear:
        """A model that was trained with an encoder falls back on the shipped weights when it is used without."""
        lacks_encoder = self.index.embeddings is not None and query.embedding is None
        return shipped_weights(semantic=False).ranker if lacks_encoder else self.ranker.weights

    def neighbours(self, query: Query) -> list[Neighbour]:
        """The earlier labelled issues that read most alike, best first."""
        return self._nearest(query.profile.bags["words"], *self.index.search(query, "words", "words"))

    def neighbours_of_indexed(self, issue: Issue) -> list[Neighbour]:
        index, row = self.index, self.index.rows[issue.number]
        words = index.views["words"].bag(row)
        rows, scores = index.views["words"].search(words)
        earlier = index.filed_before(rows, float(index.table["filed"][row]), row)
        return self._nearest(words, rows[earlier], scores[earlier])

    def _nearest(self, words: Bag, rows: Rows, scores: Floats) -> list[Neighbour]:
        index = self.index
        eligible = index.label_sets.any_on(rows)
        rows = best(rows[eligible], scores[eligible], 2 * NEIGHBOURS)
        cosines = index.views["words"].vectors(rows).compare(words).cosine
        order = np.lexsort((-rows, -cosines))[: min(NEIGHBOURS, np.count_nonzero(cosines))]
        numbers, labels = index.table["number"][rows[order]].tolist(), index.label_sets.on(rows[order])
        return list(map(Neighbour, numbers, cosines[order].tolist(), labels))

    def to_bytes(self) -> bytes:
        header = np.array(json.dumps({"format": MODEL_FORMAT, **self.ranker._asdict()}).encode())
        arrays = nested("index", self.index.to_arrays()) | nested("labels", self.labels.to_arrays())
        buffer = io.BytesIO()
        np.savez(buffer, allow_pickle=False, header=header, **arrays)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Model":
        """Raises ValueError when the data is corrupt or of another format."""
        try:
            with np.lib.npyio.NpzFile(io.BytesIO(data)) as archive:
                header = json.loads(archive["header"].tobytes())
                if header["format"] != MODEL_FORMAT:
                    raise ValueError(f"the model is of format {header['format']}, not {MODEL_FORMAT}")
                arrays = dict(archive)
            ranker = Ranker(header["weights"], [(repeat, first) for repeat, first in header["repeats"]])
            model = cls(Index.from_arrays(unnested("index", arrays)), ranker)
            model.labels = LabelModel.from_arrays(unnested("labels", arrays))
        except (zipfile.BadZipFile, LookupError, EOFError, OSError, RuntimeError, TypeError) as error:
            raise ValueError("the model is corrupt") from error
        return model


def train(
    issues: Sequence[Issue],
    settings: Settings = DEFAULTS,
    progress: Progress = no_progress,
    *,
    cores: Map = map,
    earlier: Model | None = None,
    changed: Container[int] = (),
) -> Model:
    """`issues` are in filing order. An `earlier` model is used up: its index is kept, but for what has `changed`."""
    issues, batches = list({issue.number: issue for issue in issues}.values()), Batches(progress, cores)
    index = build_index(issues, settings, batches, earlier.index if earlier else None, changed)
    model = Model(index, adapt_ranker(index, issues, settings, batches, earlier.ranker if earlier else None))
    index.views["words"].postings()
    model.labels = train_labels(issues, model.neighbours_of_indexed, settings.labels, batches)
    return model
