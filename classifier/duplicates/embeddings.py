"""The optional semantic view: one sentence embedding for each issue."""

import numpy as np

from classifier.duplicates.storage import Arrays, Floats, Rows, Table
from classifier.settings import Encoder

LETTERS_READ = 1000


class Embeddings:
    def __init__(self, encoder_name: str, table: Table) -> None:
        self.encoder_name = encoder_name
        self._table = table

    @classmethod
    def empty(cls, encoder: Encoder) -> "Embeddings":
        return cls(encoder.name, Table({"vector": encoder.encode([""])[:0]}))

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Embeddings":
        return cls(str(arrays["encoder"]), Table({"vector": arrays["vector"].astype(np.float32)}))

    def to_arrays(self) -> Arrays:
        return {"encoder": np.array(self.encoder_name), "vector": self._table["vector"].astype(np.float16)}

    def encode(self, text: str, encoder: Encoder | None) -> Floats | None:
        """None unless this is the encoder that the stored vectors came from."""
        if encoder is None or encoder.name != self.encoder_name:
            return None
        return np.asarray(encoder.encode([text[:LETTERS_READ]])[0])

    def put(self, row: int, vector: Floats | None) -> None:
        self._table.put(row, vector=0 if vector is None else vector)

    def cosines(self, vector: Floats, rows: Rows | slice) -> Floats:
        return np.asarray(self._table["vector"][rows] @ vector)
