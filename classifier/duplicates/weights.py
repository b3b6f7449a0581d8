"""Learned weights, by feature name. The shipped ones are fitted by scripts/fit_duplicates.py."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib import resources

import numpy as np

from classifier.duplicates.storage import Floats

Linear = Mapping[str, float]

WEIGHTS_FILE = "weights.json"
# Holds a ranker that also reads the embeddings, and no judge of its own.
SEMANTIC_WEIGHTS_FILE = "weights-semantic.json"


@dataclass(frozen=True, slots=True)
class Weights:
    ranker: Linear
    # Each ranking feature's standard deviation, which sets how far adapting may move its weight.
    spread: Linear
    judge: Linear


def shipped_weights(*, semantic: bool = False) -> Weights:
    return Weights(**read_weights(WEIGHTS_FILE) | (read_weights(SEMANTIC_WEIGHTS_FILE) if semantic else {}))


@cache
def read_weights(name: str) -> dict[str, Linear]:
    return dict(json.loads(resources.files(__package__).joinpath(name).read_text(encoding="utf-8")))


def weighted_sum(weights: Linear, features: Mapping[str, Floats]) -> Floats:
    return np.asarray(np.fromiter(weights.values(), np.float64) @ np.array([features[name] for name in weights]))
