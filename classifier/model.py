"""What is learned from one repository's issues. It holds hashes and numbers, and none of their text."""

import io
import json
import zipfile
from collections.abc import Mapping, Sequence

import numpy as np

from classifier.answers import Neighbour
from classifier.duplicates.candidates import best
from classifier.duplicates.index import Index, Query
from classifier.duplicates.learning import learn
from classifier.duplicates.storage import nested, unnested
from classifier.duplicates.weights import Linear, shipped_weights
from classifier.issues import Issue
from classifier.labels import LABELS_FORMAT, LabelModel, train_labels
from classifier.settings import Progress, Settings, no_progress
from classifier.traces import FINGERPRINT_VERSION, read

# Raise this whenever terms, views, features or the shipped weights change.
INDEX_FORMAT = 5
MODEL_FORMAT = f"{INDEX_FORMAT}.{FINGERPRINT_VERSION}.{LABELS_FORMAT}"
NEIGHBOURS = 30
DEFAULTS = Settings()


class Model:
    """Not safe to share between threads without a lock, even to read: a search may rebuild its postings."""

    labels: LabelModel

    def __init__(self, index: Index, ranker: Linear) -> None:
        self.index = index
        self._ranker = ranker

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
        return shipped_weights(semantic=False).ranker if lacks_encoder else self._ranker

    def neighbours(self, query: Query) -> list[Neighbour]:
        """The earlier labelled issues that read most alike, best first."""
        index, words = self.index, query.profile.bags["words"]
        rows, scores = index.search(query, "words", "words")
        eligible = index.label_sets.any_on(rows)
        rows = best(rows[eligible], scores[eligible], 2 * NEIGHBOURS)
        cosines = index.views["words"].vectors(rows).compare(words).cosine
        return [
            Neighbour(int(index.table["number"][rows[place]]), float(cosines[place]), index.label_sets.on(rows[place]))
            for place in np.lexsort((-rows, -cosines))[:NEIGHBOURS]
            if cosines[place] > 0
        ]

    def to_bytes(self) -> bytes:
        header = np.array(json.dumps({"format": MODEL_FORMAT, "ranker": self._ranker}).encode())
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
            model = cls(Index.from_arrays(unnested("index", arrays)), header["ranker"])
            model.labels = LabelModel.from_arrays(unnested("labels", arrays))
        except (zipfile.BadZipFile, LookupError, EOFError, OSError, RuntimeError, TypeError) as error:
            raise ValueError("the model is corrupt") from error
        return model


def train(issues: Sequence[Issue], settings: Settings = DEFAULTS, progress: Progress = no_progress) -> Model:
    """`issues` are in filing order. They are read several times over, and never all held at once."""
    model = Model(*learn(issues, settings, progress))
    # Neighbours need no embedding.
    plain = Settings(frames=settings.frames)

    def neighbours(issue: Issue) -> list[Neighbour]:
        return model.neighbours(model.index.query(issue, read(issue.body, plain.frames, issue.title), plain))

    model.labels = train_labels(issues, neighbours, settings.labels, progress)
    return model
