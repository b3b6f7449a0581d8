"""The linear model's weights, in the compact form that is stored and used."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from classifier.labels.features import Vocabulary
from classifier.text.terms import Terms


@dataclass(frozen=True, slots=True, eq=False)
class LinearModel:
    vocabulary: Vocabulary
    # A row for each feature and a column for each label, in multiples of that feature's step.
    weights: NDArray[np.int8]
    steps: NDArray[np.float32]
    intercepts: NDArray[np.float32]

    @classmethod
    def rounded(
        cls, vocabulary: Vocabulary, weights: NDArray[np.float32], intercepts: NDArray[np.float32]
    ) -> "LinearModel":
        steps = np.abs(weights).max(axis=1, initial=np.finfo(np.float32).eps) / np.iinfo(np.int8).max
        return cls(vocabulary, np.rint(weights / steps[:, None]).astype(np.int8), steps, intercepts)

    def scores(self, features: Terms) -> NDArray[np.float32]:
        """For each label, about 1 where it applies and about 0 where it does not."""
        columns, values = self.vocabulary.vector(features)
        total: NDArray[np.float32] = (values * self.steps[columns]) @ self.weights[columns].astype(np.float32)
        return total + self.intercepts

    def contributions(self, features: Terms, label: int) -> NDArray[np.float32]:
        """How much each feature adds to one label's score, in a text of a given length."""
        known, columns = self.vocabulary.find(features)
        weight = np.zeros(len(features), np.float32)
        weight[known] = self.weights[columns, label] * self.steps[columns] * self.vocabulary.idf[columns]
        return weight
